//go:build powershell

package winshell_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/registry"
	"github.com/lifeloop-dev/lifeloop/cli/internal/probe"
	"github.com/lifeloop-dev/lifeloop/cli/internal/winshell"
)

var posix = flag.Bool("posix", false, "install the POSIX entries, to see the tests fail")

const (
	awkward = "it's ‘a’ ‚b‛ $HOME `n; [x] 100% #> é日😀"
	notes   = "Grüße, 日本語 😀"
	profile = `{"schema_version": "lifeloop.profile.v1", "id": "notes", "file": "{profile_dir}/NOTES.md"}`
	start   = `{"hook_event_name": "SessionStart", "session_id": "é日", "source": "startup"}`
	// Gemini CLI takes text only with a prompt.
	prompt = `{"hook_event_name": "BeforeAgent", "session_id": "é日", "prompt": "Hello.", "timestamp": "2026-01-01T00:00:01.000Z"}`
	// Gemini CLI adds this to each line.
	geminiTail = "; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }"
)

// A site is a project with a profile, and a lifeloop on PATH, in folders with awkward names.
type site struct {
	*testing.T
	dir, bin string
	env      []string
}

func newSite(t *testing.T) *site {
	t.Parallel()
	root := t.TempDir()
	s := &site{T: t, dir: filepath.Join(root, awkward), bin: filepath.Join(root, awkward+" bin", "lifeloop")}
	s.env = []string{
		"HOME=" + root, "PATH=" + filepath.Dir(s.bin) + ":/usr/bin:/bin", "LANG=C.UTF-8", "NO_COLOR=1",
		"POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off",
	}
	write(t, filepath.Join(s.dir, awkward, "notes.json"), profile)
	write(t, filepath.Join(s.dir, awkward, "NOTES.md"), notes)
	require.NoError(t, os.Mkdir(filepath.Dir(s.bin), 0o700))
	require.NoError(t, os.Symlink(lifeloop(t), s.bin))
	return s
}

func lifeloop(t *testing.T) string {
	require.NotEmpty(t, os.Getenv("LIFELOOP_LIVE_BIN"), "run these tests with scripts/powershell.sh")
	return filepath.Join(os.Getenv("LIFELOOP_LIVE_BIN"), "lifeloop")
}

func write(t *testing.T, path, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o700))
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

type result struct {
	stdout, stderr string
	code           int
}

func (s *site) run(input, program string, args ...string) result {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(s.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = s.dir, s.env, strings.NewReader(input), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		require.NoError(s, err)
	}
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func (s *site) pwsh(input, line string) result {
	return s.run(input, "pwsh", "-NoProfile", "-NonInteractive", "-Command", line)
}

func (s *site) preview(flags ...string) result {
	return s.run("", lifeloop(s.T), append([]string{"asset", "preview", "--profile", awkward + "/notes.json"}, flags...)...)
}

func entryShell() string {
	if *posix {
		return "posix"
	}
	return "powershell"
}

// startLine returns what a harness on Windows would run at a session's start.
func (s *site) startLine(flags ...string) string {
	var files []struct{ Contents string }
	out := s.preview(append(flags, "--shell", entryShell())...)
	require.NoError(s, json.Unmarshal([]byte(out.stdout), &files), out.stderr)
	for _, file := range files {
		var settings struct {
			Hooks struct {
				SessionStart []struct {
					Hooks []struct{ Command, CommandWindows, PowerShell string }
				}
			}
		}
		if json.Unmarshal([]byte(file.Contents), &settings) == nil && len(settings.Hooks.SessionStart) > 0 {
			entry := settings.Hooks.SessionStart[0].Hooks[0]
			if second := entry.CommandWindows + entry.PowerShell; second != "" {
				return second
			}
			return entry.Command
		}
	}
	require.FailNow(s, "no file has an entry for SessionStart", out.stdout)
	return ""
}

func (s *site) delivers(got result) {
	s.Helper()
	var answer struct {
		AdditionalContext  string
		HookSpecificOutput struct{ AdditionalContext string }
	}
	require.NoError(s, json.Unmarshal([]byte(got.stdout), &answer), got)
	assert.Contains(s, answer.AdditionalContext+answer.HookSpecificOutput.AdditionalContext, notes)
	assert.Zero(s, got.code)
}

func (s *site) notices(got result) {
	s.Helper()
	var answer struct{ SystemMessage string }
	require.NoError(s, json.Unmarshal([]byte(got.stdout), &answer), got)
	assert.Contains(s, answer.SystemMessage, "not installed")
	assert.Equal(s, result{stdout: got.stdout}, got)
}

func TestPowerShellRunsEachEntry(t *testing.T) {
	timed := strings.Replace(start, "{", `{"timestamp": "2026-01-01T00:00:01.000Z", `, 1)
	for host, input := range map[string]string{
		"claude": start, "codex": start, "gemini": prompt,
		"copilot": strings.Replace(timed, "startup", "new", 1),
		"qwen":    strings.Replace(timed, "{", `{"permission_mode": "yolo", "transcript_path": "none.jsonl", `, 1),
	} {
		t.Run(host, func(t *testing.T) {
			s := newSite(t)
			if host == "copilot" {
				s.env = append(s.env, "COPILOT_CLI=1")
			}
			s.delivers(s.pwsh(input, s.startLine("--host", host, "--bin", s.bin)+geminiTail))
			assert.Contains(t, s.run("", s.bin, "receipt", "list", "--session", "é日").stdout, "delivered")
		})
	}
}

func TestPowerShellGuards(t *testing.T) {
	s := newSite(t)
	shared, quiet := s.startLine("--host", "gemini"), s.startLine("--host", "copilot", "--bin", s.bin)
	s.delivers(s.run(prompt, "bash", "-c", shared))

	require.NoError(t, os.Remove(s.bin))
	s.notices(s.pwsh(start, shared+geminiTail))
	s.notices(s.run(start, "sh", "-c", shared))
	assert.Equal(t, result{}, s.pwsh(start, quiet))

	write(t, s.bin, "#!/bin/sh\nexit 2\n")
	assert.Equal(t, result{code: 1}, s.pwsh(start, shared+geminiTail))
	assert.Equal(t, result{code: 1}, s.run(start, "bash", "-c", shared))
	lenient := winshell.Line{Invocation: plain()}
	assert.Equal(t, result{}, s.pwsh(start, lenient.PowerShell()+geminiTail))
}

func TestPowerShellRunsAPlugin(t *testing.T) {
	s := newSite(t)
	line := s.startLine("--scope", "plugin", "--host", "claude")
	assert.Equal(t, result{}, s.pwsh(start, line), "another harness reads the file")

	moved := s.dir + " moved"
	require.NoError(t, os.Rename(s.dir, moved))
	s.dir, s.env = t.TempDir(), append(s.env, "CLAUDE_PLUGIN_ROOT="+moved)
	s.delivers(s.pwsh(start, line))
	s.delivers(s.run(strings.Replace(start, "é日", "other", 1), "sh", "-c", line))

	require.NoError(t, os.Remove(s.bin))
	s.notices(s.pwsh(start, line))
	assert.Equal(t, result{}, s.pwsh(strings.Replace(start, "startup", "resume", 1), line))
}

func TestPowerShellScript(t *testing.T) {
	s := newSite(t)
	settings, old := filepath.Join(s.dir, ".gemini", "settings.json"), "{\r\n  \"theme\": \""+notes+"\"\r\n}\r\n"
	write(t, settings, old)
	flags := []string{"--host", "gemini", "--host", "copilot", "--shell", "powershell"}
	command := "lifeloop asset preview --profile " + winshell.Quote(awkward+"/notes.json") + " " + strings.Join(flags, " ")

	script := s.preview(append(flags, "--script")...).stdout
	assert.Regexp(t, `^[ -~]+\n$`, script)
	assert.NotRegexp(t, `\b[A-Z][a-z]+-[A-Z][a-z]+`, script, "a cmdlet's module may not load")
	file := filepath.Join(t.TempDir(), "install.ps1")
	write(t, file, script)
	write(t, settings, old+" ")
	stale := s.run("", "pwsh", "-NoProfile", "-File", file)
	assert.Equal(t, 1, stale.code)
	assert.Contains(t, stale.stderr, "changed after the")
	assert.NoDirExists(t, filepath.Join(s.dir, ".github"))
	write(t, settings, old)

	var want []struct {
		Path     string `json:"relative_path"`
		Contents string
	}
	require.NoError(t, json.Unmarshal([]byte(s.preview(flags...).stdout), &want))
	require.Len(t, want, 2)
	got := s.pwsh("", "try { "+command+" --host none --script | iex } catch { 'still open' }; "+command+" --script | iex; $ErrorActionPreference")
	assert.Equal(t, "still open\nContinue\n", got.stdout, got.stderr)
	for _, file := range want {
		assert.Equal(t, file.Contents, read(t, filepath.Join(s.dir, file.Path)))
	}
	info, err := os.Stat(settings)
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o700), info.Mode())

	assert.Zero(t, s.pwsh("", command+" --remove --script | Out-String | iex").code)
	assert.Equal(t, old, read(t, settings))
	assert.NoDirExists(t, filepath.Join(s.dir, ".github"))
}

func TestPowerShellRunsDoctorsFix(t *testing.T) {
	s := newSite(t)
	require.Zero(t, s.run(s.preview("--host", "codex", "--script").stdout, "sh").code)
	s.dir = filepath.Join(s.dir, awkward)
	examine := func() result { return s.run("", s.bin, "doctor", "--host", "codex", "--shell", "powershell", "--json") }
	var report struct {
		Harnesses []struct {
			Installs []struct {
				Findings []struct{ Code, Command string }
			}
		}
	}
	require.NoError(t, json.Unmarshal([]byte(examine().stdout), &report))
	finding := report.Harnesses[0].Installs[0].Findings[0]
	require.Equal(t, "wrong_shell", finding.Code)
	fixed := s.pwsh("", finding.Command+"; $PWD.Path")
	assert.Equal(t, s.dir+"\n", fixed.stdout, fixed.stderr)
	assert.Contains(t, examine().stdout, `"configured": true`)
}

// openCodex returns a sandbox of real Codex with a profile in its project.
func openCodex(t *testing.T) (*probe.Sandbox, *site) {
	host, _ := registry.Lookup("codex")
	box, err := probe.Open(t.Context(), host.ID, host.Recipe(), probe.Site{Lifeloop: lifeloop(t), Path: os.Getenv("PATH")})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, box.Close()) })
	box.Setenv("POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
	write(t, filepath.Join(box.Project, awkward, "notes.json"), strings.Replace(profile, "{", `{"timeout_ms": 30000, `, 1))
	write(t, filepath.Join(box.Project, awkward, "NOTES.md"), notes)
	return box, &site{T: t, dir: box.Project, env: box.Env}
}

func (s *site) install(shell string) {
	script := s.preview("--host", "codex", "--shell", shell, "--script").stdout
	if shell == "posix" {
		require.Zero(s, s.run(script, "sh").code)
	} else {
		require.Zero(s, s.pwsh("", script).code)
	}
}

// modelGets takes a turn, and checks that the model was sent each text.
func modelGets(t *testing.T, box *probe.Sandbox, texts ...string) {
	out, err := box.Turn(t.Context(), probe.Turn{Prompt: "Hello."})
	require.NoError(t, err)
	requests := box.Model.Requests()
	require.NotEmpty(t, requests, out.Stderr)
	for _, text := range texts {
		assert.True(t, requests[len(requests)-1].Contains(text), "the model did not get %q\n%s", text, out.Stderr)
	}
}

func TestPowerShellFormKeepsCodexTrust(t *testing.T) {
	t.Parallel()
	box, s := openCodex(t)
	s.install("posix")
	require.NoError(t, box.Trust(t.Context()))
	s.install("powershell")
	require.Contains(t, read(t, filepath.Join(box.Project, ".codex", "hooks.json")), `"commandWindows"`)
	modelGets(t, box, notes)
}

func TestCodexInPowerShell(t *testing.T) {
	box, s := openCodex(t)
	s.install(entryShell())
	// Codex for Linux reads only "command", so give it the line that it takes on Windows.
	path := filepath.Join(box.Project, ".codex", "hooks.json")
	if !*posix {
		write(t, path, strings.NewReplacer(`"command":`, `"commandWindows":`, `"commandWindows":`, `"command":`).Replace(read(t, path)))
	}
	require.NoError(t, box.Trust(t.Context()))
	modelGets(t, box, "<shell>powershell", notes)
	assert.Contains(t, s.run("", lifeloop(t), "doctor", "--host", "codex", "--json").stdout, `"configured": true`)
}
