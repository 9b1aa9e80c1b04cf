// Package preview works out what a harness's files should become, and prints
// that as a list, a diff or a script. It writes nothing.
package preview

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/registry"
	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles/asset"
)

// A Request asks for each profile to be attached to each host, or removed.
type Request struct {
	Hosts    []registry.Host
	Profiles []string
	// Place has no Scope where each host's default is wanted.
	Place harness.Place
	// Mode is empty for each manifest's first.
	Mode     contract.IntegrationMode
	Bin      string
	StateDir string
	Remove   bool
	// Check leaves alone an install that an earlier release rendered.
	Check bool
}

// The shells that entries can be written for.
const (
	ShellPOSIX      = "posix"
	ShellPowerShell = "powershell"
)

// IsPowerShell reports whether a shell is PowerShell. An empty one is this system's own.
func IsPowerShell(shell string) bool {
	return shell == ShellPowerShell || shell == "" && runtime.GOOS == "windows"
}

// CheckChoices returns an error for a scope or a mode that one of the hosts lacks.
func (r Request) CheckChoices() error {
	for _, host := range r.Hosts {
		if scopes := host.Config().Scopes; r.Place.Scope != "" && !slices.Contains(scopes, r.Place.Scope) {
			return screen.Unknown(host.ID+" scope", r.Place.Scope, scopes)
		}
		adapter, _ := contract.LookupAdapter(host.ID) // every host has a manifest
		if modes := adapter.Manifest.IntegrationModes; r.Mode != "" && !slices.Contains(modes, r.Mode) {
			return screen.Unknown(host.ID+" mode", r.Mode, modes)
		}
	}
	return nil
}

// A Plan is the answer to a request.
type Plan struct {
	Files []File
	// Notes is what the operator must still do, or should know.
	Notes []Note

	// named lists the folders that a harness's variables name.
	named []string
}

// A File is one change, and the place that it is made for.
type File struct {
	harness.Change
	Place harness.Place
}

// A Note is a finding about one host.
type Note struct {
	Host string
	harness.Finding
}

// Make reads the operator's files and plans the request.
func Make(request Request) (*Plan, error) {
	// A hook's working folder moves, so a relative path would not hold.
	if bin := request.Bin; bin != "" && filepath.Base(bin) != bin && !filepath.IsAbs(bin) {
		request.Bin = filepath.Join(request.Place.WorkDir, bin)
	}
	subjects, err := loadAll(request)
	if err != nil {
		return nil, err
	}
	plan := &Plan{}
	if request.Place.Scope == harness.ScopePlugin {
		return plan, plan.addPlugin(request, subjects)
	}
	for _, host := range request.Hosts {
		if err := plan.addHost(request, host, subjects); err != nil {
			return nil, err
		}
	}
	return plan, nil
}

func loadAll(request Request) ([]*Subject, error) {
	var subjects []*Subject
	for _, name := range request.Profiles {
		subject := Load(request.Place.Project, name)
		if subject.Err != nil && !request.Remove {
			return nil, subject.Err
		}
		i := slices.IndexFunc(subjects, subject.Same)
		if i < 0 {
			subjects = append(subjects, subject)
		} else if subjects[i].Path != subject.Path {
			return nil, fmt.Errorf("%s and %s have the same id; give each profile its own", subjects[i].Name, name)
		}
	}
	return subjects, nil
}

func (p *Plan) addHost(request Request, host registry.Host, subjects []*Subject) error {
	config, place, draft := host.Config(), p.watch(request.Place), &harness.Draft{}
	place.Scope = cmp.Or(place.Scope, config.Scopes[0])
	if place.Scope != harness.ScopeUser && SameFile(place.Project, place.Home) {
		return fmt.Errorf("the home folder is not a project; run this in a project's root, or give --scope user")
	}
	attachments := make([]harness.Attachment, len(subjects))
	for i, subject := range subjects {
		attachments[i] = subject.Attach(host, place, asset.Invocation{Bin: request.Bin, StateDir: request.StateDir})
		var err error
		switch {
		case request.Remove:
			err = p.remove(draft, host, place, subject, attachments[i])
		case request.Check && config.Installer.Outdated(place, attachments[i]):
		default:
			err = p.add(draft, host, place, request.Mode, attachments[i])
		}
		if err != nil {
			return err
		}
	}

	if !request.Remove {
		installs, err := config.Installer.Find(draft, place)
		if err != nil {
			return err
		}
		for _, install := range installs {
			if slices.ContainsFunc(attachments, func(a harness.Attachment) bool { return a.Owns(install.Invocation) }) {
				p.note(host, config.Check(draft, install)...)
			}
		}
	}
	changes := draft.Changes()
	for _, change := range changes {
		p.Files = append(p.Files, File{change, place})
	}
	if len(changes) > 0 && config.InstallNote != "" && !request.Remove {
		p.note(host, harness.Finding{Message: config.InstallNote})
	}
	if len(changes) > 0 && config.WindowsNote != "" && !request.Remove && place.PowerShell && place.Scope == harness.ScopeProject {
		p.note(host, harness.Finding{Message: config.WindowsNote})
	}
	if len(changes) > 0 && config.Note != "" {
		p.note(host, harness.Finding{Message: config.Note})
	}
	return nil
}

func (p *Plan) add(draft *harness.Draft, host registry.Host, place harness.Place, mode contract.IntegrationMode, attachment harness.Attachment) error {
	if needless := AlreadyRun(host, place, attachment.Profile); needless != nil && place.Scope != harness.ScopePlugin {
		p.note(host, needless...)
		return host.Config().Installer.Remove(draft, place, attachment)
	}
	findings := Negotiate(host, mode, attachment)
	if i := slices.IndexFunc(findings, func(f harness.Finding) bool { return f.Severity == harness.Broken }); i >= 0 {
		return fmt.Errorf("%s %s", findings[i].Message, findings[i].Fix)
	}
	p.note(host, findings...)
	p.note(host, MissingPrograms(host.ID, place, attachment)...)
	p.note(host, misplaced(place, attachment.Invocation)...)
	return host.Config().InstallerAt(place).Add(draft, place, attachment)
}

func (p *Plan) remove(draft *harness.Draft, host registry.Host, place harness.Place, subject *Subject, attachment harness.Attachment) error {
	before := draft.Changes()
	if err := host.Config().InstallerAt(place).Remove(draft, place, attachment); err != nil {
		return err
	}
	if slices.EqualFunc(before, draft.Changes(), func(a, b harness.Change) bool { return string(a.New) == string(b.New) }) {
		p.note(host, harness.Finding{
			Message: fmt.Sprintf("%s is not installed at %s scope.", subject.Name, place.Scope),
			Fix:     "`lifeloop doctor` lists what is.",
		})
	}
	return nil
}

func (p *Plan) note(host registry.Host, findings ...harness.Finding) {
	for _, finding := range findings {
		if note := (Note{host.ID, finding}); !slices.Contains(p.Notes, note) {
			p.Notes = append(p.Notes, note)
		}
	}
}
