//go:build stress && linux

package stress_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// large is the size of a file that no parser may hold as a tree.
const large = 6 * megabyte

// fill repeats a text to about that many bytes, with a new number for each #.
func fill(size int, text string) string {
	const digits = 5
	return times(size/(len(text)+digits*strings.Count(text, "#")), text)
}

// times is like fill, for a count.
func times(count int, text string) string {
	if !strings.Contains(text, "#") {
		return strings.Repeat(text, count)
	}
	var out strings.Builder
	for i := range count {
		out.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(i)))
	}
	return out.String()
}

func nested(depth int) string { return times(depth, "[") + times(depth, "]") }

// A costlyFile is wide, deep or long. Those just within a limit cost the most.
type costlyFile struct {
	hosts, name string
	text        func() string
	// refusal is in the error, for a file that is past a limit.
	refusal string
}

var costlyFiles = []costlyFile{
	{"claude gemini", "zeros", func() string { return `{"x":[` + fill(large, "0,") + `0]}` }, ""},
	{"claude codex", "one text", func() string { return `{"description":"` + fill(large, "ab ") + `"}` }, ""},
	{"claude qwen", "keys", func() string { return `{` + fill(large, `"#":0,`) + `"x":0}` }, ""},
	{"claude", "variables", func() string { return `{"env":{` + fill(large, `"#":0,`) + `"x":0}}` }, ""},
	{"claude", "lines", func() string { return `{"x":[` + fill(large, "0,\n") + "0]\n}" }, ""},
	{"claude", "quotes", func() string { return `{"x":"` + fill(large, `'\"`) + `"}` }, ""},
	{"claude", "one matcher", func() string {
		return `{"hooks":{"Stop":[{"matcher":"` + fill(500<<10, "a") + `","hooks":[` + times(3_000, `{"command":"a"},`) + `{}]}]}}`
	}, ""},
	{"claude", "copies", func() string {
		return `{"hooks":{"Stop":[{"hooks":[` + times(3_000, `{"command":"lifeloop hook --host claude --profile quiet.json"},`) + `{}]}]}}`
	}, "100 entries"},
	{"gemini", "comments", func() string { return `{"x":[` + fill(large, "{},/**/") + `0]}` }, ""},
	{"gemini", "most keys", func() string { return `{` + times(49_000, `"#":0,`) + `"x":0}` }, ""},
	{"claude", "most depth", func() string { return `{"x":` + nested(9_999) + `,"hooks":{"x":` + nested(990) + `}}` }, ""},
	{"claude copilot", "most hooks", func() string { return `{"hooks":{` + times(4_800, `"hook number #":[],`) + `"x":[]}}` }, ""},
	{"claude codex", "most entries", func() string {
		return `{"hooks":{"Stop":[{"hooks":[` + times(1_900, `{"type":"command","command":"a#"},`) + `{"type":"prompt"}]}]}}`
	}, ""},
	{"claude", "zeros for hooks", func() string { return `{"hooks":{"Stop":[` + fill(large, "0,") + `0]}}` }, "10000 keys and values"},
	{"claude", "depth", func() string { return `{"x":` + nested(large/2) + `}` }, "10000 levels"},

	{"openclaw", "zeros", func() string { return `{x:[` + fill(large, "0,") + `0]}` }, "192 KiB"},
	{"openclaw", "most keys", func() string { return `{` + fill(190<<10, `a#:0,`) + `}` }, ""},
	{"openclaw", "plain JSON", func() string {
		return `{"models":[` + times(9_000, `{"id":"a/#","input":["text"],"cost":{"input":1}},`) + `{}]}`
	}, ""},
	{"openclaw", "plain text", func() string { return `{"a":"` + fill(large, "ab ") + `"}` }, ""},
	{"openclaw", "plain plugins", func() string { return `{"plugins":{"entries":{` + times(49_000, `"#":0,`) + `"x":0}}}` }, "10000 keys and values"},
	{"openclaw", "most text", func() string { return `{a:'` + fill(190<<10, "a") + `'}` }, ""},
	{"openclaw", "open comments", func() string { return `{` + fill(190<<10, `/* "" `) }, "not JSON"},
	{"openclaw", "open texts", func() string { return `{'` + fill(190<<10, `\'""`) }, "not JSON"},

	{"hermes", "zeros", func() string { return "x: [" + fill(large, "0,") + "0]\n" }, "512 KiB"},
	{"hermes", "items", func() string { return "x: [" + fill(250<<10, "0,") + "0]\n" }, "3000 items"},
	{"hermes", "lines", func() string { return fill(250<<10, "\n") }, "20000 lines"},
	{"hermes", "depth", func() string { return "x: " + nested(2_900) + "\n" }, "100 levels"},
	{"hermes", "one key", func() string { return "x: {" + times(990, "a,") + "}\n" }, "already defined"},
	{"hermes", "aliases of a text", func() string { return "a: &a " + fill(200<<10, "a") + "\nb: [" + times(900, "*a,") + "]\n" }, "aliases"},
	{"hermes", "aliases of aliases", func() string {
		text := "a0: &a0 [x]\n"
		for i := range 30 {
			text += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
		}
		return text
	}, "aliases"},
	{"hermes", "marks in a text", func() string { return "x: |\n" + times(4_000, "  - a, [b]\n") }, ""},
	{"hermes", "most comments", func() string {
		return strings.ReplaceAll(times(900, "key#: 0\n"+times(8, "; "+fill(60, "a")+"\n")), ";", "#")
	}, ""},
	{"hermes", "a catalog", func() string { return "providers:\n- models:\n" + times(19_000, "    vendor/m#: {}\n") }, ""},
	{"hermes", "most items", func() string {
		keys := times(980, "  key#: "+fill(68, "a")+"\n\n")
		return times(3, "a#:\n"+keys)
	}, ""},

	{"kimi", "zeros", func() string { return "x = [" + fill(large, "0,") + "0]\n" }, "1 MiB"},
	{"kimi", "keys", func() string { return fill(900<<10, "k#=0\n") }, "over the limit"},
	{"kimi", "most keys", func() string { return times(6_800, "k#=0\n") + "x = " + nested(100) }, ""},
	{"kimi", "depth", func() string { return "x = " + nested(9_900) + "\n" }, "100 levels"},
	{"kimi", "depth behind texts", func() string { return "x = " + times(4_000, `["]",`) }, "100 levels"},
	{"kimi", "marks in a text", func() string { return "x = '" + fill(500<<10, "=,.[{") + "'\n" }, ""},
	{"kimi", "a catalog", func() string { return fill(1000<<10, "[models.m#]\na=["+times(28, "0,")+"]\n") }, ""},
	{"kimi", "most text", func() string { return "x = '" + fill(1000<<10, "a") + "'\n" }, ""},
}

var userSettings = map[string]string{
	"claude": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json",
	"qwen": ".qwen/settings.json", "copilot": ".copilot/hooks/lifeloop.json", "openclaw": ".openclaw/openclaw.json",
	"hermes": ".hermes/config.yaml", "kimi": ".kimi-code/config.toml",
}

func (p project) writeAtHome(name, text string) {
	path := p.Path("home/" + name)
	require.NoError(p, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(p, os.WriteFile(path, []byte(text), 0o600))
}

func (p project) preview(host string, flags ...string) *exec.Cmd {
	return p.command(append([]string{"lifeloop", "asset", "preview", "--host", host, "--profile", "quiet.json"}, flags...)...)
}

// apply runs the script that a preview prints.
func (p project) apply(preview *exec.Cmd) {
	script, err := preview.Output()
	require.NoError(p, err)
	sh := p.command("sh")
	sh.Stdin = bytes.NewReader(script)
	require.NoError(p, sh.Run())
}

func TestSettingsCostLittleOrAreRefused(t *testing.T) {
	for _, file := range costlyFiles {
		hosts := strings.Fields(file.hosts)
		if testing.Short() {
			hosts = hosts[:1]
		}
		for _, host := range hosts {
			t.Run(host+"/"+file.name, func(t *testing.T) {
				p, text := newProject(t), file.text()
				p.textClient("quiet", "true")
				p.writeAtHome(userSettings[host], text)
				checked := p.capped(len(text), p.preview(host, "--scope=user", "--check"))
				if file.refusal != "" {
					assert.NotZero(t, checked.Exit)
					assert.Contains(t, checked.Stderr, file.refusal)
					p.capped(len(text), p.command("lifeloop", "doctor", "--host", host))
					return
				}
				require.Contains(t, checked.Stdout, "would change", checked.Stderr)
				for _, flags := range []string{"", "--diff", "--script", "--script --shell=powershell"} {
					out := p.capped(len(text), p.preview(host, strings.Fields("--scope=user "+flags)...))
					assert.Zero(t, out.Exit, out.Stderr)
				}
				p.apply(p.preview(host, "--scope=user", "--script"))
				assert.Contains(t, p.capped(len(text), p.command("lifeloop", "doctor", "--host", host)).Stdout, "quiet")
				p.apply(p.preview(host, "--scope=user", "--remove", "--script"))
				restored, err := os.ReadFile(p.Path("home/" + userSettings[host]))
				require.NoError(t, err)
				assert.True(t, string(restored) == text, "the file is as it was")
			})
		}
	}
}

// These are files that a hook call or doctor reads beside the one with the hooks.
func TestOtherSettingsCostLittle(t *testing.T) {
	const (
		reply = `{"type":"assistant","uuid":"a","parentUuid":null,"message":{"model":"claude-sonnet-4-5-20250929","usage":{"input_tokens":150000}}}` + "\n"
		count = `{"type":"event_msg","payload":{"type":"token_count","info":{"last_token_usage":{"total_tokens":9},"model_context_window":99}}}` + "\n"
		// trusted is what Codex adds for a project with one hook.
		trusted = "[projects.'/src/p#']\ntrust_level = 'trusted'\n\n[hooks.state.'/src/p#/.codex/hooks.json:stop:0:0']\ntrusted_hash = 'sha256:#'\n\n"
		turn    = `{"hook_event_name":"UserPromptSubmit","session_id":"s","prompt":"p","transcript_path":"LOG"}`
	)
	zeros, keys := "["+fill(large, "0,")+"0]", "{"+fill(large, `"#":{},`)+`"x":{}}`
	for _, tc := range []struct{ host, name, text, input, log string }{
		{"claude", ".claude.json", `{"hasCompletedOnboarding":true,"autoCompactEnabled":true,"projects":` + keys + `}`, turn, reply},
		{"claude", ".claude.json", `{"autoCompactWindowsCache":` + keys + `}`, turn, reply},
		{"claude", "../project/.claude/settings.local.json", `{"modelSettings":` + keys + `}`, turn, reply},
		{"codex", ".codex/config.toml", "model_auto_compact_token_limit = " + zeros, turn, count},
		{"codex", ".codex/config.toml", "model_auto_compact_token_limit = 9\n" + times(7_000, trusted), turn, count},
		{"codex", ".codex/config.toml", "model_auto_compact_token_limit = 9\n" + times(14_000, "[mcp_servers.s#]\nargs = ["+times(28, "'a',")+"]\n"), turn, count},
		{"hermes", ".hermes/config.yaml", "hooks: {pre_llm_call: [{command: lifeloop hook --host hermes --profile quiet.json}]}\nx: " + zeros, `{"hook_event_name":"post_api_request","session_id":"s","extra":{"usage":{"prompt_tokens":9}}}`, ""},
		{"hermes", ".hermes/shell-hooks-allowlist.json", `{"approvals":` + zeros + `}`, "", ""},
		{"gemini", ".gemini/trustedFolders.json", keys, "", ""},
		{"copilot", ".copilot/config.json", `{"trustedFolders":` + zeros + `}`, "", ""},
		{"pi", ".pi/agent/trust.json", keys, "", ""},
	} {
		t.Run(tc.host+"/"+filepath.Base(tc.name), func(t *testing.T) {
			p := newProject(t)
			p.write("quiet.json", []byte(`{"schema_version":"lifeloop.profile.v1","id":"quiet","protocol":"text","command":["true"],
				"events":["frame.opening","context.pressure_observed"]}`))
			p.apply(p.preview(tc.host, "--script"))
			p.writeAtHome(tc.name, tc.text)
			findings := p.capped(len(tc.text), p.command("lifeloop", "doctor", "--host", tc.host)).Stdout
			assert.Contains(t, findings, tc.host)
			if tc.input == "" {
				return
			}
			log := "." + tc.host + "/sessions/2026/01/01/log.jsonl"
			p.writeAtHome(log, tc.log)
			hook := p.command("lifeloop", "hook", "--host", tc.host, "--profile", "quiet.json")
			hook.Stdin = strings.NewReader(strings.Replace(tc.input, "LOG", p.Path("home/"+log), 1))
			called := p.capped(len(tc.text), hook)
			assert.Zero(t, called.Exit, called.Stderr)
			assert.Greater(t, called.PeakBytes, 2*int64(len(tc.text)), "the hook has read the file")
			if tc.host != "claude" {
				receipts, err := p.command("lifeloop", "receipt", "list", "--json").Output()
				require.NoError(t, err)
				pastLimit := len(tc.text) > large
				assert.Equal(t, pastLimit, strings.Contains(findings, "smaller."), findings)
				assert.Equal(t, pastLimit, strings.Contains(string(receipts), "default compaction settings"), "%s", receipts)
			}
		})
	}
}

func TestProfilesHooksFilesAndManifestsCostLittle(t *testing.T) {
	const (
		profile  = `{"schema_version":"lifeloop.profile.v1","id":"p",`
		hooks    = `{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"true"}]}]},`
		manifest = ".claude-plugin/plugin.json"
	)
	for _, tc := range []struct{ name, text, refusal string }{
		{"p.json", times(65_000, "["), "5000 brackets"},
		{"p.json", profile + `"command":[` + times(32_000, "0,") + `0]}`, "5000 brackets and commas"},
		{"hooks/mine.json", hooks + `"x":[` + fill(1000<<10, "0,") + `0]}`, ""},
		{"hooks/mine.json", strings.Replace(hooks, "true", fill(1000<<10, "f([a, b]);"), 1) + `"x":0}`, ""},
		{"hooks/mine.json", hooks + fill(1000<<10, `"#":0,`) + `"x":0}`, "5000 commas"},
		{"hooks/mine.json", hooks + `"x":` + nested(19_000) + `}`, "1200 lists and objects"},
		{"hooks/mine.json", hooks + times(4_900, `"#":0,`) + `"x":` + nested(1_190) + `}`, ""},
		{"hooks/mine.json", `{"hooks":{"Stop":[{"matcher":"` + fill(500<<10, "a") + `","hooks":[` + times(1_000, `{"type":"prompt"},`) + `{}]}]}}`, "matchers"},
		{manifest, `{"name":"p","keywords":[` + fill(large, `"",`) + `""]}`, "100000 keys and values"},
		{manifest, `{"name":"p","keywords":[` + times(99_000, `"",`) + `""]}`, ""},
	} {
		t.Run(filepath.Base(tc.name), func(t *testing.T) {
			p := newProject(t)
			p.write("p.json", []byte(profile+`"protocol":"claude","hooks":"hooks/mine.json"}`))
			p.write("hooks/mine.json", []byte(hooks+`"x":0}`))
			p.write(tc.name, []byte(tc.text))
			scope := "project"
			if tc.name == manifest {
				scope = "plugin"
			}
			out := p.capped(len(tc.text), p.command("lifeloop", "asset", "preview", "--scope", scope, "--host", "claude", "--profile", "p.json"))
			assert.Equal(t, tc.refusal == "", out.Exit == 0, out.Stderr)
			assert.Contains(t, out.Stderr, tc.refusal)
		})
	}
}
