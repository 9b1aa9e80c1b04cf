package harness

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/lifeloop-dev/lifeloop/cli/internal/winshell"
	"github.com/lifeloop-dev/lifeloop/profiles/asset"
)

// Windows is how a harness runs an entry on Windows.
type Windows struct {
	Form Form
	// RunsPOSIX, if set, reports whether a POSIX entry works on this machine too.
	RunsPOSIX func() bool
	// AccountShell is set where, on other systems, the account's shell runs the
	// command. That may be PowerShell too.
	AccountShell bool
}

// A Form is what an entry must be to work on Windows.
type Form int

// The forms.
const (
	// NoShell is a command that the harness splits into words itself.
	NoShell Form = iota
	// SecondCommand is PowerShell under the layout's WindowsKey, beside the POSIX command.
	SecondCommand
	// SharedCommand is one command for PowerShell there, and for sh or bash elsewhere.
	SharedCommand
	// NamedShell is PowerShell in an entry whose "shell" asks for that on every system.
	NamedShell
	// Cmd is a command for cmd.exe.
	Cmd
)

// The values of an entry's "shell".
const powerShell, bash = "powershell", "bash"

// form is the harness's form on this machine.
func (w Windows) form() Form {
	if w.AccountShell && IsPowerShell(AccountShell()) {
		return SharedCommand
	}
	return w.Form
}

func (w Windows) runsPOSIX() bool { return w.RunsPOSIX != nil && w.RunsPOSIX() }

// command returns the line of an entry that runs at a place.
func (s Settings) command(place Place, entry asset.Entry) string {
	if place.PowerShell && s.Windows.form() == SecondCommand {
		return cmp.Or(entry.WindowsCommand, entry.Command)
	}
	return entry.Command
}

// wrongShell reports whether the shell that gets an entry at a place would fail on it.
func (s Settings) wrongShell(place Place, entry asset.Entry) bool {
	command, form := s.command(place, entry), s.Windows.form()
	_, isPOSIX := s.parsePOSIX(place, command)
	_, isWindows := winshell.Parse(command, s.plugin(place))
	switch {
	case form == NoShell || isPOSIX == isWindows || winshell.IsBoth(command): // a bare command suits any shell
		return false
	case !place.PowerShell:
		return isWindows
	case isPOSIX:
		return !s.Windows.runsPOSIX() || entry.Shell == powerShell
	}
	return !s.getsPowerShell(entry) && !winshell.IsCmd(command)
}

// getsPowerShell reports whether, on Windows, PowerShell runs an entry.
func (s Settings) getsPowerShell(entry asset.Entry) bool {
	form := s.Windows.form()
	return entry.Shell == powerShell || form == SecondCommand || form == SharedCommand && !s.Windows.runsPOSIX()
}

// render gives an entry its commands. What is installed for the other system
// stays, so that a team on both can share a file.
func (s Settings) render(place Place, entry asset.Entry, line winshell.Line, installed []asset.Entry) asset.Entry {
	var old asset.Entry
	if i := slices.IndexFunc(installed, func(e asset.Entry) bool { return e.Hook == entry.Hook }); i >= 0 {
		old = installed[i]
	}
	staysPOSIX := func(e asset.Entry) bool {
		_, isPOSIX := s.parsePOSIX(place, e.Command)
		return isPOSIX && e.Shell != powerShell && s.Windows.runsPOSIX()
	}
	if place.PowerShell && !slices.ContainsFunc(installed, staysPOSIX) {
		return s.renderWindows(place, entry, line, old)
	}
	entry.Command = s.posix(line)
	if slices.ContainsFunc(installed, func(e asset.Entry) bool { return winshell.IsBoth(e.Command) }) {
		entry.Command = withSlashes(line).Both()
	} else if old.Shell == powerShell {
		entry.Shell = bash
	}
	if old.WindowsCommand == "" && s.Windows.Form == SecondCommand && winshell.Guarded(old.Command) && !winshell.IsBoth(old.Command) {
		old.WindowsCommand = old.Command // a line written by hand for Windows moves to its own key
	}
	if old.WindowsCommand != "" {
		entry.WindowsCommand = s.repin(place, old.WindowsCommand, line, winshell.Line.PowerShell)
	}
	// A new hook is for the whole team too.
	if i := slices.IndexFunc(installed, func(e asset.Entry) bool { return e.WindowsCommand != "" }); i >= 0 && old.Command == "" {
		if theirs, ok := s.parse(place, installed[i].WindowsCommand); ok {
			line.Bin, line.StateDir = theirs.Bin, theirs.StateDir
			entry.WindowsCommand = line.PowerShell()
		}
	}
	return entry
}

func (s Settings) renderWindows(place Place, entry asset.Entry, line winshell.Line, old asset.Entry) asset.Entry {
	line = withSlashes(line)
	switch form := s.Windows.form(); {
	case s.getsPowerShell(old) && s.worksAs(place, s.command(place, old), line):
		entry.Command, entry.WindowsCommand = s.repin(place, old.Command, line, s.posix), old.WindowsCommand
	case form == SecondCommand:
		entry.Command, entry.WindowsCommand = s.posix(line), line.PowerShell()
		if _, wasPOSIX := s.parsePOSIX(place, old.Command); wasPOSIX || winshell.IsBoth(old.Command) {
			entry.Command = s.repin(place, old.Command, line, s.posix)
		}
	case form == SharedCommand:
		entry.Command, entry.WindowsCommand = line.Both(), line.PowerShell() // for a layout with a key for it
	case form == NamedShell:
		entry.Command, entry.Shell = line.PowerShell(), powerShell
	case form == Cmd:
		entry.Command = line.Cmd()
	default:
		entry.Command = line.Direct()
	}
	if _, ours := s.parse(place, old.WindowsCommand); !ours && old.WindowsCommand != "" {
		entry.WindowsCommand = old.WindowsCommand // it runs something else too, so it is the user's
	}
	return entry
}

// worksAs reports whether a command is PowerShell that does a line's job, however it is written.
func (s Settings) worksAs(place Place, command string, line winshell.Line) bool {
	have, ok := winshell.Parse(command, s.plugin(place))
	have.Pin = cmp.Or(have.Pin, line.Pin)
	passesFailure := line.Failure == 0 && command != line.PowerShell()
	return ok && !passesFailure && winshell.Guarded(command) && withSlashes(winshell.Line{Invocation: have}).Invocation == line.Invocation
}

// repin returns the other system's command as it is, unless its pin would now refuse the profile.
func (s Settings) repin(place Place, command string, line winshell.Line, render func(winshell.Line) string) string {
	theirs, ok := s.parse(place, command)
	if !ok || theirs.Pin == "" || theirs.Pin == line.Pin {
		return command
	}
	theirs.Pin = line.Pin
	line.Invocation = theirs
	return render(line)
}

// withSlashes spares a line the backslashes of Windows, which each shell treats in its own way.
func withSlashes(line winshell.Line) winshell.Line {
	line.Bin, line.Profile, line.StateDir = filepath.ToSlash(line.Bin), filepath.ToSlash(line.Profile), filepath.ToSlash(line.StateDir)
	return line
}

func (s Settings) posix(line winshell.Line) string {
	switch {
	case line.Plugin != nil:
		return line.Plugin.Guarded(line.Invocation, line.Notice)
	case s.Shell:
		return strings.TrimSuffix(line.Guarded(line.Notice), "1") + strconv.Itoa(line.Failure)
	}
	return line.String()
}
