package main

import (
	"context"
	"errors"
	"log"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
	"github.com/lifeloop-dev/lifeloop/tools/internal/freeze"
	"github.com/lifeloop-dev/lifeloop/tools/internal/release"
)

func newBumpCommand(app *app) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "bump [MODULE[@VERSION]...]",
		Short: "Record the planned versions, and write their notes",
		Long: `Record the planned versions, pin each bumped module to its siblings' newest
releases, and write its notes in releases/. Naming modules limits the bump to
them, to the changed siblings that they require, and to the dependents that need
them. A module's first v1 needs the six v1 gates to be green.`,
		Example: "  gate bump\n  gate bump clients/fixity\n  gate bump --all contract@v1.0.0 cli@v1.0.0",
		RunE: app.withGate(func(ctx context.Context, gate *freeze.Gate, args []string) error {
			chosen := map[string]string{}
			for _, arg := range args {
				name, version, _ := strings.Cut(arg, "@")
				module, err := gate.Modules(name)
				if err != nil {
					return misuse{err}
				}
				chosen[module[0]] = version
			}
			p, err := makePlan(ctx, gate, chosen)
			if err != nil {
				return err
			}
			if all {
				clear(chosen)
			}
			p.Steps = gate.Workspace.Select(p.Steps, slices.Collect(maps.Keys(chosen)))
			p.Blockers = slices.DeleteFunc(p.Blockers, func(r check.Result) bool {
				return len(chosen) > 0 && !slices.ContainsFunc(p.Steps, func(s release.Step) bool { return s.Module == r.Gate })
			})
			return app.bump(ctx, gate, p)
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "also release every other module that needs it")
	return cmd
}

func (a *app) bump(ctx context.Context, gate *freeze.Gate, p plan) error {
	if len(p.Blockers) == 0 && slices.ContainsFunc(p.Steps, release.Step.EntersV1) {
		results, _ := a.ready(ctx) // it fails only for a gate's name
		p.Blockers = blockers(results)
	}
	if len(p.Blockers) > 0 {
		log.Print("nothing is bumped until these checks are green")
		return a.printPlan(p)
	}
	if len(p.Steps) == 0 {
		return errors.New("nothing has changed since the last release")
	}
	var err error
	if p.Edited, err = gate.Workspace.Bump(ctx, gate.History, p.Steps, p.changes); err != nil {
		return err
	}
	return a.printPlan(p)
}
