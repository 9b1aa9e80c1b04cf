package handoff

import (
	"os"
	"path/filepath"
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

func TestStoredSampleOpensWhole(t *testing.T) {
	sample := read(t, "testdata/stored/handoff-v1.json")
	store := storeWith(t, sample)
	require.NoError(t, store.Update(unchanged))
	assert.JSONEq(t, sample, read(t, store.path()))
}

func TestDamagedStoreIsKept(t *testing.T) {
	for _, data := range []string{"", `{"version":1,"turns":[{"ses`, "{}", "null", `{"version":1,"turns":3}`, "\x00\x00"} {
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
	const data = `{"turns":{"another":"shape"},"version":2}`
	store := storeWith(t, data)
	require.ErrorIs(t, store.Update(unchanged), ErrNewer)
	_, err := store.Clear()
	require.ErrorIs(t, err, ErrNewer)
	assert.Equal(t, data, read(t, store.path()))
}

func TestClearLeavesNoText(t *testing.T) {
	store := storeWith(t, `{"version":1}`)
	require.NoError(t, os.WriteFile(store.path()+".tmp123", []byte("of a killed writer"), 0o600))
	for range 2 {
		_, err := store.Clear()
		require.NoError(t, err)
	}
	left, err := filepath.Glob(store.path() + "*")
	require.NoError(t, err)
	assert.Empty(t, left)
}
