package command

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/gateway"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/install"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/packet"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/report"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

const defaultRepairs = 3

func newStartCommand(a *app) *cobra.Command {
	var terms packet.Terms
	cmd := &cobra.Command{
		Use:   "start TASK --check COMMAND",
		Short: "Write, freeze and dispatch a packet for a task",
		Long: `Start a sprint from the work tree as it is. When the agent stops, Sprint runs the
checks in the repository's root, and sends it back if one fails. An empty diff
fails too, as does a change to a protected path or outside the boundary.`,
		Example: `  lifeloop-sprint start "Make the importer stream" --check "make test" \
    --protect tests/ --boundary src/ --boundary '!src/vendor/'`,
		Args: func(_ *cobra.Command, args []string) error {
			blank := func(text string) bool { return strings.TrimSpace(text) == "" }
			switch {
			case len(args) > 1:
				return fmt.Errorf("%q is one argument too many; put the task, each check and each glob in quotes", args[1])
			case blank(optional(args)):
				return errors.New("give the task, in quotes")
			case len(terms.Checks) == 0 || slices.ContainsFunc(terms.Checks, blank):
				return errors.New(`give a command that shows the task done, as in --check "make test"`)
			case terms.Repairs < 0:
				return errors.New("--repairs is 0 or more")
			}
			return nil
		},
		RunE: a.act(func(c *console, args []string) error {
			terms.Task = args[0]
			return a.start(c, terms)
		}),
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&terms.Checks, "check", nil, "a `command` that must exit 0; may be repeated")
	flags.StringArrayVar((*[]string)(&terms.Protect), "protect", nil, "a `path` or glob that must not change; may be repeated")
	flags.StringArrayVar((*[]string)(&terms.Boundary), "boundary", nil, "a `path` or glob that may change, or with ! one that may not; may be repeated (default all)")
	flags.Int64Var(&terms.Repairs, "repairs", defaultRepairs, "the `number` of times that the agent may be sent back")
	return cmd
}

func (a *app) start(c *console, terms packet.Terms) error {
	if c.state.Open() {
		return fmt.Errorf("sprint %d is still open (%.80q); end it with `lifeloop-sprint finish`, or give it up with `lifeloop-sprint finalize --settlement inconclusive`",
			c.state.Sprint, c.state.Frozen.Packet.Deliverable)
	}
	// finish would refuse, and moving the store away by then would lose the baseline.
	if err := c.requireSoundLogs(); err != nil {
		return err
	}
	files, err := c.Files(c.ctx)
	if err != nil {
		return err
	}
	if terms.Protect, err = c.Patterns(a.dir, terms.Protect, files); err != nil {
		return fmt.Errorf("--protect: %w", err)
	}
	if terms.Boundary, err = c.Patterns(a.dir, terms.Boundary, files); err != nil {
		return fmt.Errorf("--boundary: %w", err)
	}
	number := c.state.Sprint
	if c.state.Status != machine.Draft {
		number++
	}
	p := terms.Packet(number)
	if _, err := packet.Parse([]byte(p.Format())); err != nil {
		return errors.New("the packet is not valid: " + strings.ReplaceAll(err.Error(), "\n", "; ")) // no file is unreadable, so this is not exit code 3
	}
	if err := a.revalidateFor(c, p); err != nil {
		return err
	}
	if err := c.request(gateway.Request{Op: machine.Op{Kind: machine.Freeze, Packet: p}}); err != nil {
		return err
	}
	if err := c.do(machine.Op{Kind: machine.PrepareRoute, Target: defaultExecutor}); err != nil {
		return err
	}

	text := fmt.Sprintf("Started sprint %d.\n%s", c.state.Sprint, report.Terms(p))
	if dir, _ := filepath.Abs(a.dir); dir != c.Root {
		text += "Checks run in the repository's root, " + clientkit.PrintableLine(c.Root) + ".\n"
	}
	err = a.print(text + "Tell the agent \"Do the sprint.\" Then run `lifeloop-sprint finish`.\n")
	for _, pattern := range p.Protect {
		if !(packet.Boundary{strings.TrimPrefix(pattern, "!")}).CoversAny(files) {
			a.warn(fmt.Sprintf("--protect %s matches no file that git sees. If that is a mistake, run `lifeloop-sprint finalize --settlement inconclusive` and start again.", clientkit.PrintableLine(pattern)))
		}
	}
	for _, advice := range install.Advice(c.ctx, a.dir, c.Root) {
		a.warn(advice)
	}
	return err
}

// revalidateFor runs the last accepted packet again, as a freeze requires. If
// that fails, p is its repair: a new task often starts with a new, red test.
func (a *app) revalidateFor(c *console, p *packet.Packet) error {
	last := c.state.Project.LastAccepted
	if last == nil {
		return nil
	}
	// Commands that touch a live system run only when a person asks, as the freeze will say.
	if !last.Live {
		if err := a.print("Running the checks of " + last.ID + " again.\n"); err != nil {
			return err
		}
		if err := c.do(machine.Op{Kind: machine.Revalidate}); err != nil {
			return err
		}
	}
	for _, old := range last.Predicates {
		if !slices.Contains(c.state.Project.Reopened, old.ID) {
			continue
		}
		p.RepairOf = last.ID
		warning := fmt.Sprintf("%s is REOPENED, since `%s` fails now. This sprint counts as its repair", last.ID, cmp.Or(old.Command, old.ID))
		if !slices.ContainsFunc(p.Predicates, func(own packet.Predicate) bool { return own.Command == old.Command }) {
			warning += ", though that is not one of its checks"
		}
		a.warn(warning + ".")
	}
	return nil
}
