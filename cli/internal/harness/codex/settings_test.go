package codex

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
)

// files holds the text of each of a machine's settings files.
type files struct {
	system, user, project, managed, requirements string
	untrusted                                    bool
}

func (f files) write(t *testing.T) (system string, place harness.Place) {
	system, home, project := t.TempDir(), t.TempDir(), realPath(t.TempDir())
	if !f.untrusted {
		f.user += fmt.Sprintf("\n[projects.%q]\ntrust_level = \"trusted\"\n", project)
	}
	write(t, filepath.Join(system, "config.toml"), f.system)
	write(t, filepath.Join(system, "managed_config.toml"), f.managed)
	write(t, filepath.Join(system, "requirements.toml"), f.requirements)
	write(t, filepath.Join(home, ".codex", "config.toml"), f.user)
	write(t, filepath.Join(project, ".codex", "config.toml"), f.project)
	return system, harness.Place{Home: home, Project: project, WorkDir: project, Getenv: func(string) string { return "" }}
}

func TestCompactionPoint(t *testing.T) {
	const limit = "model_auto_compact_token_limit = "
	for _, test := range []struct {
		files
		want uint64
	}{
		{files{}, 244_800},
		{files{user: "\ufeff" + limit + "100_000\r\n"}, 100_000},
		{files{user: "# " + limit + "100_000"}, 244_800},
		{files{user: limit + "900_000"}, 244_800},
		{files{user: "model_post_turn_compact_threshold_percent = 50"}, 129_200},
		{files{user: "features.async_compaction = true"}, 176_800},
		{files{user: "features.async_compaction = {enabled = true, model_async_compact_threshold_percent = 50}"}, 136_000},
		{files{user: "features.async_compaction = true", project: "features.async_compaction.enabled = false"}, 244_800},
		{files{system: limit + "1"}, 1},
		{files{system: limit + "1", user: limit + "2"}, 2},
		{files{user: limit + "2", project: limit + "3"}, 3},
		{files{user: limit + "2", project: limit + "3", untrusted: true}, 2},
		{files{project: limit + "3", managed: limit + "4"}, 4},
	} {
		system, place := test.write(t)
		point, unread := compactionPoint(system, userDir(place), place.WorkDir, 258_400)
		assert.Equal(t, test.want, point, "%+v", test.files)
		assert.Empty(t, unread)
	}
}

func TestSwitches(t *testing.T) {
	const on, off = "features.hooks = true", "features.hooks = false"
	const oldOn, oldOff, managedOnly = "features.codex_hooks = true", "features.codex_hooks = false", "allow_managed_hooks_only = true"
	for _, test := range []struct {
		files
		// fix is a part of the finding's, or empty where Codex runs the hooks.
		fix string
	}{
		{files{}, ""},
		{files{user: oldOff}, "`codex_hooks = false`"},
		{files{user: oldOff + "\n" + on}, ""},
		{files{user: oldOn + "\n" + off}, "`hooks = false`"},
		{files{user: oldOff, project: on}, ""},
		{files{user: on, project: oldOff}, ""},
		{files{project: off, untrusted: true}, ""},
		{files{system: off}, "config.toml"},
		{files{system: off, user: on}, ""},
		{files{user: on, managed: off}, "managed_config.toml"},
		{files{user: on, requirements: oldOff}, "requirements.toml"},
		{files{user: off, requirements: on}, ""},
		{files{requirements: managedOnly}, "allow_managed_hooks_only"},
		{files{user: managedOnly, managed: managedOnly}, ""},
	} {
		system, place := test.write(t)
		draft := &harness.Draft{}
		user, err := readSettings(draft, filepath.Join(userDir(place), "config.toml"))
		require.NoError(t, err)
		findings := checkSwitches(draft, system, place, user)
		if test.fix == "" {
			assert.Empty(t, findings, "%+v", test.files)
		} else if assert.Len(t, findings, 1, "%+v", test.files) {
			assert.Contains(t, findings[0].Fix, test.fix)
		}
	}
}

func TestReadHooks(t *testing.T) {
	holding := func(handler string) string { return `{"hooks":{"Stop":[{"hooks":[{` + handler + `}]}]}}` }
	const whole = `"type":"command","command":"true"`
	// Each file has a part of its error, or nothing where Codex takes it.
	for file, want := range map[string]string{
		holding(whole):                                 "",
		holding(whole + `,"x":1,"x":2`):                "",
		holding(whole + `,"Timeout":"x"`):              "",
		`{"hooks":{"Later":[],"Later":1}}`:             "",
		`{"hooks":{},"hooks":{}}`:                      `twice: "hooks"`,
		`{"hooks":{"Stop":[],"Stop":[]}}`:              `twice: "Stop"`,
		`{"hooks":{"Stop":[{"hooks":[],"hooks":[]}]}}`: `twice: "hooks"`,
		holding(whole + `,"command":"false"`):          `twice: "command"`,
		holding(`"type":"script","command":"true"`):    `"script"`,
		holding(`"command":"true"`):                    `"type"`,
		holding(`"type":"command"`):                    `no "command"`,
		"{\"description\":\"\xe9\"}":                   "UTF-8",
	} {
		_, err := readHooks(&harness.Draft{}, write(t, filepath.Join(t.TempDir(), "hooks.json"), file))
		if want == "" {
			require.NoError(t, err, file)
		} else {
			require.ErrorContains(t, err, want, file)
		}
	}
}

func TestAConfigThatCodexHasGrownIsRead(t *testing.T) {
	var text strings.Builder
	for i := range 5_000 {
		fmt.Fprintf(&text, "[projects.\"/src/a.b/%d\"]\ntrust_level = \"trusted\"\n\n", i)
		fmt.Fprintf(&text, "[hooks.state.\"/src/a.b/%d/.codex/hooks.json:stop:0:0\"]\ntrusted_hash = \"sha256:%064[1]d\"\nenabled = true\n\n", i)
	}
	for i := range 1_500 {
		fmt.Fprintf(&text, "[[skills.config]]\npath = '/skills/%d/SKILL.md'\nenabled = false\n", i)
		fmt.Fprintf(&text, "[mcp_servers.a.tools.t%d]\napproval_mode = 'approve'\n", i)
	}
	var s settings
	require.NoError(t, decodeTOML([]byte(text.String()), &s))
	assert.Equal(t, [2]int{5_000, 5_000}, [2]int{len(s.Projects), len(s.Hooks.State)})
}

func TestSettingsPastALimitAreNamed(t *testing.T) {
	system, place := files{project: "model_auto_compact_token_limit = 3\nx = " + strings.Repeat("[", 101)}.write(t)
	_, unread := compactionPoint(system, userDir(place), place.WorkDir, 258_400)
	assert.Regexp(t, `config\.toml.*100 levels`, unread)
	user, err := readSettings(&harness.Draft{}, filepath.Join(userDir(place), "config.toml"))
	require.NoError(t, err)
	assert.Equal(t, "settings_not_read", checkSwitches(&harness.Draft{}, system, place, user)[0].Code)
}
