package host

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/registry"
	"github.com/lifeloop-dev/lifeloop/cli/internal/preview"
	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// PreviewOptions say what [Harness.Preview] is to plan. Only Profiles is required.
type PreviewOptions struct {
	// Profiles are built-in ids, or files from Project. A file must name a command, so
	// a host that is its own client names itself there.
	Profiles []string
	// Remove takes the profiles out. Their files need not exist any more.
	Remove bool

	// Project is the project's root, which must exist. The default is the working folder.
	Project string
	// Home is the user's home folder. The default is that of [os.UserHomeDir].
	Home string
	// Getenv gives the variables that move a harness's files. The default is [os.Getenv].
	Getenv func(name string) string
	// Scope is "project", "local", "user" or "plugin", where the harness has it.
	// The default is "project", or "user" for a harness with no project settings.
	Scope string
	// Mode is one of the manifest's. The default is its first.
	Mode contract.IntegrationMode
	// Shell is what runs the hooks: "posix" or "powershell". The default is
	// "powershell" on Windows, and "posix" elsewhere.
	Shell string

	// Bin is the program that the hooks run: a name on PATH, or a path from Project.
	// The default is "lifeloop". It gets the arguments of that command, which start
	// "hook --host ID --profile PROFILE" and may go on with --pin and --state-dir.
	// A relative PROFILE starts from the project's root, wherever the hook is run.
	Bin string
	// StateDir, if set, is given to Bin as --state-dir. It is a path from Project.
	StateDir string
}

// A Plan is what a harness's files should become.
type Plan struct {
	// Files are those that change. There are none if all is as it should be.
	Files []File
	// Notes are for the operator, such as a trust step without which no hook runs.
	Notes []Note
}

// A File is one change.
type File struct {
	// Path is absolute. Its folder may not exist yet, and it may be a symbolic link,
	// which a write should follow.
	Path string
	// Old is nil for a file to create, and New for one to delete. An empty file's are
	// not nil.
	Old, New []byte
	// Mode is the permission that the file has, or should be created with.
	Mode fs.FileMode
}

// A Note is something that the operator should know or do.
type Note struct {
	// Code names the kind of fault as "lifeloop doctor" does. It is empty for mere advice.
	Code string
	// Message and Fix are sentences, and Command carries out Fix in the shell. Only
	// Message is always set.
	Message, Fix, Command string
}

// A MergeError is a settings file that cannot be edited safely.
type MergeError struct {
	// Snippet is what the operator can merge in by hand.
	Snippet string
	// Err names the file and the cause.
	Err error
}

// Error returns the text of the cause.
func (e *MergeError) Error() string { return e.Err.Error() }

// Unwrap returns the cause.
func (e *MergeError) Unwrap() error { return e.Err }

// Preview reads the harness's settings and returns what they should become, as
// "lifeloop asset preview" does. Other hooks, comments and layout are kept.
//
// If a settings file cannot take the hooks, the error is a [*MergeError]. One for a
// profile that cannot be read matches [contract.ErrUnreadable].
func (h *Harness) Preview(options PreviewOptions) (*Plan, error) {
	if err := h.check(); err != nil {
		return nil, err
	}
	request, err := options.request(h.host)
	if err != nil {
		return nil, err
	}
	made, err := preview.Make(request)
	if refusal, ok := errors.AsType[*harness.Refusal](err); ok {
		return nil, &MergeError{Snippet: refusal.Snippet, Err: err}
	} else if err != nil {
		return nil, err
	}
	plan := &Plan{}
	for _, file := range made.Files {
		plan.Files = append(plan.Files, File{Path: file.Path, Old: file.Old, New: file.New, Mode: file.Mode()})
	}
	for _, note := range made.Notes {
		found := preview.ForShell(request.Place, note.Finding)
		plan.Notes = append(plan.Notes, Note{Code: found.Code, Message: found.Message, Fix: found.Fix, Command: found.Command})
	}
	return plan, nil
}

func (o PreviewOptions) request(host registry.Host) (request preview.Request, err error) {
	place := harness.Place{Scope: harness.Scope(o.Scope), Getenv: o.Getenv, PowerShell: preview.IsPowerShell(o.Shell)}
	switch shells := []string{preview.ShellPOSIX, preview.ShellPowerShell}; {
	case len(o.Profiles) == 0 || slices.Contains(o.Profiles, ""):
		return request, errors.New("give Profiles: each is a file or a built-in id")
	case o.Shell != "" && !slices.Contains(shells, o.Shell):
		return request, screen.Unknown("shell", o.Shell, shells)
	case o.StateDir != "" && place.Scope == harness.ScopePlugin:
		return request, errors.New("a plugin cannot carry StateDir, which names a folder on this machine")
	}
	if o.Home == "" {
		if o.Home, err = os.UserHomeDir(); err != nil {
			return request, err
		}
	}
	if place.Home, err = filepath.Abs(o.Home); err != nil {
		return request, err
	}
	if place.Project, err = filepath.Abs(o.Project); err != nil {
		return request, err
	}
	if info, err := os.Stat(place.Project); err != nil {
		return request, fmt.Errorf("the project: %w", err)
	} else if !info.IsDir() {
		return request, fmt.Errorf("the project %s is not a folder", place.Project)
	}
	place.WorkDir = place.Project
	if place.Getenv == nil {
		place.Getenv = os.Getenv
	}
	if o.StateDir != "" && !filepath.IsAbs(o.StateDir) {
		o.StateDir = filepath.Join(place.Project, o.StateDir)
	}
	request = preview.Request{
		Hosts: []registry.Host{host}, Profiles: o.Profiles, Place: place, Mode: o.Mode,
		Bin: cmp.Or(o.Bin, "lifeloop"), StateDir: o.StateDir, Remove: o.Remove,
	}
	return request, request.CheckChoices()
}
