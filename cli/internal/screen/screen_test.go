package screen

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestErrorKeepsOnlyTheBreaksThatAreMeant(t *testing.T) {
	cause := &fs.PathError{Op: "open", Path: "a\nb\u009b\u202e\u2028", Err: fs.ErrNotExist}
	const want = `open a\nb\u009b\u202e\u2028: file does not exist`
	assert.Equal(t, want, Error(cause))
	joined := fmt.Errorf("in %s: %w", "c\nd", errors.Join(cause, Lines("Try:\n\tthis\x1b")))
	assert.Equal(t, `in c\nd: `+want+"\nTry:\n\tthis\\x1b", Error(joined))
	const suggestion = "unknown\n\nDid you mean this?\n\tdoctor\n"
	assert.Equal(t, suggestion, Error(Lines(suggestion)))
}

func TestJSONEscapesWhatATerminalObeys(t *testing.T) {
	const text = "é<\n\x7f\u009b\u202e\u2066😀\\\u0085"
	var out strings.Builder
	require.NoError(t, JSON(&out).Encode(text))
	assert.Equal(t, `"é<\n\u007f\u009b\u202e\u2066😀\\\u0085"`+"\n", out.String())
	var back string
	require.NoError(t, json.Unmarshal([]byte(out.String()), &back))
	assert.Equal(t, text, back)

	out.Reset()
	require.NoError(t, JSON(&out).Encode(json.RawMessage("\"\x9b\"")))
	assert.Equal(t, "\"\ufffd\"\n", out.String())
}

func TestProgressStaysOutOfTheWay(t *testing.T) {
	var out strings.Builder
	progress := StartProgress(&out, "reading")
	progress.Set(1, 2)
	progress.draw()
	assert.Empty(t, out.String(), "it is no terminal")

	progress.timer = time.NewTimer(time.Hour)
	progress.draw()
	progress.Aside(func() { out.WriteString("a row\n") })
	progress.Stop()
	progress.draw()
	assert.Regexp(t, `^\r\x1b\[Kreading: 1 of 2 sessions, \d+ s\r\x1b\[Ka row\n$`, out.String())
}
