// Package install finds out whether Sprint is attached to a harness.
package install

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/gateway"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles"
)

const doctorTimeout = 20 * time.Second

// howTo installs outside the work tree, where a new file would join the sprint's diff.
const howTo = `To install it, with your harness in place of claude:
  lifeloop-sprint profile > ~/sprint-profile.json
  lifeloop asset preview --host claude --scope user --profile ~/sprint-profile.json --script | sh`

// A diagnosis is the part of `lifeloop doctor --json` that is read here.
type diagnosis struct {
	Harnesses []struct {
		ID       string    `json:"id"`
		Installs []install `json:"installs"`
	} `json:"harnesses"`
}

type install struct {
	ClientID   string `json:"client_id"`
	Profile    string `json:"profile"`
	Scope      string `json:"scope"`
	Configured bool   `json:"configured"`
	Trusted    bool   `json:"trusted"`
}

// Advice says what keeps a harness that is started in dir from doing a sprint
// in the work tree at root, and how to mend it.
func Advice(ctx context.Context, dir, root string) []string {
	found, err := diagnose(ctx, dir)
	if err != nil {
		return []string{fmt.Sprintf("could not tell if the profile is installed: lifeloop doctor: %v. %s", err, howTo)}
	}
	var advice []string
	installed := false
	for _, harness := range found.Harnesses {
		for _, in := range harness.Installs {
			if in.ClientID != gateway.ClientID {
				continue
			}
			installed = true
			if text := in.advice(harness.ID, dir, root); text != "" {
				advice = append(advice, text)
			}
		}
	}
	if !installed {
		return []string{"the profile is not installed for this folder, so no agent will hear of the sprint. " + howTo}
	}
	return advice
}

func diagnose(ctx context.Context, dir string) (diagnosis, error) {
	ctx, cancel := context.WithTimeout(ctx, doctorTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "lifeloop", "doctor", "--json")
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	output, failure := cmd.Output() // it exits 1 for anything broken, with a whole report
	var found diagnosis
	if err := json.Unmarshal(output, &found); err != nil {
		return found, cmp.Or(failure, err)
	}
	return found, nil
}

func (in install) advice(host, dir, root string) string {
	for _, project := range []string{root, dir} {
		if profile, err := profiles.Load(project, in.Profile); err == nil && !current(profile) {
			return fmt.Sprintf("the profile on %s is an old one, which cannot deny an edit or send the agent back for each repair. "+
				"To replace it, run `lifeloop-sprint finalize --settlement inconclusive`, then this in %s, and start again:\n  %s > %s\n  %s | sh",
				host, project, "lifeloop-sprint profile", shellquote.Join(in.Profile),
				shellquote.Join("lifeloop", "asset", "preview", "--host", host, "--scope", in.Scope, "--profile", in.Profile, "--script"))
		}
	}
	if !in.Configured || !in.Trusted {
		return fmt.Sprintf("%s will not run the profile as it is installed; `lifeloop doctor --host %[1]s` says what to do.", host)
	}
	return ""
}

func current(p *profiles.Profile) bool {
	return p.MaxContinues > 0 && slices.Contains(p.May, contract.ActionContinue) && slices.Contains(p.May, contract.ActionDeny)
}
