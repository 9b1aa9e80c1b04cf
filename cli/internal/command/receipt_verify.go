package command

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/cli/internal/ledger"
	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
	"github.com/lifeloop-dev/lifeloop/cli/internal/verify"
)

type verifyFlags struct {
	session, client string
	all, json       bool
}

func newReceiptVerifyCommand(app *app) *cobra.Command {
	var f verifyFlags
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Look for each delivery in the harness's own transcript",
		Long: `Verify looks for each delivery of this project's latest session in the harness's
own transcript, in the record that the model is given.

  whole         the text is there, byte for byte
  cut           only part of it is there
  absent        the model replied later, and the text is not there
  unverifiable  there is no transcript, or it holds no later reply yet

It exits 1 if any is cut or absent.`,
		Example: "  lifeloop receipt verify\n  lifeloop receipt verify --all --client notes --json",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return f.run(app, cmd) },
	}
	cmd.Flags().StringVar(&f.session, "session", "", "the session with this `id`")
	cmd.Flags().StringVar(&f.client, "client", "", "only the client with this `id`")
	cmd.Flags().BoolVar(&f.all, "all", false, "every session, of every project")
	cmd.Flags().BoolVar(&f.json, "json", false, "print one result a line")
	cmd.MarkFlagsMutuallyExclusive("session", "all")
	return cmd
}

func (f *verifyFlags) run(app *app, cmd *cobra.Command) error {
	sessions, err := f.sessions(app)
	if err != nil {
		return err
	}
	out, found, failed := cmd.OutOrStdout(), false, false
	for _, session := range sessions {
		var entries []ledger.Entry
		for entry, err := range session.Entries() {
			if err != nil {
				fmt.Fprintln(cmd.ErrOrStderr(), "lifeloop: "+screen.Line(err.Error()))
			} else if verify.Delivers(entry) && (f.client == "" || entry.Receipt.ClientID == f.client) {
				entries = append(entries, entry)
			}
		}
		for i, result := range verify.Check(entries) {
			if f.json {
				err = json.NewEncoder(out).Encode(result)
			} else {
				err = printVerdict(out, result, i == 0)
			}
			if err != nil {
				return err
			}
			found, failed = true, failed || result.Verdict == verify.Cut || result.Verdict == verify.Absent
		}
	}
	if !found {
		fmt.Fprintln(cmd.ErrOrStderr(), "No delivery to verify. `lifeloop receipt list` shows what each call did.")
	}
	if failed {
		return errReported
	}
	return nil
}

func (f *verifyFlags) sessions(app *app) ([]ledger.Session, error) {
	dir, err := app.stateDir()
	if err != nil {
		return nil, err
	}
	store := ledger.Store{Dir: dir}
	if f.all {
		return store.Sessions()
	}
	if f.session != "" {
		sessions, err := store.SessionsNamed(f.session)
		if err == nil && len(sessions) == 0 {
			err = fmt.Errorf("no session %.80q is stored; `lifeloop receipt list --all` shows those that are", f.session)
		}
		return sessions, err
	}
	workDir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	sessions, err := store.SessionsAround(workDir)
	return sessions[max(0, len(sessions)-1):], err
}

func printVerdict(out io.Writer, result verify.Result, first bool) error {
	palette := screen.PaletteFor(out)
	at := time.Unix(int64(result.AtEpochS), 0)
	text := ""
	if first {
		text = palette.Bold(screen.Line(fmt.Sprintf("%s session %s, %s", result.AdapterID, result.SessionID, at.Format(time.DateOnly)))) + "\n"
	}
	paint := palette.Bad
	switch result.Verdict {
	case verify.Whole:
		paint = palette.Good
	case verify.Unverifiable:
		paint = palette.Warn
	}
	text += fmt.Sprintf("%s  %-17s  %-20s  %6d bytes  %s\n",
		at.Format(time.TimeOnly), result.Event, screen.Line(result.ClientID), result.RenderedBytes, paint(string(result.Verdict)))
	if result.Reason != "" {
		text += screen.Wrap("          ", result.Reason)
	}
	_, err := io.WriteString(out, text)
	return err
}
