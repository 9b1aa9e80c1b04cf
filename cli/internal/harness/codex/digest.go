package codex

import (
	"encoding/json"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles/asset"
)

// Codex counts injected text in tokens of four bytes.
const defaultContextLimit = 2500

// contextLimit is the limit that holds at a hook, where 0 is none.
func (h handler) contextLimit(hook string) uint64 {
	if h.ContextLimit == nil || !slices.Contains([]string{"SessionStart", "UserPromptSubmit", "SubagentStart", "PreToolUse", "PostToolUse"}, hook) {
		return defaultContextLimit
	}
	return *h.ContextLimit
}

// digest is Codex's trusted_hash: it covers the entry after defaults and limits.
func (h *hooks) digest(entry asset.Entry) string {
	group := h.Hooks[entry.Hook][entry.Group]
	own := group.Hooks[entry.Index]
	if runtime.GOOS == "windows" && entry.WindowsCommand != "" {
		own.Command = &entry.WindowsCommand // it covers only the command that this system runs
	}
	timeout, longest := uint64(600), uint64(1<<63)
	if entry.Hook == "SessionEnd" || entry.Hook == "Interrupt" {
		timeout, longest = 1, 3
	}
	if own.Timeout != nil {
		timeout = max(1, min(*own.Timeout, longest))
	}
	own.Timeout = &timeout
	if own.contextLimit(entry.Hook) == defaultContextLimit {
		own.ContextLimit = nil
	}
	if slices.Contains([]string{"UserPromptSubmit", "Stop", "Interrupt"}, entry.Hook) {
		group.Matcher = nil // these hooks match everything
	}
	return contract.Digest(compactJSON(digested{snakeCase(entry.Hook), [1]handler{own}, group.Matcher}))
}

type digested struct {
	Event   string     `json:"event_name"`
	Hooks   [1]handler `json:"hooks"`
	Matcher *string    `json:"matcher,omitempty"`
}

func compactJSON[T any](value T) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // strings and numbers always encode
	return strings.TrimSpace(out.String())
}

func snakeCase(name string) string {
	var out strings.Builder
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) {
			out.WriteByte('_')
		}
		out.WriteRune(unicode.ToLower(r))
	}
	return out.String()
}
