package main

import (
	"io"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/tools/internal/scratch"
)

func TestDemoFitsTheScreenAndLeavesNothing(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out))
	assert.Equal(t, 4, strings.Count(out.String(), "│ "+notesText))
	assert.Equal(t, 4, strings.Count(out.String(), " delivered "), "each delivery shows its receipt")
	for line := range strings.SplitSeq(out.String(), "\n") {
		assert.LessOrEqual(t, utf8.RuneCountInString(line), width, line)
	}
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestDemoFailsOnAWrongDelivery(t *testing.T) {
	bin := t.TempDir()
	require.NoError(t, scratch.Build(t.Context(), bin, "ccd", "fixity"))
	for _, test := range []struct{ notes, want, err string }{
		{"", notesText, "a delivery is missing"},
		{notesText, "", "should be given nothing"},
	} {
		box, err := scratch.New(t.Context(), t.TempDir(), bin, os.Getenv("PATH"))
		require.NoError(t, err)
		require.NoError(t, box.Write("NOTES.md", test.notes))
		s := &stage{ctx: t.Context(), out: io.Discard, box: box}
		s.attach(notesProfile)
		s.open("codex")
		s.play(beat{step: "start", want: test.want})
		assert.ErrorContains(t, s.err, test.err)
	}
}
