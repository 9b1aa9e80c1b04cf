package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/kballard/go-shellquote"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/fixtures"
	"github.com/lifeloop-dev/lifeloop/tools/internal/replay"
	"github.com/lifeloop-dev/lifeloop/tools/internal/scratch"
)

const (
	width = 80
	// The profile is outside the project, so that CCD does not list it as work.
	profileFile = "../profile.json"
)

// A stage plays one scene. After its first error it does and prints nothing.
type stage struct {
	ctx context.Context
	out io.Writer
	box *scratch.Space
	err error

	host  string
	steps []replay.Step // still to come
}

// A beat is one recorded step, and what the model must be given in it.
type beat struct {
	step    string
	caption string
	// prompt and reply, if set, replace the recorded ones.
	prompt, reply string
	// want is a fragment of a payload. If it is empty there must be no payload,
	// unless the beat is quiet, which neither shows nor checks them.
	want  string
	quiet bool
}

func (s *stage) fail(err error) { s.err = cmp.Or(s.err, err) }

func (s *stage) attach(profile string) { s.fail(s.box.Write(profileFile, profile)) }

// open starts on a harness's recorded session.
func (s *stage) open(host string) {
	session, err := replay.Load(fixtures.Corpus(), host)
	if s.fail(err); s.err != nil {
		return
	}
	s.host, s.steps = host, session.Steps
	adapter, _ := contract.LookupAdapter(host)
	s.print("\n", adapter.Manifest.DisplayName+" "+session.Version)
}

func (s *stage) play(b beat) {
	s.print("  > ", b.prompt)
	s.print("  ", b.caption)
	given := ""
	for _, call := range s.advanceTo(b.step) {
		given += s.call(call, b)
	}
	if b.quiet {
		return
	}
	s.print("    │ ", given)
	if b.want == "" && given != "" {
		s.fail(fmt.Errorf("%s, step %s: the model should be given nothing, but got %q", s.host, b.step, given))
	} else if !strings.Contains(given, b.want) {
		s.fail(fmt.Errorf("%s, step %s: a delivery is missing: no payload holds %q", s.host, b.step, b.want))
	}
}

// advanceTo passes over the steps before the named one, and returns its calls.
func (s *stage) advanceTo(name string) []replay.Call {
	for s.err == nil && len(s.steps) > 0 {
		step := s.steps[0]
		if s.steps = s.steps[1:]; step.Name == name {
			return step.Calls
		}
		for _, call := range step.Calls {
			_, _, err := call.Stage(s.box) // it still adds to the transcript
			s.fail(err)
		}
	}
	s.fail(fmt.Errorf("the %s session has no step %q left", s.host, name))
	return nil
}

// call makes a hook call with the beat's texts, and reads the answer as Claude
// Code and Codex do.
func (s *stage) call(call replay.Call, b beat) (given string) {
	var fields map[string]json.RawMessage
	s.fail(json.Unmarshal(call.Input, &fields))
	for name, text := range map[string]string{"prompt": b.prompt, "last_assistant_message": b.reply} {
		if fields[name] != nil && text != "" {
			fields[name], _ = json.Marshal(text) // a string always encodes
		}
	}
	call.Input, _ = json.Marshal(fields) // so does what was decoded
	answer, err := call.Run(s.ctx, s.box, s.host, profileFile)
	s.fail(err)

	var native struct {
		HookSpecificOutput struct{ AdditionalContext string }
	}
	var wrapper struct{ Payloads []struct{ Body string } }
	if answer != "" && cmp.Or(json.Unmarshal([]byte(answer), &native), json.Unmarshal([]byte(native.HookSpecificOutput.AdditionalContext), &wrapper)) != nil {
		s.fail(fmt.Errorf("the hook's answer has no payloads: %s", answer))
	}
	for _, payload := range wrapper.Payloads {
		given += s.box.Neutral(payload.Body) + "\n"
	}
	return given
}

func (s *stage) run(program string, args ...string) string {
	stdout, err := s.box.Run(s.ctx, "", program, args...)
	s.fail(err)
	return s.box.Neutral(stdout)
}

// show prints a command and its output.
func (s *stage) show(program string, args ...string) {
	s.print("  $ ", program+" "+shellquote.Join(args...))
	s.print("  ", s.run(program, args...))
}

func (s *stage) heading(text string) {
	s.print("\n", text)
	s.print("", strings.Repeat("─", utf8.RuneCountInString(text)))
}

// print writes each line that is not blank after a prefix, and breaks it between
// words to fit.
func (s *stage) print(prefix, text string) {
	fits := regexp.MustCompile(fmt.Sprintf(`(?m)(.{0,%d}\S|\S+)(?: |$)`, width-utf8.RuneCountInString(prefix)-1))
	for _, line := range fits.FindAllStringSubmatch(text, -1) {
		if s.err == nil {
			fmt.Fprintln(s.out, prefix+line[1])
		}
	}
}
