// Package doctor finds out whether each installed profile works, and what would
// mend it. It only reads.
package doctor

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/registry"
	"github.com/lifeloop-dev/lifeloop/cli/internal/preview"
	"github.com/lifeloop-dev/lifeloop/cli/internal/verify"
)

// Options say what to examine.
type Options struct {
	Hosts []registry.Host
	// Place gives the working folder, the home and the environment.
	Place    harness.Place
	StateDir string
	Now      time.Time
}

// A Report is everything that was found.
type Report struct {
	// OK is false if any finding is broken.
	OK        bool      `json:"ok"`
	Harnesses []Harness `json:"harnesses"`
	// Findings are those that belong to no harness.
	Findings []harness.Finding `json:"findings"`
}

// A Harness is one that has a profile installed, or settings that may hide one.
type Harness struct {
	ID       string            `json:"id"`
	Version  string            `json:"version,omitempty"`
	Installs []Install         `json:"installs"`
	Findings []harness.Finding `json:"findings"`
}

// An Install is one profile at one scope, with its four states.
type Install struct {
	ClientID string        `json:"client_id"`
	Profile  string        `json:"profile"`
	Scope    harness.Scope `json:"scope"`
	File     string        `json:"file"`
	// Plugin is the harness's id for the plugin that holds File, if one does.
	Plugin string `json:"plugin,omitempty"`

	// Configured is whether the entries, the profile and the programs are sound.
	Configured bool `json:"configured"`
	// Trusted is whether the harness, started here, would run the entries.
	Trusted bool `json:"trusted"`
	// SeenFiring is whether the harness has called the hook in a real session.
	SeenFiring bool `json:"seen_firing"`
	// Confirmed is whether a transcript holds the latest delivery whole.
	Confirmed bool `json:"confirmed"`

	LastFiredEpochS uint64 `json:"last_fired_epoch_s,omitempty"`
	// Verdict is empty where nothing was delivered lately.
	Verdict  verify.Verdict    `json:"verdict,omitempty"`
	Findings []harness.Finding `json:"findings"`

	label string
}

// An attached is an install under examination.
type attached struct {
	harness.Install
	host    registry.Host
	subject *preview.Subject
}

// Examine reports on each harness and profile that applies to the working folder.
func Examine(ctx context.Context, opts Options) *Report {
	report := &Report{Harnesses: []Harness{}, Findings: []harness.Finding{}}
	stores := map[string]*state{opts.StateDir: openState(opts.StateDir)}
	var versions []<-chan versionCheck
	for _, host := range opts.Hosts {
		place := opts.Place
		if shell := host.Config().Shell; shell != nil && harness.IsPowerShell(shell()) {
			place.PowerShell = true
		}
		found, findings := discover(host, place)
		if len(found)+len(findings) == 0 {
			continue
		}
		versions = append(versions, checkVersion(ctx, host))
		section := Harness{ID: host.ID, Installs: []Install{}, Findings: append([]harness.Finding{}, findings...)}
		section.Findings = append(section.Findings, checkShell(ctx, host.Config())...)
		for i, a := range found {
			dir := cmp.Or(a.Invocation.StateDir, opts.StateDir)
			if stores[dir] == nil {
				stores[dir] = openState(dir)
			}
			section.Installs = append(section.Installs, a.examine(found[:i], stores[dir], opts.Now))
		}
		report.Harnesses = append(report.Harnesses, section)
	}
	for _, dir := range slices.Sorted(maps.Keys(stores)) {
		report.Findings = append(report.Findings, checkLedger(stores[dir], opts.Place.WorkDir)...)
	}
	report.Findings = append(report.Findings, checkRetention()...)
	for i, pending := range versions {
		version, section := <-pending, &report.Harnesses[i]
		section.Version, section.Findings = version.number, append(section.Findings, version.findings...)
	}
	if len(report.Harnesses) == 0 {
		report.Findings = append(report.Findings, harness.Finding{
			Code: "not_installed", Severity: harness.Warning,
			Message: "No profile is installed here, in project or user settings or in a plugin.",
			Fix:     "Install one from the project root, for example:",
			Command: "lifeloop asset preview --host " + opts.Hosts[0].ID + " --profile notes.json " + scriptFlags(opts.Place),
		})
	}
	translate(opts.Place, report.Findings)
	report.OK = !anyBroken(report.all())
	return report
}

func (a attached) examine(earlier []attached, store *state, now time.Time) Install {
	config := a.checkConfig(earlier)
	trust := append(a.host.Config().Check(&harness.Draft{}, a.Install), a.checkSwitch()...)
	install := Install{
		ClientID: a.clientID(), Profile: a.Invocation.Profile, Scope: a.Place.Scope, File: a.File, Plugin: a.Place.PluginID,
		Configured: !anyBroken(config), Trusted: !anyBroken(trust),
		Findings: append(append([]harness.Finding{}, config...), trust...),
		label:    preview.Label(a.Place, a.File),
	}
	a.checkReceipts(&install, store, now)
	translate(a.Place, install.Findings)
	return install
}

// translate puts each fix in the shell of a place.
func translate(place harness.Place, findings []harness.Finding) {
	for i, finding := range findings {
		findings[i] = preview.ForShell(place, finding)
	}
}

func (r *Report) all() []harness.Finding {
	all := slices.Clone(r.Findings)
	for _, section := range r.Harnesses {
		all = append(all, section.Findings...)
		for _, install := range section.Installs {
			all = append(all, install.Findings...)
		}
	}
	return all
}

func anyBroken(findings []harness.Finding) bool {
	return slices.ContainsFunc(findings, func(f harness.Finding) bool { return f.Severity == harness.Broken })
}
