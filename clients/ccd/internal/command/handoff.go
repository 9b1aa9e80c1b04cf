package command

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/clients/ccd/internal/handoff"
	"github.com/lifeloop-dev/lifeloop/clients/ccd/internal/worktree"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// A place is the flags that say whose handoff is meant.
type place struct{ path, stateDir string }

func (p *place) open() (store *handoff.Store, tree string, err error) {
	if info, err := os.Stat(p.path); err != nil || !info.IsDir() {
		return nil, "", fmt.Errorf("--path %q is not a folder", p.path)
	}
	if p.stateDir != "" {
		if err := os.Setenv(clientkit.EnvStateDir, p.stateDir); err != nil {
			return nil, "", err
		}
	}
	tree, _ = clientkit.Locate(p.path)
	store, err = handoff.Open(tree)
	return store, tree, err
}

func newHandoffCommand() *cobra.Command {
	var at place
	cmd := &cobra.Command{
		Use:   "handoff",
		Short: "Write, show or clear the handoff of this worktree",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return errors.New("say write, show or clear") },
	}
	cmd.PersistentFlags().StringVar(&at.path, "path", ".", "a `folder` in the worktree")
	cmd.PersistentFlags().StringVar(&at.stateDir, "state-dir", "", "Lifeloop's state `folder`, if not the default")
	_ = cmd.MarkPersistentFlagDirname("path") // both flags exist
	_ = cmd.MarkPersistentFlagDirname("state-dir")
	cmd.AddCommand(newWriteCommand(&at), newShowCommand(&at), newClearCommand(&at))
	return cmd
}

func newShowCommand(at *place) *cobra.Command {
	var budget uint32
	cmd := &cobra.Command{
		Use:     "show",
		Short:   "Print the handoff as the next session would get it",
		Example: "  lifeloop-ccd handoff show --budget 2000",
		Args:    cobra.NoArgs,
	}
	cmd.Flags().Uint32Var(&budget, "budget", 0, "trim it to this many `bytes`")
	cmd.RunE = run(func(cmd *cobra.Command, _ []string) error {
		store, tree, err := at.open()
		if err != nil {
			return err
		}
		h, err := store.Load()
		if err != nil {
			return err
		}
		if h.Empty() {
			cmd.PrintErrf("No handoff for %s.\n", clientkit.PrintableLine(tree))
			return nil
		}
		status, err := worktree.Read(tree)
		if err != nil {
			cmd.PrintErrln("lifeloop-ccd: no changed files are listed:", clientkit.PrintableError(err))
		}
		if !cmd.Flags().Changed("budget") {
			budget = math.MaxInt32
		}
		text, _ := h.Render("", status, int(min(budget, math.MaxInt32)))
		if text == "" {
			return fmt.Errorf("no part of the handoff fits in %d bytes", budget)
		}
		_, err = io.WriteString(cmd.OutOrStdout(), clientkit.Printable(text))
		return err
	})
	return cmd
}

func newClearCommand(at *place) *cobra.Command {
	return &cobra.Command{
		Use:   "clear",
		Short: "Forget the handoff, when the work is done",
		Long:  "Forget the goal, the notes and the turns. A damaged handoff is set aside, not\ndeleted.",
		Args:  cobra.NoArgs,
		RunE: run(func(cmd *cobra.Command, _ []string) error {
			store, tree, err := at.open()
			if err != nil {
				return err
			}
			keptAs, err := store.Clear()
			if err != nil {
				return err
			}
			cmd.Printf("Cleared the handoff for %s.\n", clientkit.PrintableLine(tree))
			if keptAs != "" {
				cmd.Printf("It was damaged, and is kept as %s.\n", clientkit.PrintableLine(keptAs))
			}
			return nil
		}),
	}
}
