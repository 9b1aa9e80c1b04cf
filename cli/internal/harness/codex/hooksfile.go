package codex

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
)

// hooks is hooks.json, as Codex reads it.
type hooks struct {
	Description string `json:"description"`
	Hooks       events `json:"hooks"`
}

type events map[string][]group

type group struct {
	Matcher *string   `json:"matcher"`
	Hooks   []handler `json:"hooks"`
}

// handler has the fields that Codex's digest covers, in the order that it takes them.
type handler struct {
	ContextLimit *uint64 `json:"additionalContextLimit,omitempty"`
	Async        bool    `json:"async"`
	Command      *string `json:"command"`
	Status       *string `json:"statusMessage,omitempty"`
	Timeout      *uint64 `json:"timeout"`
	Type         string  `json:"type"`
}

var errRepeatedKey = errors.New("a key is given twice")

// readHooks refuses what makes Codex drop the whole file.
func readHooks(draft *harness.Draft, path string) (*hooks, error) {
	data, err := draft.Read(path)
	switch {
	case err != nil:
		return nil, err
	case bytes.HasPrefix(data, []byte("\ufeff")):
		return nil, errors.New("it starts with a byte order mark, so save it as UTF-8 without one")
	case !utf8.Valid(data):
		return nil, errors.New("it is not in UTF-8, so save it in that encoding")
	}
	var keys map[string]json.RawMessage
	if err := harness.UnmarshalFile(data, &keys); err != nil {
		return nil, err
	}
	for key := range keys {
		if key != "hooks" && key != "description" {
			return nil, fmt.Errorf(`the top-level key %q is neither "hooks" nor "description"`, key)
		}
	}
	var file hooks
	return &file, decodeKnown(data, &file, "hooks", "description")
}

func (e *events) UnmarshalJSON(data []byte) error {
	return decodeKnown(data, (*map[string][]group)(e),
		"SessionStart", "SessionEnd", "UserPromptSubmit", "Stop", "Interrupt", "SubagentStart", "SubagentStop",
		"PreCompact", "PostCompact", "PreToolUse", "PostToolUse", "PermissionRequest")
}

func (g *group) UnmarshalJSON(data []byte) error {
	type plain group
	return decodeKnown(data, (*plain)(g), "matcher", "hooks")
}

func (h *handler) UnmarshalJSON(data []byte) error {
	type plain handler
	err := decodeKnown(data, (*plain)(h), "additionalContextLimit", "async", "command", "statusMessage", "timeout", "type")
	switch {
	case err != nil:
		return err
	case !slices.Contains([]string{"command", "mcp_tool", "prompt", "agent"}, h.Type):
		return fmt.Errorf(`a hook's "type" is %q, which Codex does not know`, h.Type)
	case h.Type == "command" && h.Command == nil:
		return errors.New(`a hook has no "command"`)
	}
	return nil
}

// decodeKnown decodes an object as Codex does: a known key is spelled exactly
// and comes once, and any other is passed over.
func decodeKnown[T any](object []byte, into *T, known ...string) error {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
		return fmt.Errorf("it has %.20q where an object belongs", object)
	}
	fields := map[string]json.RawMessage{}
	for decoder.More() {
		token, keyErr := decoder.Token()
		var value json.RawMessage
		if err := errors.Join(keyErr, decoder.Decode(&value)); err != nil {
			return err
		}
		switch key, _ := token.(string); {
		case fields[key] != nil:
			return fmt.Errorf("%w: %q; merge the two", errRepeatedKey, key)
		case slices.Contains(known, key):
			fields[key] = value
		}
	}
	return json.Unmarshal([]byte(compactJSON(fields)), into)
}

// An installer refuses a file with a repeated key. Codex drops such a file, and
// no edit could tell which of the two is meant.
type installer struct{ harness.Settings }

// Add implements [harness.Installer].
func (i installer) Add(draft *harness.Draft, place harness.Place, attachment harness.Attachment) error {
	path := i.File(place)
	if _, err := readHooks(draft, path); errors.Is(err, errRepeatedKey) {
		return fmt.Errorf("%s: Codex drops this file, since %w", path, err)
	}
	return i.Settings.Add(draft, place, attachment)
}
