package handoff

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func minute(n int) time.Time { return time.Date(2026, 3, 2, 9, n, 0, 0, time.UTC) }

func TestGoal(t *testing.T) {
	var h Handoff
	at := 0
	say := func(session, branch, prompt string) string {
		at += 2
		h.Apply(Opened(Turn{Session: session, Frame: prompt, At: minute(at), Prompt: prompt}, branch))
		return h.Goal.Text
	}
	assert.Equal(t, "importer", say("a", "main", "importer"))
	assert.Equal(t, "importer", say("a", "import", "a branch made on the way"))
	assert.Equal(t, "importer", say("b", "import", "continue"))
	assert.Equal(t, "exporter", say("c", "export", "exporter"), "a session on another branch is other work")
	require.NoError(t, h.SetGoal(minute(at+1), "set for the next session"))
	assert.Equal(t, "set for the next session", say("d", "next", "go"))
}

func TestAFrameIsOneTurn(t *testing.T) {
	var h Handoff
	turn := Turn{Session: "s", Frame: "1", Prompt: "ask", Reply: "answer", Outcome: "completed"}
	for range 2 {
		h.Apply(Opened(turn, ""))
		h.Apply(Closed(turn, ""))
	}
	h.Apply(Closed(Turn{Session: "s", Frame: "never opened, and silent"}, ""))
	assert.Equal(t, []Turn{turn}, h.Turns)
}

func TestANoteIsWholeOrRefused(t *testing.T) {
	var h Handoff
	require.ErrorContains(t, h.AddNote(minute(0), " \r\n"), "empty")
	require.ErrorContains(t, h.AddNote(minute(0), strings.Repeat("x", MaxNoteBytes+1)), "4001 bytes")
	require.NoError(t, h.AddNote(minute(0), "a\r\nb"))
	require.NoError(t, h.AddNote(minute(1), "a\nb\n"))
	assert.Equal(t, []Note{{minute(1), "a\nb"}}, h.Notes)
}

func TestASecretAcrossTheCutIsRedacted(t *testing.T) {
	for pad := 300; pad < 340; pad++ {
		text := strings.Repeat(".", pad) + "ghp_" + strings.Repeat("Z9", 18) + " " + strings.Repeat(".", 500)
		assert.NotContains(t, Excerpt(text, maxPromptBytes), "Z9")
	}
}

func TestTheStoreIsBounded(t *testing.T) {
	store := &Store{t.TempDir()}
	long := strings.Repeat("<", MaxNoteBytes-10) // six bytes each in JSON
	require.NoError(t, store.Update(func(h *Handoff) error {
		for i := range 100 {
			turn := Turn{Session: fmt.Sprint(i), Harness: long, Prompt: long, Reply: long, Outcome: long}
			h.Apply(Opened(turn, "main"))
			h.Apply(Closed(turn, "main"))
			require.NoError(t, h.AddNote(minute(i), fmt.Sprint(i, long)))
		}
		return nil
	}))
	info, err := os.Stat(store.path())
	require.NoError(t, err)
	assert.Less(t, info.Size(), int64(256<<10))
	h, err := store.Load()
	require.NoError(t, err)
	assert.Equal(t, "99", h.Turns[maxTurns-1].Session)
}
