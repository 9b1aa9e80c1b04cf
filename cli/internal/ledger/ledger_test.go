package ledger

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

func entryFor(sessionID string) Entry {
	return Entry{Origin: OriginHook, ProjectDir: "/project", Receipt: (&router.Router{ClientID: "c"}).NewReceipt(&contract.CallbackRequest{
		Event: contract.EventSessionStarted, EventID: "e", AdapterID: "claude",
		IntegrationMode: contract.ModeNativeHook, InvocationID: "i", HarnessSessionID: sessionID,
	})}
}

func appendOne(t *testing.T, store Store, entry Entry) Outcome {
	outcome, err := store.Append(t.Context(), []Entry{entry})
	assert.NoError(t, err)
	return outcome
}

// numbers returns each receipt's sequence: 0 for none, and -1 for a bad line.
func numbers(session Session) (sequence []int) {
	for entry, err := range session.Entries() {
		switch {
		case err != nil:
			sequence = append(sequence, -1)
		case entry.Receipt.Sequence == nil:
			sequence = append(sequence, 0)
		default:
			sequence = append(sequence, int(*entry.Receipt.Sequence))
		}
	}
	return sequence
}

func TestMarkupIsStoredAtItsOwnSize(t *testing.T) {
	lines, err := encode([]Entry{entryFor("<&>")})
	require.NoError(t, err)
	assert.Contains(t, string(lines), `"<&>"`)
}

func TestParallelAppendsAreGapless(t *testing.T) {
	store := Store{t.TempDir()}
	var writers sync.WaitGroup
	var want []int
	for i := range 32 {
		want = append(want, i+1)
		writers.Go(func() { appendOne(t, store, entryFor("s")) })
	}
	writers.Wait()
	assert.Equal(t, want, numbers(store.Session("claude", "s")))
}

func TestReceiptsWithNoSessionAreKeptByProjectAndDay(t *testing.T) {
	store, ours, theirs := Store{t.TempDir()}, t.TempDir(), t.TempDir()
	add := func(project string, at uint64) {
		entry := entryFor("")
		entry.ProjectDir, entry.Receipt.AtEpochS = project, at
		appendOne(t, store, entry)
	}
	add(ours, 1)
	add(theirs, 2)
	add(ours, 3)
	add(ours, 24*60*60)

	sessions, err := store.Around(ours).Sessions()
	require.NoError(t, err)
	var days [][]int
	for _, session := range sessions {
		days = append(days, numbers(session))
	}
	assert.ElementsMatch(t, [][]int{{0, 0}, {0}}, days)
}

func TestAppendAfterDamage(t *testing.T) {
	for name, tc := range map[string]struct {
		spoil  func(line string) string
		damage string
		want   []int
	}{
		"torn":         {func(l string) string { return l + l[:50] }, "after receipt 1 the ledger had a torn line of 50 bytes, now removed", []int{1, 2}},
		"long garbage": {func(l string) string { return l + strings.Repeat("x", 100_000) + "\n" }, "after receipt 1 the ledger had 1 unreadable line(s)", []int{1, -1, 2}},
		"only garbage": {func(string) string { return "{\n" }, "after receipt 0 the ledger had 1 unreadable line(s)", []int{-1, 1}},
		"no newline":   {strings.TrimSpace, "", []int{1, 2}},
		"CRLF, blanks": {func(l string) string { return strings.TrimSpace(l) + "\r\n\r\n" }, "", []int{1, 2}},
		"newer format": {func(l string) string { return strings.Replace(l, `"v":1`, `"v":2`, 1) }, "", []int{-1, 2}},
	} {
		t.Run(name, func(t *testing.T) {
			store := Store{t.TempDir()}
			session := store.Session("claude", "s")
			appendOne(t, store, entryFor("s"))
			line, err := os.ReadFile(session.path(sequencedFile))
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(session.path(sequencedFile), []byte(tc.spoil(string(line))), 0o600))
			assert.Equal(t, tc.damage, appendOne(t, store, entryFor("s")).Damage)
			assert.Equal(t, tc.want, numbers(session))
		})
	}
}

func TestAHeldLockLosesNoReceipt(t *testing.T) {
	store := Store{t.TempDir()}
	session := store.Session("claude", "s")
	unlock, err := lock(t.Context(), session.path("lock"))
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	_, err = store.Append(ctx, []Entry{entryFor("s")})
	require.NoError(t, err)
	unlock()
	appendOne(t, store, entryFor("s"))
	assert.Equal(t, []int{1, 0}, numbers(session))
}

func TestSequenceIsPerSessionElsePerRun(t *testing.T) {
	store := Store{t.TempDir()}
	run := entryFor("")
	run.Receipt.HarnessRunID = "x"
	for _, entry := range []Entry{entryFor("x"), run, run, entryFor("")} {
		appendOne(t, store, entry)
	}
	sessions, err := store.Around("/project").Sessions()
	require.NoError(t, err)
	var got [][]int
	for _, session := range sessions {
		got = append(got, numbers(session))
	}
	assert.ElementsMatch(t, [][]int{{1}, {1, 2}, {0}}, got)
}

func TestIdsNeverBecomePathsAndFilesAreOwnerOnly(t *testing.T) {
	parent := t.TempDir()
	entry := entryFor("../../../escaped")
	entry.Receipt.AdapterID, entry.ProjectDir = "../../escaped", "../../escaped"
	appendOne(t, Store{filepath.Join(parent, "state")}, entry)
	require.NoError(t, filepath.Walk(parent, func(path string, info fs.FileInfo, err error) error {
		if path != parent {
			assert.NotContains(t, path, "escaped")
			assert.Zero(t, info.Mode().Perm()&0o077, path)
		}
		return err
	}))
}

func TestStateShrinksAndGrowsPastAPage(t *testing.T) {
	session, last := Store{t.TempDir()}.Session("claude", "s"), ""
	for _, size := range []int{100, 10, 3 * pageBytes, 20, 0} {
		next := strings.Repeat("x", size)
		require.NoError(t, session.Update(t.Context(), "p", func(state []byte) ([]byte, error) {
			assert.Equal(t, last, string(state))
			return []byte(next), nil
		}))
		last = next
	}
}

func TestAKeyHasOneClaimAtATime(t *testing.T) {
	store := Store{t.TempDir()}
	claim, err := store.Claim(t.Context(), "key")
	require.NoError(t, err)
	assert.Nil(t, claim.Memo)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err = store.Claim(ctx, "key")
	assert.ErrorIs(t, err, context.DeadlineExceeded)

	memo := &router.Memo{Key: "key", Content: "content", Receipt: entryFor("s").Receipt}
	require.NoError(t, claim.Settle(memo))
	claim.Release()
	claim, err = store.Claim(t.Context(), "key")
	require.NoError(t, err)
	defer claim.Release()
	assert.Equal(t, memo, claim.Memo)
}

// FuzzTail checks that a window on a ledger's end says what the whole file does.
func FuzzTail(f *testing.F) {
	f.Add([]byte("{\"receipt\":{\"sequence\":7}}\nxx\n\n{\"rec"), 9)
	f.Fuzz(func(t *testing.T, data []byte, from int) {
		size := int64(len(data))
		whole, found := parseTail(data, size)
		require.True(t, found)
		require.Equal(t, size, whole.offset+int64(whole.torn))
		if part, found := parseTail(data[min(max(0, from), len(data)):], size); found {
			require.Equal(t, whole, part)
		}
	})
}

func TestPruneLeavesWhatIsNotTheStores(t *testing.T) {
	store := Store{Dir: t.TempDir()}
	appendOne(t, store, entryFor("s"))
	foreign := []string{"projects/thesis/draft.md", "sessions/2025/log", "keys/id", "keys/id.lock", "projects/notes.txt"}
	for _, name := range foreign {
		file, err := create(filepath.Join(store.Dir, name), os.O_WRONLY)
		require.NoError(t, err)
		require.NoError(t, file.Close())
	}
	pruned, err := store.Prune(time.Now().Add(time.Hour), false, func(int, int) {})
	require.NoError(t, err)
	assert.Equal(t, [2]int{1, 0}, [2]int{pruned.Sessions, pruned.Keys})
	for _, name := range foreign {
		assert.FileExists(t, filepath.Join(store.Dir, name))
	}
}

func TestPruneTakesOnlyIdleFoldersOfClientsThatOptedIn(t *testing.T) {
	store := Store{Dir: t.TempDir()}
	t.Setenv(clientkit.EnvStateDir, store.Dir)
	cutoff := time.Now().Add(-time.Hour)
	idle := func(client, project string) string {
		dir, err := clientkit.Dir(client, project)
		require.NoError(t, err)
		for _, name := range []string{"state", "lock"} {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("12"), 0o600))
		}
		for _, name := range []string{"state", "lock", "."} {
			require.NoError(t, os.Chtimes(filepath.Join(dir, name), time.Time{}, cutoff.Add(-time.Hour)))
		}
		return dir
	}
	forgotten, busy, written, lasting := idle("a", "/forgotten"), idle("a", "/busy"), idle("a", "/written"), idle("b", "/forgotten")
	dir, err := clientkit.ExpiringDir("a", "/written")
	require.NoError(t, err)
	require.Equal(t, written, dir)
	require.NoError(t, os.WriteFile(filepath.Join(written, "state"), nil, 0o600))
	unlock, err := clientkit.Lock(t.Context(), filepath.Join(busy, "lock"))
	require.NoError(t, err)
	defer unlock()

	_, err = store.Prune(cutoff, true, func(int, int) {})
	require.NoError(t, err)
	assert.DirExists(t, forgotten)
	pruned, err := store.Prune(cutoff, false, func(int, int) {})
	require.NoError(t, err)
	assert.Equal(t, Pruned{ClientFolders: 1, Bytes: 4}, pruned)
	assert.NoDirExists(t, forgotten)
	for _, dir := range []string{busy, written, lasting} {
		assert.FileExists(t, filepath.Join(dir, "state"))
	}
}

func TestStoredFolderNamesStay(t *testing.T) {
	assert.Equal(t, "claude-043a718774c572bd8a25adbeb1bfcd5c", Store{}.Session("claude", "s").Key)
	assert.Equal(t, "d44362d67d921091-043a718774c572bd8a25adbeb1bfcd5c", Store{}.Session("a-b", "s").Key)
}
