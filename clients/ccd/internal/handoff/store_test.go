package handoff

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func storeWith(t *testing.T, data string) *Store {
	t.Helper()
	store := &Store{dir: t.TempDir()}
	require.NoError(t, os.WriteFile(store.path(), []byte(data), 0o600))
	return store
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func unchanged(*Handoff) error { return nil }

const emptyStore = `{"version":2,"bytes":3}` + "\n{}\n"

func TestStoredSampleOpensWhole(t *testing.T) {
	sample := read(t, "testdata/stored/handoff-v2.jsonl")
	store := storeWith(t, sample)
	require.NoError(t, store.Update(unchanged))
	assert.Equal(t, sample, read(t, store.path()))
}

// TestRender checks what the sample holds.
func TestFormat1Migrates(t *testing.T) {
	store := storeWith(t, read(t, "testdata/stored/handoff-v1.jsonl"))
	before, err := store.Load()
	require.NoError(t, err)
	assert.True(t, before.Tasks[0].Set, "no session began with the goal")
	assert.Equal(t, []Session{{
		Key: "5d41402abc4b2a76", FirstPrompt: "Write the parser", NoteRequest: NoteAsked, Current: true, StartedIn: "e2fc714c4727ee93",
		Task: 1, Engaged: true,
	}}, before.Sessions)

	require.NoError(t, store.Update(unchanged))
	assert.Contains(t, read(t, store.path()), `{"version":2,`)
	after, err := store.Load()
	require.NoError(t, err)
	assert.Equal(t, before, after)
}

func TestAGoalThatFormat1InferredCanBeReplaced(t *testing.T) {
	h, err := decode([]byte(strings.Replace(read(t, "testdata/stored/handoff-v1.jsonl"), "Ship the CSV importer", "Write the parser", 1)))
	require.NoError(t, err)
	assert.Equal(t, "Add a dark theme", say(h, "next", "Add a dark theme"))
}

func TestAGoalOfFormat1ThatIsATurnsPromptWasInferred(t *testing.T) {
	turns := []Turn{{At: minute(0), Prompt: "Write the parser"}, {At: minute(1), Prompt: importer}}
	old := handoffV1{Handoff{Turns: turns}, Note{At: minute(1), Text: importer}}
	assert.False(t, old.goalWasSet(), "though its session was dropped")
}

func TestAnOldHandoffExpires(t *testing.T) {
	store := storeWith(t, read(t, "testdata/stored/handoff-v2.jsonl"))
	old := time.Now().AddDate(0, 0, -31)
	require.NoError(t, os.Chtimes(store.path(), old, old))
	for days, gone := range map[string]bool{"": true, "30": true, "32": false, "0": false, "soon": false} {
		t.Setenv("LIFELOOP_RETENTION_DAYS", days)
		h, err := store.Load()
		require.NoError(t, err)
		assert.Equal(t, gone, h.Empty(), days)
	}
	t.Setenv("LIFELOOP_RETENTION_DAYS", "")
	done, err := store.Append(prompt("s", "hello"))
	require.NoError(t, err)
	assert.False(t, done, "a turn would bring it back")

	store.KeepExpired = true
	require.NoError(t, store.Update(func(h *Handoff) error {
		assert.False(t, h.Empty(), "a note from a shell would overwrite it")
		return nil
	}))
}

func prompt(session, text string) Entry {
	return Opened(Turn{Session: session, Frame: text, Prompt: text}, "", "")
}

func TestAppendDeclines(t *testing.T) {
	for why, data := range map[string]string{
		"torn":    emptyStore + `{"sess`,
		"long":    emptyStore + strings.Repeat("\n", rewriteAtBytes),
		"pressed": `{"version":2,"pressed":["s"]}` + "\n{}\n",
		"newer":   `{"version":3}` + "\n{}\n",
		"older":   `{"version":1}` + "\n{}\n",
		"empty":   "",
	} {
		store := storeWith(t, data)
		done, err := store.Append(prompt("s", "hello"))
		require.NoError(t, err)
		assert.False(t, done, why)
		assert.Equal(t, data, read(t, store.path()), why)
	}
}

func TestAnAppendCutAnywhereLosesOnlyItself(t *testing.T) {
	store := storeWith(t, emptyStore)
	var sizes []int
	for _, text := range []string{"first", "second"} {
		done, err := store.Append(prompt("s", text))
		require.NoError(t, err)
		require.True(t, done)
		sizes = append(sizes, len(read(t, store.path())))
	}
	data := read(t, store.path())
	for size := sizes[0]; size < sizes[1]; size++ {
		h, err := decode([]byte(data[:size]))
		require.NoError(t, err)
		require.Len(t, h.Turns, 1)
		assert.Equal(t, "first", h.Turns[0].Prompt)
	}
}

func TestDamagedStoreIsKept(t *testing.T) {
	for _, data := range []string{"", `{"version":1}`, emptyStore[:15], "{}\n{}\n", emptyStore + "torn\n", emptyStore + strings.Repeat(" ", maxFileBytes), "\x00\x00"} {
		store := storeWith(t, data)
		require.ErrorIs(t, store.Update(unchanged), ErrDamaged)
		assert.Equal(t, data, read(t, store.path()))

		keptAs, err := store.Clear()
		require.NoError(t, err)
		assert.Equal(t, data, read(t, keptAs))
		assert.NoError(t, store.Update(unchanged))
	}
}

func TestNewerStoreIsRefused(t *testing.T) {
	const data = `{"pressed":{"another":"shape"},"version":3}`
	store := storeWith(t, data)
	require.ErrorIs(t, store.Update(unchanged), ErrNewer)
	_, err := store.Clear()
	require.ErrorIs(t, err, ErrNewer)
	assert.Equal(t, data, read(t, store.path()))
}

func TestClearLeavesNoText(t *testing.T) {
	store := storeWith(t, emptyStore)
	require.NoError(t, os.WriteFile(store.path()+".tmp123", []byte("of a killed writer"), 0o600))
	for range 2 {
		_, err := store.Clear()
		require.NoError(t, err)
	}
	left, err := filepath.Glob(store.path() + "*")
	require.NoError(t, err)
	assert.Empty(t, left)
}
