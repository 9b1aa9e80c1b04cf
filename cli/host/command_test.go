package host_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/cli/host"
	"github.com/lifeloop-dev/lifeloop/cli/internal/command"
	"github.com/lifeloop-dev/lifeloop/cli/internal/evidence"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/registry"
	"github.com/lifeloop-dev/lifeloop/cli/internal/preview"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/fixtures"
	"github.com/lifeloop-dev/lifeloop/profiles"
	"github.com/lifeloop-dev/lifeloop/profiles/callback"
)

// With one of these as its first argument, the test binary is the command or a client.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) > 1 && slices.Contains([]string{"hook", "asset", "telemetry", "receipt"}, os.Args[1]):
		os.Exit(command.Main())
	case len(os.Args) > 1 && os.Args[1] == "client":
		if callback.Serve(os.Stdin, os.Stdout, talk) != nil {
			os.Exit(1)
		}
	default:
		m.Run()
	}
}

// talk says something of every kind, so that the answers show the events and their facts.
func talk(envelope *contract.DispatchEnvelope) (*contract.CallbackResponse, error) {
	facts, err := envelope.Request.Facts()
	if err != nil {
		return nil, err
	}
	event := envelope.Request.Event
	response := &contract.CallbackResponse{SchemaVersion: envelope.SchemaVersion, Status: contract.StatusDelivered, Notice: "at " + string(event)}
	response.Context = fmt.Sprintf("<é> %s %s%.40s%.40s %d", event, facts.Source, facts.Prompt, facts.Message, facts.BudgetBytes)
	switch event {
	case contract.EventToolCalling:
		err = response.SetDirective(contract.Directive{Action: contract.ActionDeny, Reason: "no " + string(facts.Tool.Kind)})
	case contract.EventFrameEnding:
		err = response.SetDirective(contract.Directive{Action: contract.ActionContinue, Reason: "go on"})
	}
	return response, err
}

// A site is a home with a project in it, and a profile for talk.
type site struct{ root, project, profile string }

func newSite(t *testing.T) site {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	for _, name := range []string{"HOME", "USERPROFILE", "LIFELOOP_STATE_DIR"} {
		t.Setenv(name, filepath.Join(root, "home"))
	}
	self, err := os.Executable()
	require.NoError(t, err)
	profile, err := json.Marshal(profiles.Profile{
		SchemaVersion: profiles.SchemaVersion, ID: "talk", Wire: contract.WireV04, Command: []string{self, "client"}, TimeoutMS: 60_000,
		May: []contract.Action{contract.ActionDeny, contract.ActionContinue},
		Events: []contract.Event{
			contract.EventSessionStarted, contract.EventFrameOpening, contract.EventFrameEnding,
			contract.EventContextCompacted, contract.EventContextPressureObserved, contract.EventToolCalling,
		},
	})
	require.NoError(t, err)
	s := site{root, filepath.Join(root, "project"), filepath.Join(root, "project", "talk.json")}
	require.NoError(t, os.MkdirAll(s.project, 0o700))
	require.NoError(t, os.WriteFile(s.profile, profile, 0o600))
	return s
}

func (s site) lifeloop(args ...string) *exec.Cmd {
	self, _ := os.Executable() // newSite has checked it
	cmd := exec.Command(self, args...)
	// The race detector would wait a second at each exit.
	cmd.Dir, cmd.Env = s.project, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	return cmd
}

// callsOf returns the corpus's latest session of a harness.
func callsOf(t *testing.T, id string) (calls []*evidence.Call) {
	if versions := evidence.Versions(id); len(versions) > 0 {
		record, err := evidence.Load(id, versions[len(versions)-1])
		require.NoError(t, err)
		return slices.Collect(record.Calls())
	}
	data, err := fs.ReadFile(fixtures.Corpus(), "constructed/"+id+".json")
	require.NoError(t, err)
	var session struct{ Steps []struct{ Inputs []string } }
	require.NoError(t, json.Unmarshal(data, &session))
	for _, step := range session.Steps {
		for _, name := range step.Inputs {
			input, err := fs.ReadFile(fixtures.Corpus(), "constructed/"+name)
			require.NoError(t, err)
			calls = append(calls, &evidence.Call{Hook: name, Dir: evidence.Root + "/project", Input: input})
		}
	}
	return calls
}

func TestSessionsMatchTheCommand(t *testing.T) {
	for _, id := range registry.IDs() {
		t.Run(id, func(t *testing.T) {
			site, states, said := newSite(t), host.States{}, 0
			harness := lookup(t, id)
			profile, err := profiles.Load("", site.profile)
			require.NoError(t, err)
			client := host.Client{Profile: profile, Call: func(_ context.Context, envelope *contract.DispatchEnvelope) (*contract.CallbackResponse, error) {
				return talk(envelope)
			}}
			var transcript string
			for _, recorded := range callsOf(t, id) {
				t.Run(recorded.Hook, func(t *testing.T) {
					cmd := site.lifeloop("hook", "--host", id, "--profile", site.profile)
					inherited := len(cmd.Env)
					require.NoError(t, recorded.Stage(cmd, site.root))
					t.Chdir(cmd.Dir)
					for _, variable := range cmd.Env[inherited:] {
						name, value, _ := strings.Cut(variable, "=")
						t.Setenv(name, value)
					}
					input, err := io.ReadAll(cmd.Stdin)
					require.NoError(t, err)
					cmd.Stdin = bytes.NewReader(input)
					want, err := cmd.Output()
					require.NoError(t, err)

					call, err := harness.Decode(bytes.NewReader(input))
					require.NoError(t, err)
					answer, err := call.Answer(t.Context(), client, states[call.SessionID])
					require.NoError(t, err)
					maps.Copy(states, answer.States)
					assert.Equal(t, string(want), string(answer.Output))
					for _, receipt := range answer.Receipts {
						assert.NoError(t, contract.Validate(&receipt))
					}
					said += len(want)
					if recorded.Transcript != nil && len(recorded.Transcript.Added) > 0 {
						transcript = call.Transcript
					}
				})
			}
			assert.Positive(t, said)
			if transcript != "" {
				site.comparePressure(t, harness, transcript)
			}
		})
	}
}

func (s site) comparePressure(t *testing.T, harness *host.Harness, transcript string) {
	t.Chdir(s.project)
	printed, commandErr := s.lifeloop("telemetry", "snapshot", "--host", harness.ID(), "--transcript", transcript).Output()
	got, err := harness.Pressure(transcript)
	if errors.Is(err, errors.ErrUnsupported) {
		require.Error(t, commandErr)
		return
	}
	require.NoError(t, errors.Join(err, commandErr))
	var want contract.PressureObservation
	require.NoError(t, contract.Decode(printed, &want))
	want.ObservedAtEpochS = got.ObservedAtEpochS
	assert.Equal(t, &want, got)
}

func TestPreviewMatchesTheCommand(t *testing.T) {
	for _, id := range registry.IDs() {
		t.Run(id, func(t *testing.T) {
			site := newSite(t)
			for _, remove := range []bool{false, true} {
				printed, err := site.lifeloop("asset", "preview", "--host", id, "--profile", "talk.json", "--bin", "bin/mine", fmt.Sprint("--remove=", remove)).Output()
				require.NoError(t, err)
				var want []preview.Asset
				require.NoError(t, json.Unmarshal(printed, &want))
				require.NotEmpty(t, want)

				plan, err := lookup(t, id).Preview(host.PreviewOptions{Project: site.project, Profiles: []string{"talk.json"}, Bin: "bin/mine", Remove: remove})
				require.NoError(t, err)
				require.Len(t, plan.Files, len(want))
				for i, file := range plan.Files {
					assert.True(t, strings.HasSuffix(filepath.ToSlash(file.Path), want[i].RelativePath), file.Path)
					assert.Equal(t, want[i].Mode, fmt.Sprintf("%04o", file.Mode))
					onDisk, _ := os.ReadFile(file.Path) // nil if there is none
					assert.Equal(t, onDisk, file.Old)
					if want[i].Contents == nil {
						assert.Nil(t, file.New)
						continue
					}
					assert.Equal(t, *want[i].Contents, string(file.New))
					require.NoError(t, os.MkdirAll(filepath.Dir(file.Path), 0o700))
					require.NoError(t, os.WriteFile(file.Path, file.New, file.Mode))
				}
			}
		})
	}
}
