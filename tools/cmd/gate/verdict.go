package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
	"github.com/lifeloop-dev/lifeloop/tools/internal/freeze"
	"github.com/lifeloop-dev/lifeloop/tools/internal/release"
	"github.com/lifeloop-dev/lifeloop/tools/internal/verdict"
)

func newVerdictCommand(app *app) *cobra.Command {
	return &cobra.Command{
		Use:   "verdict",
		Short: "Run every gate, and save the verdict",
		Long: `Run freeze and v1, and save the results in verdicts/ as a new file, bound to
the tree's digest and the version of Go. A failure is saved too.`,
		Example: "  gate verdict",
		Args:    cobra.NoArgs,
		RunE: app.withGate(func(ctx context.Context, gate *freeze.Gate, _ []string) error {
			v, err := app.reach(ctx, gate)
			if err != nil {
				return err
			}
			if err := v.Save(app.repo); err != nil {
				return err
			}
			note := "saved as " + v.File
			if v.Dirty {
				note += "; the tree is dirty, so commit, and run gate verdict again"
			}
			return app.report(report{Status: v.Status, Verdict: v.File, Note: note, Results: v.Results})
		}),
	}
}

func newRevalidateCommand(app *app) *cobra.Command {
	return &cobra.Command{
		Use:   "revalidate",
		Short: "Run the last accepted verdict again",
		Long: `Run the gates of the last accepted verdict on the working tree, and answer
STILL_GREEN, REOPENED or INCONCLUSIVE. It saves nothing.`,
		Example: "  gate revalidate",
		Args:    cobra.NoArgs,
		RunE: app.withGate(func(ctx context.Context, gate *freeze.Gate, _ []string) error {
			accepted, err := verdict.LastAccepted(app.repo)
			if err != nil {
				return app.report(report{Status: check.Inconclusive, Note: err.Error(), Results: []check.Result{}})
			}
			now, err := app.reach(ctx, gate)
			if err != nil {
				return err
			}
			note := accepted.File
			if drift := accepted.Drift(now.Binding); len(drift) > 0 {
				note += ", since which " + strings.Join(drift, " and ") + " changed"
			}
			status, results := accepted.Revalidate(now.Results)
			return app.report(report{Status: status, Verdict: accepted.File, Note: note, Results: results})
		}),
	}
}

func newTagCommand(app *app) *cobra.Command {
	return &cobra.Command{
		Use:   "tag",
		Short: "Make a local tag for each release that has none",
		Long: `Make the missing tag of each release that had a green verdict, on its own commit,
and name those that are left. It moves no tag, and fails if it leaves a newest release.`,
		Example: "  gate tag",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			history, err := release.ReadHistory(cmd.Context(), app.repo)
			if err != nil {
				return err
			}
			tags, left, err := verdict.Tag(cmd.Context(), app.repo, history)
			if err != nil {
				return err
			}
			status := check.Green
			for _, name := range slices.Sorted(maps.Keys(left)) {
				fmt.Fprintf(os.Stderr, "Left %s: %v.\n", name, left[name])
				if history.Latest(path.Dir(name)) == path.Base(name) {
					status = check.Red
				}
			}
			return app.print(tags, status, func() {
				for _, name := range slices.Sorted(maps.Keys(tags)) {
					fmt.Printf("%.7s %s\n", tags[name], name)
				}
				fmt.Println("Tags made:", len(tags))
			})
		},
	}
}

// reach runs every gate.
func (a *app) reach(ctx context.Context, gate *freeze.Gate) (*verdict.Verdict, error) {
	return verdict.Reach(ctx, a.repo, func() ([]check.Result, error) {
		frozen, err := gate.Run(ctx, freeze.Options{})
		if err != nil {
			return nil, err
		}
		ready, err := a.ready(ctx)
		return append(frozen.Results, ready...), err
	})
}
