package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/lifeloop-dev/lifeloop/cli/internal/envvar"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/hook"
	"github.com/lifeloop-dev/lifeloop/cli/internal/preview"
	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/cli/internal/winshell"
	"github.com/lifeloop-dev/lifeloop/profiles"
	"github.com/lifeloop-dev/lifeloop/profiles/asset"
)

const defaultBin = "lifeloop"

// clientID is the id on the install's receipts. The hook guesses the same one
// for a profile that it cannot read.
func (a attached) clientID() string {
	if a.subject.Profile == nil {
		return strings.TrimSuffix(filepath.Base(a.Invocation.Profile), ".json")
	}
	return a.subject.Profile.ID
}

// checkConfig finds what is wrong on Lifeloop's side of the hook.
func (a attached) checkConfig(earlier []attached) []harness.Finding {
	switch err := a.subject.Err; {
	case errors.Is(err, fs.ErrNotExist):
		return []harness.Finding{{
			Code: "profile_missing", Severity: harness.Broken,
			Message: fmt.Sprintf("The profile %s is gone.", a.subject.Path),
			Fix:     "Put it back, or take its hooks out:", Command: a.previewCommand(true),
		}}
	case errors.Is(err, profiles.ErrTooOld):
		return []harness.Finding{{Code: "binary_too_old", Severity: harness.Broken, Message: fmt.Sprintf("The hook refuses %v.", err), Fix: "Install a later Lifeloop."}}
	case err != nil:
		return []harness.Finding{{Code: "profile_invalid", Severity: harness.Broken, Message: fmt.Sprintf("The hook refuses %v.", err), Fix: "Mend that file."}}
	}
	if needless := preview.AlreadyRun(a.host, a.Place, a.subject.Profile); needless != nil {
		needless[0].Fix, needless[0].Command = "Take the entries out:", a.previewCommand(true)
		return needless
	}
	base := a.Invocation
	base.Bin = cmp.Or(base.Bin, defaultBin)
	attachment := a.subject.Attach(a.host, a.Place, base)
	findings := slices.Concat(
		a.checkDrift(attachment), preview.MissingPrograms(a.host.ID, a.Place, attachment), preview.Negotiate(a.host, "", attachment))
	narrowed := func(e asset.Entry) bool {
		_, ours := attachment.Matchers[e.Hook]
		return !ours && e.Matcher != "" && e.Matcher != "*"
	}
	if i := slices.IndexFunc(a.Entries, narrowed); i >= 0 {
		findings = append(findings, harness.Finding{
			Code: "entry_narrowed", Severity: harness.Warning,
			Message: fmt.Sprintf("The entry for %s has the matcher %q, so it misses the other calls of that hook.", a.Entries[i].Hook, a.Entries[i].Matcher),
			Fix:     "Move it to a group with no matcher.",
		})
	}
	// Two in one file are drift, which a preview mends.
	if i := slices.IndexFunc(earlier, func(b attached) bool { return b.File != a.File && b.subject.Same(a.subject) }); i >= 0 {
		findings = append(findings, a.explainTwin(earlier[i]))
	}
	return findings
}

// explainTwin reports another install with the same id.
func (a attached) explainTwin(other attached) harness.Finding {
	if other.subject.Profile != nil && session.Purpose(other.subject.Profile) != session.Purpose(a.subject.Profile) {
		return harness.Finding{
			Code: "id_conflict", Severity: harness.Broken,
			Message: fmt.Sprintf("%s and %s are different clients with the id %s, so each hook call runs only one of them.", a.subject.Path, other.subject.Path, a.clientID()),
			Fix:     "Give one of them another id and preview it again, or take this one out:", Command: a.previewCommand(true),
		}
	}
	return harness.Finding{
		Code: "installed_twice", Severity: harness.Warning,
		Message: fmt.Sprintf("%s is also installed in %s, so each hook is called twice.", a.clientID(), other.File),
		Fix:     "Keep one; to take this one out:", Command: a.previewCommand(true),
	}
}

// checkDrift compares the install with what a preview would make of it.
func (a attached) checkDrift(attachment harness.Attachment) []harness.Finding {
	installer, draft := a.host.Config().Installer, &harness.Draft{}
	if a.Place.Scope == harness.ScopePlugin {
		installer = a.host.Config().Plugin.Holder(a.Install)
	}
	if err := installer.Add(draft, a.Place, attachment); err != nil {
		return []harness.Finding{{
			Code: "drift_unknown", Severity: harness.Warning,
			Message: fmt.Sprintf("The entries cannot be compared with a preview: %v.", err), Fix: "Mend that file.",
		}}
	}
	// A change to another file that exists is a permission, which the harness's own check covers.
	if !slices.ContainsFunc(draft.Changes(), func(c harness.Change) bool { return c.Path == a.File || c.Old == nil }) {
		return nil
	}
	var want []asset.Entry
	installs, _ := installer.Find(draft, a.Place) // Add has just read and checked the same files
	if i := slices.IndexFunc(installs, func(in harness.Install) bool { return in.Invocation.Profile == attachment.Invocation.Profile }); i >= 0 {
		want = installs[i].Entries
	}
	finding := a.explainDrift(attachment.Invocation, want)
	if len(a.WrongShell) == 0 && installer.Outdated(a.Place, attachment) {
		finding = a.explainAge(want)
	}
	finding.Fix, finding.Command = "Render them again:", a.previewCommand(false)
	if a.Place.Scope == harness.ScopePlugin {
		finding.Fix, finding.Command = "Update the plugin. If that does not help, its author must preview it again with --scope plugin.", ""
		if a.Place.PowerShell {
			finding.Fix = strings.TrimSuffix(finding.Fix, ".") + " --shell powershell."
		}
	}
	return []harness.Finding{finding}
}

// explainAge says what a new preview would add to an earlier release's install.
func (a attached) explainAge(want []asset.Entry) harness.Finding {
	added := "a newer plugin"
	if missing := a.missingHooks(want); len(missing) > 0 {
		added = "an entry for " + strings.Join(missing, " and ")
	}
	return harness.Finding{
		Code: "install_outdated", Severity: harness.Warning,
		Message: fmt.Sprintf("This install is from an earlier release, and works as it did. A new preview would add %s, "+
			"with which Lifeloop follows the session more closely: it sends standing context again when the model has lost it, and judges pressure inside a turn.", added),
	}
}

// missingHooks returns the hooks that are wanted and have no entry.
func (a attached) missingHooks(want []asset.Entry) (missing []string) {
	for _, wanted := range want {
		if !slices.ContainsFunc(a.Entries, func(e asset.Entry) bool { return e.Hook == wanted.Hook }) {
			missing = append(missing, wanted.Hook)
		}
	}
	return missing
}

// explainDrift names the worst difference from the entries that are wanted.
func (a attached) explainDrift(invocation asset.Invocation, want []asset.Entry) harness.Finding {
	found := func(code string, severity harness.Severity, format string, args ...any) harness.Finding {
		return harness.Finding{Code: code, Severity: severity, Message: fmt.Sprintf(format, args...)}
	}
	switch {
	case a.Invocation.Host != invocation.Host:
		return found("drift", harness.Broken, "The entries say --host %s, in the settings of %s.", a.Invocation.Host, invocation.Host)
	case len(a.WrongShell) > 0 && a.Place.PowerShell:
		return found("wrong_shell", harness.Broken, "These entries are not written for the shell that runs them on Windows, so they fail: %s.", strings.Join(a.WrongShell, ", "))
	case len(a.WrongShell) > 0:
		return found("wrong_shell", harness.Broken, "These entries are written for Windows, so they fail in a POSIX shell: %s.", strings.Join(a.WrongShell, ", "))
	case a.Invocation.Pin != "" && a.Invocation.Pin != a.subject.Profile.Pin():
		return found("pin_mismatch", harness.Broken, "The profile's command or powers changed after its hooks were installed, so they refuse to run it.")
	case len(a.Entries) == 0:
		return found("drift", harness.Broken, "The plugin's files differ from what the profile needs.")
	}
	worst := found("drift", harness.Warning, "The entries differ from what a preview renders.")
	for _, wanted := range want {
		i := slices.IndexFunc(a.Entries, func(e asset.Entry) bool { return e.Hook == wanted.Hook })
		if i < 0 {
			continue
		}
		switch have := a.Entries[i]; {
		case have.Timeout > 0 && have.Timeout < time.Second:
			return found("timeout_unit", harness.Broken, "The timeout of %s is %v, since this harness counts milliseconds.", have.Hook, have.Timeout)
		case have.Matcher != wanted.Matcher:
			return found("drift", harness.Broken, "The entry for %s has the matcher %q, which is not that of the profile's tools.", have.Hook, have.Matcher)
		case have.Timeout >= 1000*time.Second:
			worst = found("timeout_unit", harness.Warning, "The timeout of %s is %v; it looks like the wrong unit.", have.Hook, have.Timeout)
		case lacksGuard(have.Command, wanted.Command), have.WindowsCommand != "" && lacksGuard(have.WindowsCommand, wanted.WindowsCommand):
			worst = found("drift", harness.Warning, "The entry for %s has no guard, so a missing lifeloop fails or blocks each turn.", have.Hook)
		}
	}
	if missing := a.missingHooks(want); len(missing) > 0 {
		return found("entry_missing", harness.Broken, "The profile needs entries that are not there: %s.", strings.Join(missing, ", "))
	}
	return worst
}

func lacksGuard(have, want string) bool { return isGuarded(want) && !isGuarded(have) }

func isGuarded(command string) bool {
	return strings.HasSuffix(command, "|| exit 1") || winshell.Guarded(command)
}

func (a attached) checkSwitch() []harness.Finding {
	if !hook.Disabled("all") && !hook.Disabled(a.clientID()) {
		return nil
	}
	return []harness.Finding{{
		Code: "profile_disabled", Severity: harness.Broken,
		Message: fmt.Sprintf("%s switches this profile off.", envvar.Disable),
		Fix:     "To switch it on:", Command: "unset " + envvar.Disable,
	}}
}

// previewCommand renders the install again as it was asked for, or removes it.
func (a attached) previewCommand(remove bool) string {
	if a.Place.Scope == harness.ScopePlugin && remove {
		return a.host.Config().Plugin.UninstallCommand(a.Place.PluginID)
	}
	var parts []string
	flag := func(name, value string) { parts = append(parts, shellquote.Join(name, value)) }
	moves := a.Place.Scope != harness.ScopeUser && a.Place.Project != a.Place.WorkDir
	if moves {
		parts = append(parts, "("+shellquote.Join("cd", a.Place.Project)+" &&")
	}
	program := defaultBin
	if a.Invocation.Bin != "" && preview.Runnable(a.Invocation.Bin) {
		program = a.Invocation.Bin
	}
	parts = append(parts, shellquote.Join(program, "asset", "preview"))
	flag("--host", a.host.ID)
	if a.Place.Scope == harness.ScopeUser && a.subject.Path != "" {
		flag("--profile", a.subject.Path)
	} else {
		flag("--profile", a.Invocation.Profile)
	}
	if a.Place.Scope != a.host.Config().Scopes[0] {
		flag("--scope", string(a.Place.Scope))
	}
	if remove {
		parts = append(parts, "--remove")
	} else {
		if program != defaultBin {
			flag("--bin", program)
		}
		if a.Invocation.StateDir != "" {
			flag("--state-dir", a.Invocation.StateDir)
		}
	}
	parts = append(parts, scriptFlags(a.Place))
	if moves {
		parts[len(parts)-1] += ")"
	}
	return fold(parts)
}

// scriptFlags ends a preview's command, and names the shell if it is not this system's own.
func scriptFlags(place harness.Place) string {
	switch onWindows := runtime.GOOS == "windows"; {
	case place.PowerShell && !onWindows:
		return "--shell powershell --script | iex"
	case place.PowerShell:
		return "--script | iex"
	case onWindows:
		return "--shell posix --script | sh"
	}
	return "--script | sh"
}

// fold joins the parts of a command into continued lines that fit the screen.
func fold(parts []string) string {
	const width = screen.Width - len(findingIndent) - len(`     \`)
	text := parts[0]
	for _, part := range parts[1:] {
		if line := text[strings.LastIndexByte(text, '\n')+1:]; len(line)+1+len(part) > width {
			text += " \\\n "
		}
		text += " " + part
	}
	return text
}
