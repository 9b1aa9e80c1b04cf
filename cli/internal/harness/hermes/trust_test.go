package hermes

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/profiles/asset"
)

func TestCheck(t *testing.T) {
	const approved = `{"approvals": [{"event": "pre_llm_call", "command": "run --pin 1"}]}`
	for _, test := range []struct{ name, allowlist, config, profile, env, want string }{
		{name: "never approved", want: "hook_untrusted"},
		{name: "approved", allowlist: approved},
		{name: "approved, then edited", allowlist: strings.Replace(approved, "1", "2", 1), want: "hook_untrusted"},
		{name: "approved for another hook", allowlist: strings.Replace(approved, "pre_", "post_", 1), want: "hook_untrusted"},
		{name: "a broken allowlist", allowlist: "{", want: "settings_unreadable"},
		{name: "past a limit", config: strings.Repeat("\n", 20_001), want: "settings_not_read"},
		{name: "accepted by a setting", config: "hooks_auto_accept: true"},
		{name: "accepted by a variable", env: "HERMES_ACCEPT_HOOKS"},
		{name: "safe mode", allowlist: approved, env: "HERMES_SAFE_MODE", want: "hooks_disabled"},
		{name: "a lower limit", allowlist: approved, config: "hooks: {output_spill: {max_chars: 500}}", want: "limit_lowered"},
		{name: "that is off", allowlist: approved, config: "hooks: {output_spill: {max_chars: 500, enabled: false}}"},
		{name: "another profile", allowlist: approved, profile: "work\n", want: "other_profile_active"},
	} {
		t.Run(test.name, func(t *testing.T) {
			env := map[string]string{homeVariable: t.TempDir(), test.env: "1"}
			place := harness.Place{Scope: harness.ScopeUser, Getenv: func(name string) string { return env[name] }}
			draft := &harness.Draft{}
			for name, text := range map[string]string{"shell-hooks-allowlist.json": test.allowlist, "config.yaml": test.config, "active_profile": test.profile} {
				if text != "" {
					require.NoError(t, draft.Write(filepath.Join(env[homeVariable], name), []byte(text)))
				}
			}
			var codes []string
			entries := []asset.Entry{{Hook: "pre_llm_call", Command: "run --pin 1"}}
			for _, finding := range check(draft, harness.Install{Place: place, File: settingsFile(place), Entries: entries}) {
				codes = append(codes, finding.Code)
			}
			assert.Equal(t, test.want, strings.Join(codes, " "))
		})
	}
}
