package codex

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles/asset"
)

// hooks is hooks.json, with the fields that Codex's digest covers, in the
// order that it takes them.
type hooks struct {
	Description string `json:"description"`
	Hooks       map[string][]struct {
		Matcher *string   `json:"matcher"`
		Hooks   []handler `json:"hooks"`
	} `json:"hooks"`
}

type handler struct {
	ContextLimit *uint64 `json:"additionalContextLimit,omitempty"`
	Async        bool    `json:"async"`
	Command      string  `json:"command"`
	Status       *string `json:"statusMessage,omitempty"`
	Timeout      *uint64 `json:"timeout"`
	Type         string  `json:"type"`
}

// Codex counts injected text in tokens of four bytes.
const defaultContextLimit = 2500

// contextLimit is the limit that holds at a hook, where 0 is none.
func (h handler) contextLimit(hook string) uint64 {
	if h.ContextLimit == nil || !slices.Contains([]string{"SessionStart", "UserPromptSubmit", "SubagentStart"}, hook) {
		return defaultContextLimit
	}
	return *h.ContextLimit
}

// readHooks refuses what makes Codex drop the whole file.
func readHooks(draft *harness.Draft, path string) (*hooks, error) {
	data, err := draft.Read(path)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(data, []byte("\ufeff")) {
		return nil, errors.New("it starts with a byte order mark, so save it as UTF-8 without one")
	}
	var keys map[string]json.RawMessage
	if err := json.Unmarshal(data, &keys); err != nil {
		return nil, err
	}
	for key := range keys {
		if key != "hooks" && key != "description" {
			return nil, fmt.Errorf(`the top-level key %q is neither "hooks" nor "description"`, key)
		}
	}
	var file hooks
	return &file, json.Unmarshal(data, &file)
}

// digest is Codex's trusted_hash: it covers the entry after defaults and limits.
func (h *hooks) digest(entry asset.Entry) string {
	group := h.Hooks[entry.Hook][entry.Group]
	own := group.Hooks[entry.Index]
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
