package command

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/memory"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

func newListCommand() *cobra.Command {
	var all, asJSON bool
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List this project's recurring signals, best first",
		Example: "  lifeloop-fixity list --all",
		Args:    cobra.NoArgs,
	}
	cmd.Flags().BoolVar(&all, "all", false, "also list those that have not recurred, or not lately")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a line")
	return inProject(cmd, func(dir string, _ []string) error {
		signals, damage := memory.All(dir)
		if _, err := memory.Open(dir); damage == nil {
			damage = err
		}
		stored := len(signals)
		if !all {
			signals = current(signals)
		}
		switch {
		case asJSON:
			return errors.Join(printJSON(cmd.OutOrStdout(), signals), damage)
		case len(signals) > 0:
			return errors.Join(printTable(cmd.OutOrStdout(), signals), damage)
		case stored > 0:
			cmd.PrintErrf("Nothing recurs in this project. `lifeloop-fixity list --all` shows %d noted.\n", stored)
		case damage == nil:
			cmd.PrintErrln("Fixity has noticed nothing in this project yet.")
		}
		return damage
	})
}

// current keeps the signals that recur and are not stale.
func current(signals []memory.Signal) []memory.Signal {
	now := time.Now()
	return slices.DeleteFunc(signals, func(s memory.Signal) bool { return !s.Recurs() || s.Stale(now) })
}

func printTable(out io.Writer, signals []memory.Signal) error {
	const row = "%-13s  %-10s  %5v  %-10s  %s\n"
	var table strings.Builder
	fmt.Fprintf(&table, row, "ID", "KIND", "TIMES", "LAST", "TEXT")
	for _, signal := range signals {
		fmt.Fprintf(&table, row, signal.ID, signal.Kind, signal.Count, time.Unix(signal.Last, 0).Format(time.DateOnly), clientkit.PrintableLine(signal.Text))
	}
	_, err := io.WriteString(out, table.String())
	return err
}

// A listed is a signal as --json prints it, which is promised apart from how it is stored.
type listed struct {
	ID        string      `json:"id"`
	Kind      memory.Kind `json:"kind"`
	Text      string      `json:"text"`
	Fix       string      `json:"fix,omitempty"`
	Count     int         `json:"count"`
	First     int64       `json:"first_epoch_s"`
	Last      int64       `json:"last_epoch_s"`
	Stated    bool        `json:"stated,omitempty"`
	Candidate bool        `json:"candidate,omitempty"`
}

func printJSON(out io.Writer, signals []memory.Signal) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	for _, s := range signals {
		if err := encoder.Encode(listed{s.ID, s.Kind, s.Text, s.Fix, s.Count, s.First, s.Last, s.Stated, s.Candidate}); err != nil {
			return err
		}
	}
	_, err := io.WriteString(out, clientkit.PrintableJSON(text.String()))
	return err
}
