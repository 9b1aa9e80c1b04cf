package command

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/registry"
	"github.com/lifeloop-dev/lifeloop/cli/internal/preview"
	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
	"github.com/lifeloop-dev/lifeloop/contract"
)

func newAssetCommand(app *app) *cobra.Command {
	apply := &cobra.Command{
		Use:                "apply",
		Short:              "Removed: use asset preview --script",
		Example:            "  lifeloop asset preview --host claude --profile notes.json --script | sh",
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if slices.Contains(args, "--help") || slices.Contains(args, "-h") {
				return cmd.Help()
			}
			return usageError("%w", screen.Lines("`asset apply` was removed, since Lifeloop writes no harness's files.\n"+
				"Read the change with `lifeloop asset preview --diff`, and make it with:\n"+cmd.Example))
		},
	}
	return group("asset", "Show how to install a profile in a harness",
		"  lifeloop asset preview --host claude --profile notes.json --diff", newPreviewCommand(app), apply)
}

type previewFlags struct {
	hosts, profiles             []string
	mode, scope, bin            string
	shell                       shellFlag
	remove, diff, script, check bool
}

func newPreviewCommand(app *app) *cobra.Command {
	var f previewFlags
	cmd := &cobra.Command{
		Use:   "preview --host H... --profile P...",
		Short: "Print what a harness's files should become",
		Long: `Preview reads a harness's settings and prints what they should become with the
profile attached. It writes nothing and grants no trust. Run it in the project
root. What is left for you to do goes to stderr.

With --scope plugin, it makes this folder a plugin that carries the profile, by
default for each harness that has plugins.

By default it prints the files that change, as JSON.`,
		Example: `  lifeloop asset preview --host claude --profile notes.json --diff
  lifeloop asset preview --host claude --profile notes.json --script | sh
  lifeloop asset preview --host codex --profile notes.json --script | iex
  lifeloop asset preview --host claude --host codex --profile notes.json --check
  lifeloop asset preview --host codex --profile a.json --remove --script | sh
  lifeloop asset preview --scope plugin --profile notes.json --script | sh`,
		ValidArgsFunction: cobra.NoFileCompletions,
		// Usage is checked here and not by cobra, so that a script can fail too.
		RunE: func(cmd *cobra.Command, args []string) error {
			err := f.run(app, cmd, args)
			if err != nil && f.script {
				fmt.Fprint(cmd.OutOrStdout(), f.shell.failedScript())
			}
			if refusal, ok := errors.AsType[*harness.Refusal](err); ok {
				// The cause comes last, so that the snippet does not scroll it away.
				fmt.Fprintln(cmd.ErrOrStderr(), screen.Text(refusal.Snippet))
				return errors.Join(err, screen.Lines("Mend the file and preview again, or merge the snippet above into it by hand"))
			}
			return err
		},
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if slices.Contains(os.Args, "--script") {
			// The parser may have stopped before --shell.
			if slices.Contains(os.Args, preview.ShellPowerShell) || slices.Contains(os.Args, "--shell="+preview.ShellPowerShell) {
				f.shell = preview.ShellPowerShell
			}
			fmt.Fprint(cmd.OutOrStdout(), f.shell.failedScript())
		}
		return err
	})
	flags := cmd.Flags()
	flags.StringArrayVar(&f.hosts, "host", nil, "`harness` to install in; may be repeated")
	flags.StringArrayVar(&f.profiles, "profile", nil, "profile `file` or built-in id; may be repeated")
	flags.StringVar(&f.scope, "scope", "", "`scope` of the settings: project, local, user or plugin\n(default project, where the harness has it)")
	flags.StringVar(&f.mode, "mode", "", "integration `mode` (default the manifest's first)")
	flags.StringVar(&f.bin, "bin", "lifeloop", "`program` that the hooks run")
	flags.BoolVar(&f.remove, "remove", false, "take the profile out")
	flags.BoolVar(&f.diff, "diff", false, "print a diff to read")
	flags.BoolVar(&f.script, "script", false, "print a script to pipe to sh, or to iex in PowerShell")
	f.shell.register(cmd, "`shell` to write entries and the script for")
	flags.BoolVar(&f.check, "check", false, "exit 1 if a file would change")
	completeHost(cmd)
	completeProfile(cmd)
	scopes := []harness.Scope{harness.ScopeProject, harness.ScopeLocal, harness.ScopeUser, harness.ScopePlugin}
	_ = cmd.RegisterFlagCompletionFunc("scope", completeValues(scopes)) // the flags exist
	_ = cmd.RegisterFlagCompletionFunc("mode", completeValues(contract.IntegrationMode("").Values()))
	return cmd
}

func completeValues[T ~string](values []T) cobra.CompletionFunc {
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = string(value)
	}
	return cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)
}

func (f *previewFlags) run(app *app, cmd *cobra.Command, args []string) error {
	isPlugin := harness.Scope(f.scope) == harness.ScopePlugin
	if isPlugin && len(f.hosts) == 0 {
		for _, host := range registry.All() {
			if host.Config().Plugin != nil {
				f.hosts = append(f.hosts, host.ID)
			}
		}
	}
	switch {
	case isPlugin && app.stateDirFlag != "":
		return usageError("--state-dir names a folder on this machine, so a plugin cannot carry it; its users can set LIFELOOP_STATE_DIR")
	case len(args) > 0:
		return usageError("unexpected argument %q; repeat --host and --profile for each value", args[0])
	case len(f.hosts) == 0:
		return usageError("give --host: one of %s", strings.Join(registry.IDs(), ", "))
	case len(f.profiles) == 0 || slices.Contains(f.profiles, ""):
		return usageError("give --profile: a file or a built-in id")
	case f.bin == "":
		return usageError("--bin is empty; give the program's name or path")
	case f.diff && f.script, f.diff && f.check, f.script && f.check:
		return usageError("give only one of --diff, --script and --check")
	}
	request, err := f.request(app)
	if err != nil {
		return err
	}
	plan, err := preview.Make(request)
	if err != nil {
		return err
	}
	return f.print(cmd, request.Place, plan)
}

func (f *previewFlags) request(app *app) (preview.Request, error) {
	request := preview.Request{Profiles: f.profiles, Mode: contract.IntegrationMode(f.mode), Bin: f.bin, Remove: f.remove, Check: f.check}
	var err error
	if request.Place, err = currentPlace(); err != nil {
		return request, err
	}
	request.Place.Scope, request.Place.PowerShell = harness.Scope(f.scope), f.shell.isPowerShell()
	if request.Hosts, err = lookupHosts(f.hosts); err != nil {
		return request, err
	}
	if err := request.CheckChoices(); err != nil {
		return request, usageError("%w", err)
	}
	if app.stateDirFlag != "" {
		request.StateDir, err = app.stateDir()
	}
	return request, err
}

// currentPlace takes the working folder for the project root.
func currentPlace() (harness.Place, error) {
	dir, err := os.Getwd()
	if err != nil {
		return harness.Place{}, err
	}
	home, err := os.UserHomeDir()
	return harness.Place{Project: dir, WorkDir: dir, Home: home, Getenv: os.Getenv}, err
}

func (f *previewFlags) print(cmd *cobra.Command, place harness.Place, plan *preview.Plan) error {
	stdout := cmd.OutOrStdout()
	out := bufio.NewWriter(stdout)
	switch {
	case f.check:
		for _, file := range plan.Files {
			fmt.Fprintf(stdout, "%s would change\n", screen.Line(file.Label()))
		}
		if len(plan.Files) > 0 {
			return errReported
		}
		return nil
	case f.script && place.PowerShell:
		plan.WritePowerShell(out)
	case f.script:
		plan.WriteScript(out)
	case f.diff && len(plan.Files) == 0:
		fmt.Fprintln(cmd.ErrOrStderr(), "Nothing to change.")
	case f.diff && screen.IsTerminal(stdout):
		var diff strings.Builder
		plan.WriteDiff(&diff)
		fmt.Fprint(out, paintDiff(screen.PaletteFor(stdout), diff.String()))
	case f.diff:
		plan.WriteDiff(out)
	default:
		plan.WriteAssets(out)
	}
	err := out.Flush() // it has kept the first error
	for _, note := range plan.Notes {
		fmt.Fprint(cmd.ErrOrStderr(), preview.Describe(note.Host+": ", preview.ForShell(place, note.Finding)))
	}
	return err
}

func paintDiff(palette screen.Palette, diff string) string {
	var out strings.Builder
	for line := range strings.Lines(diff) {
		line = screen.Text(strings.TrimRight(line, "\r\n"))
		switch {
		case strings.HasPrefix(line, "+"):
			line = palette.Good(line)
		case strings.HasPrefix(line, "-"):
			line = palette.Bad(line)
		}
		out.WriteString(line + "\n")
	}
	return out.String()
}
