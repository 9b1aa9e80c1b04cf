package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
	"github.com/lifeloop-dev/lifeloop/tools/internal/freeze"
	"github.com/lifeloop-dev/lifeloop/tools/internal/verdict"
)

func newVerdictCommand(app *app) *cobra.Command {
	return &cobra.Command{
		Use:   "verdict",
		Short: "Run every gate, and save the verdict",
		Long: `Run freeze and v1, and save the results in verdicts/ as a new file, bound to
the tree's digest and the tools' versions. A failure is saved too.`,
		Example: "  gate verdict",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			v, err := app.reach(cmd.Context())
			if err != nil {
				return err
			}
			if err := v.Save(app.repo); err != nil {
				return err
			}
			note := "saved as " + v.File
			if v.Dirty {
				note += "; the tree is dirty, so gate tag will refuse it"
			}
			return app.report(report{Status: v.Status, Verdict: v.File, Note: note, Results: v.Results})
		},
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
		RunE: func(cmd *cobra.Command, _ []string) error {
			saved, err := verdict.ReadAll(app.repo)
			if err != nil {
				return app.report(report{Status: check.Inconclusive, Note: err.Error(), Results: []check.Result{}})
			}
			accepted := verdict.LastAccepted(saved)
			if accepted == nil {
				return app.report(report{Status: check.Inconclusive, Note: "no accepted verdict is saved; run gate verdict", Results: []check.Result{}})
			}
			now, err := app.reach(cmd.Context())
			if err != nil {
				return err
			}
			note := accepted.File
			if drift := accepted.Drift(now.Binding); len(drift) > 0 {
				note += ", since which " + strings.Join(drift, " and ") + " changed"
			}
			status, results := accepted.Revalidate(now.Results)
			return app.report(report{Status: status, Verdict: accepted.File, Note: note, Results: results})
		},
	}
}

func newTagCommand(app *app) *cobra.Command {
	return &cobra.Command{
		Use:   "tag",
		Short: "Make a local tag for each release that has none",
		Long: `Make a local tag for each release that has none. The newest verdict must be
green, and for this tree and these tools, with nothing uncommitted.`,
		Example: "  gate tag",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			tags, err := verdict.Tag(cmd.Context(), app.repo)
			if err != nil {
				return err
			}
			return app.print(tags, func() {
				if len(tags) == 0 {
					fmt.Println("There is nothing to tag.")
				}
				for _, name := range slices.Sorted(maps.Keys(tags)) {
					fmt.Printf("%.7s %s\n", tags[name], name)
				}
			})
		},
	}
}

// reach runs every gate.
func (a *app) reach(ctx context.Context) (*verdict.Verdict, error) {
	return verdict.Reach(ctx, a.repo, func() ([]check.Result, error) {
		frozen, err := a.freeze(ctx, freeze.Options{})
		if err != nil {
			return nil, err
		}
		ready, err := a.ready(ctx)
		return append(frozen.Results, ready...), err
	})
}
