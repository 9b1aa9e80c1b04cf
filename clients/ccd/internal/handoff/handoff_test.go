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

func TestAFrameIsOneTurn(t *testing.T) {
	var h Handoff
	turn := Turn{Session: "s", Frame: "1", Prompt: "ask", Reply: "answer", Outcome: "completed"}
	for range 2 {
		h.Apply(Opened(turn, "", ""))
		h.Apply(Closed(turn, "", ""))
	}
	h.Apply(Closed(Turn{Session: "s", Frame: "never opened, and silent"}, "", ""))
	turn.Task = 1
	assert.Equal(t, []Turn{turn}, h.Turns)
}

func TestANoteIsWholeOrRefused(t *testing.T) {
	var h Handoff
	require.ErrorContains(t, h.AddNote(minute(0), "", " \r\n"), "empty")
	require.ErrorContains(t, h.AddNote(minute(0), "", strings.Repeat("x", MaxNoteBytes+1)), "4001 bytes")
	require.NoError(t, h.AddNote(minute(0), "", "a\r\nb"))
	require.NoError(t, h.AddNote(minute(1), "", "a\nb\n"))
	assert.Equal(t, []Note{{At: minute(1), Text: "a\nb", Task: 1}}, h.Notes)
}

func TestASecretAcrossTheCutIsRedacted(t *testing.T) {
	for pad := 300; pad < 340; pad++ {
		text := strings.Repeat(".", pad) + "ghp_" + strings.Repeat("Z9", 18) + " " + strings.Repeat(".", 500)
		assert.NotContains(t, Excerpt(text, maxOpeningBytes), "Z9")
	}
}

func TestTheStoreIsBounded(t *testing.T) {
	store := &Store{dir: t.TempDir()}
	long := strings.Repeat(`"`, MaxNoteBytes-10) // two bytes each in JSON
	longest := strings.Repeat(long, 9)
	require.NoError(t, store.Update(func(h *Handoff) error {
		for i := range 20 {
			turn := Turn{Session: fmt.Sprint(i), Harness: long, Prompt: "write another part " + longest, Reply: longest, Outcome: long}
			h.Apply(Opened(turn, "main", ""))
			h.Apply(Closed(turn, "main", ""))
			h.AddSummary(minute(i), turn.Session, longest)
			require.NoError(t, h.AddNote(minute(i), "", fmt.Sprint(i, long)))
		}
		return nil
	}))
	info, err := os.Stat(store.path())
	require.NoError(t, err)
	assert.Less(t, info.Size(), int64(maxFileBytes/2))
	h, err := store.Load()
	require.NoError(t, err)
	assert.Equal(t, "19", h.Turns[len(h.Turns)-1].Session)
}
