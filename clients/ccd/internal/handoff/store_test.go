package handoff

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func storeWith(t *testing.T, data string) *Store {
	t.Helper()
	store := &Store{t.TempDir()}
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

const emptyStore = `{"version":1}` + "\n{}\n"

// TestRender checks what the sample's appended entry adds.
func TestStoredSampleOpensWhole(t *testing.T) {
	lines := strings.SplitAfter(read(t, "testdata/stored/handoff-v1.jsonl"), "\n")
	store := storeWith(t, lines[0]+lines[1])
	require.NoError(t, store.Update(unchanged))
	assert.Equal(t, lines[0]+lines[1], read(t, store.path()))
}

func prompt(session, text string) Entry {
	return Opened(Turn{Session: session, Frame: text, Prompt: text}, "")
}

func TestAppendDeclines(t *testing.T) {
	for why, data := range map[string]string{
		"torn":    emptyStore + `{"sess`,
		"long":    emptyStore + strings.Repeat("\n", rewriteAtBytes),
		"pressed": `{"version":1,"pressed":["s"]}` + "\n{}\n",
		"newer":   `{"version":2}` + "\n{}\n",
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
		assert.Equal(t, []Turn{prompt("s", "first").Turn}, h.Turns)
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
	const data = `{"pressed":{"another":"shape"},"version":2}`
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
