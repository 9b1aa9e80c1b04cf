package ledger

import (
	"fmt"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func watchFromNow(t *testing.T, scope Scope) *Watch {
	watch, err := scope.Watch(func([]Session) []Session { return nil })
	require.NoError(t, err)
	t.Cleanup(watch.Close)
	assert.Empty(t, poll(t, watch, 3))
	return watch
}

func poll(t *testing.T, watch *Watch, times int) (ids []string) {
	for range times {
		for entry, err := range watch.Poll() {
			require.NoError(t, err)
			ids = append(ids, entry.Receipt.ReceiptID)
		}
	}
	return ids
}

// record appends a receipt for each session id, and returns the receipts' ids.
func record(t *testing.T, store Store, sessionIDs ...string) (ids []string) {
	for _, sessionID := range sessionIDs {
		entry := entryFor(sessionID)
		appendOne(t, store, entry)
		ids = append(ids, entry.Receipt.ReceiptID)
	}
	return ids
}

func TestAWatchOutlivesDeletion(t *testing.T) {
	store := Store{t.TempDir()}
	for _, scope := range []Scope{store.All(), store.Named("s"), store.Around("/project")} {
		record(t, store, "s", "s")
		watch := watchFromNow(t, scope)
		for _, deleted := range []string{store.Dir, store.Session("claude", "s").Dir()} {
			// The new ledger is as long as the old one, then longer, then shorter.
			for _, after := range [][]string{{"s", "s"}, {"s", "s"}, {"s", "s", "s", "s"}, {"s"}, nil, {"s"}} {
				require.NoError(t, os.RemoveAll(deleted))
				assert.Equal(t, record(t, store, after...), poll(t, watch, 2))
			}
			if runtime.GOOS != "windows" {
				want := record(t, store, "s")
				require.NoError(t, os.RemoveAll(deleted))
				assert.Equal(t, append(want, record(t, store, "s")...), poll(t, watch, 2))
			}
		}
	}
}

func TestAWatchReachesEveryIdleSession(t *testing.T) {
	store := Store{t.TempDir()}
	var sessions []string
	for i := range sweptSessions + 2*activeSessions {
		sessions = append(sessions, fmt.Sprint(i))
	}
	record(t, store, sessions...)
	watch := watchFromNow(t, store.All())
	assert.ElementsMatch(t, record(t, store, sessions...), poll(t, watch, 3))
	require.NoError(t, os.RemoveAll(store.Dir))
	assert.ElementsMatch(t, record(t, store, sessions...), poll(t, watch, 3))
}

func TestAWatchThatStartsAtATornLineSeesWhatReplacesIt(t *testing.T) {
	store := Store{t.TempDir()}
	record(t, store, "s", "s")
	session := store.Session("claude", "s")
	require.NoError(t, os.Truncate(session.path(sequencedFile), session.stat().Size()-20))
	watch := watchFromNow(t, store.All())
	assert.Equal(t, record(t, store, "s"), poll(t, watch, 1))
}

func TestASessionDatedAheadDoesNotHideANewerOne(t *testing.T) {
	tomorrow := time.Now().Add(24 * time.Hour)
	store := Store{t.TempDir()}
	write := func(id string, receipt, file time.Time) Session {
		entry := entryFor(id)
		entry.Receipt.AtEpochS = uint64(receipt.Unix())
		appendOne(t, store, entry)
		session := store.Session("claude", id)
		require.NoError(t, os.Chtimes(session.path(sequencedFile), file, file))
		return session
	}
	hourAgo := time.Now().Add(-time.Hour)
	want := []Session{
		write("wrong clock", tomorrow, tomorrow),
		write("old", hourAgo, hourAgo),
		write("wrong file server", hourAgo.Add(time.Minute), tomorrow),
		write("good", time.Now(), time.Now()),
	}
	sessions, err := store.Sessions()
	require.NoError(t, err)
	assert.Equal(t, want, sessions)

	pruned, err := store.Prune(time.Now().Add(-2*time.Hour), false, func(int, int) {})
	require.NoError(t, err)
	assert.Zero(t, pruned)
}
