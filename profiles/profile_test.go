package profiles_test

import (
	"errors"
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles"
)

const notes = `{
  "schema_version": "lifeloop.profile.v1",
  "id": "notes",
  "command": ["cat", "NOTES é.md"],
  "events": ["session.started"]
}
`

func ExampleParse() {
	profile, err := profiles.Parse([]byte(`{
		"schema_version": "lifeloop.profile.v1",
		"id": "notes",
		"protocol": "text", // stdout is the payload
		"command": ["cat", "NOTES.md"],
		"events": ["session.started", "context.compacted"],
	}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(profile.ID, profile.Timeout(), profile.Subscribes(contract.EventFrameOpening))
	// Output: notes 5s false
}

func TestProfilesAsPeopleSaveThem(t *testing.T) {
	want, err := profiles.Parse([]byte(notes))
	require.NoError(t, err)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(notes)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"BOM":              "\ufeff" + notes,
		"UTF-16":           utf16,
		"CRLF":             strings.ReplaceAll(notes, "\n", "\r\n"),
		"tabs and blanks":  "\n\n" + strings.ReplaceAll(notes, "  ", "\n\t"),
		"no final newline": strings.TrimSpace(notes),
		"comments":         "/* mine */" + notes + "// the end",
	} {
		got, err := profiles.Parse([]byte(text))
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
}

func TestParseNamesTheFault(t *testing.T) {
	for _, tc := range []struct {
		old, new, want string
		unreadable     bool
	}{
		{old: `"events"`, new: `"event"`, want: `line 5: unknown field "event"; did you mean "events"?`},
		{old: `"id"`, new: `"ID"`, want: `did you mean "id"?`},
		{old: `"id"`, new: `"id": "a", "id"`, want: `line 3: duplicate field "id"`},
		{old: "session.started", new: "session.start", want: "field `events[0]`; did you mean \"session.started\"?"},
		{old: `["cat", "NOTES é.md"]`, new: `"cat NOTES.md"`, want: "line 4: invalid field `command`: got string, want a list"},
		{old: `"notes"`, new: `"../notes"`, want: "field `id`"},
		{old: `"id"`, new: `"timeout_ms": -1, "id"`, want: "a whole number"},
		{old: `"id"`, new: `"may": ["stop"], "id"`, want: "field `may[0]`"},
		{old: `"id"`, new: `"requires": [{"capability": "context_presure", "level": "required"}], "id"`, want: `did you mean "context_pressure"?`},
		{old: "profile.v1", new: "profile.v2", want: "schema_version mismatch"},
		{old: `profile.v1"`, new: `profile.v2", "added": 1, "may": {}`, want: "schema_version mismatch"},
		{old: notes, new: "[]", want: "a profile is an object"},
		{old: `"notes",`, new: `"notes"`, want: "line 4", unreadable: true},
		{old: "é", new: "\xe9", want: "save it as UTF-8", unreadable: true},
		{old: "é", new: strings.Repeat("x", 64<<10), want: "64 KiB", unreadable: true},
	} {
		_, err := profiles.Parse([]byte(strings.Replace(notes, tc.old, tc.new, 1)))
		require.ErrorContains(t, err, tc.want)
		assert.Equal(t, tc.unreadable, errors.Is(err, contract.ErrUnreadable), tc.want)
	}
}

// Installed hooks hold the pin, so its value may never change.
func TestPinCoversCommandAndMay(t *testing.T) {
	profile := profiles.Profile{Command: []string{"cat", "NOTES.md"}}
	pin := profile.Pin()
	assert.Equal(t, "0dbe3bdc9cc8d9a060392f9254b12bf2", pin)
	profile.TimeoutMS, profile.Events = 1, []contract.Event{contract.EventFrameOpening}
	assert.Equal(t, pin, profile.Pin())
	profile.May = []contract.Action{contract.ActionBlock}
	assert.NotEqual(t, pin, profile.Pin())
	assert.NotEqual(t, pin, (&profiles.Profile{Command: []string{"cat NOTES.md"}}).Pin())
}

func TestBuiltinsLoadByID(t *testing.T) {
	require.NotEmpty(t, profiles.Builtins())
	for _, id := range profiles.Builtins() {
		profile, err := profiles.Load(t.TempDir(), id)
		require.NoError(t, err)
		assert.Equal(t, id, profile.ID)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(notes))
	f.Add([]byte(`{"requires": [{"capability": 1}], "hook_names": {"a": null}} // x`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if profile, err := profiles.Parse(data); err == nil {
			require.NotEmpty(t, profile.Command[0])
			require.False(t, strings.ContainsAny(profile.ID, `/\`))
		}
	})
}
