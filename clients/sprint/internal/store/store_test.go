package store

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
)

// sample returns a copy of the stored sample of format 1.
func sample(t *testing.T) *Store {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/stored/v1")))
	return Open(dir)
}

func edit(t *testing.T, s *Store, name string, change func(string) string) {
	t.Helper()
	data, err := s.disk.read(name, 0)
	require.NoError(t, err)
	require.NoError(t, s.disk.replace(name, []byte(change(string(data)))))
}

func message(text string) machine.Op {
	return machine.Op{Kind: machine.InboxAdd, Actor: machine.Actor{Role: machine.Root, Name: "root"}, Text: text}
}

func TestABaselinesNotesReplaceThoseOfAFailedFreeze(t *testing.T) {
	const note = "objects/info/ignored"
	disk, from := folder(t.TempDir()), t.TempDir()
	for _, rules := range []string{"old", "new"} {
		require.NoError(t, folder(from).writeAt(note, 0, []byte(rules), false))
		require.NoError(t, disk.adopt(from, sprintDir(1)))
	}
	kept, err := disk.read(sprintDir(1)+"/"+note, 0)
	require.NoError(t, err)
	assert.Equal(t, "new", string(kept))
}

func TestStoredSampleOpensWhole(t *testing.T) {
	s := sample(t)
	state, err := s.State()
	require.NoError(t, err)
	assert.Equal(t, 2, state.Sprint)
	assert.Equal(t, machine.Reopened, state.Revalidation.Outcome)

	// Nothing in a file is dropped on reading it.
	file := func(name string) string {
		data, err := s.disk.read(name, 0)
		require.NoError(t, err)
		return string(data)
	}
	var lines strings.Builder
	for record, err := range s.Records() {
		require.NoError(t, err)
		lines.Write(record.Line())
	}
	assert.Equal(t, file(logFile(1))+file(logFile(2)), lines.String())
	progress, err := s.Progress()
	require.NoError(t, err)
	assert.Equal(t, state.Project.Intents, progress.Done)
	assert.JSONEq(t, file(progressFile), string(encodeLine(progress)))

	replayed, err := s.replay(snapshot{Format: firstFormat})
	require.NoError(t, err)
	assert.JSONEq(t, file(snapshotFile), string(encodeLine(replayed)))
}

func TestNewerFormatIsRefused(t *testing.T) {
	for _, name := range []string{snapshotFile, logFile(2)} {
		s := sample(t)
		if name != snapshotFile {
			require.NoError(t, os.Remove(filepath.Join(s.dir, snapshotFile)))
		}
		edit(t, s, name, func(text string) string { return strings.ReplaceAll(text, `"format":1`, `"format":3`) })
		_, _, err := s.Commit(t.Context(), message("hello"), "")
		assert.ErrorContains(t, err, "upgrade lifeloop-sprint", name)
	}
}

func TestRecovery(t *testing.T) {
	for name, damage := range map[string]struct {
		file   string
		change func(string) string
	}{
		"torn tail":        {logFile(2), func(text string) string { return text + `{"format":1,"spr` }},
		"spoiled snapshot": {snapshotFile, func(text string) string { return text[:len(text)/2] }},
	} {
		s := sample(t)
		edit(t, s, damage.file, damage.change)
		state, changed, err := s.Commit(t.Context(), message("hello"), "")
		require.NoError(t, err, name)
		assert.True(t, changed, name)
		replayed, err := s.replay(snapshot{})
		require.NoError(t, err, name)
		assert.True(t, same(state, replayed.State), name)
	}
}

func TestALogThatLostItsEnd(t *testing.T) {
	for _, keep := range []func(string) string{
		func(text string) string { return text[:len(text)-1] },
		func(text string) string { return text[:strings.Index(text, "\n")+1] },
		func(string) string { return "" },
	} {
		s := sample(t)
		_, _, err := s.Commit(t.Context(), message("first"), "")
		require.NoError(t, err)
		edit(t, s, logFile(2), keep)
		_, _, err = s.Commit(t.Context(), message("hello"), "")
		require.ErrorContains(t, err, "is damaged")
	}
}

func TestAPowerCutCostsOnlyWhatAHookNoted(t *testing.T) {
	s := sample(t)
	before, _, err := s.Commit(t.Context(), message("hello"), "")
	require.NoError(t, err)
	ack := machine.Op{Kind: machine.InboxAck, Actor: machine.Actor{Role: machine.Host, Name: "lifeloop"}, Messages: []int{before.Project.Inbox[0].ID}}
	_, changed, err := s.Commit(t.Context(), ack, "")
	require.NoError(t, err)
	require.True(t, changed)
	edit(t, s, logFile(2), func(text string) string { return text[:len(text)-9] })
	after, err := s.State()
	require.NoError(t, err)
	assert.True(t, same(before, after))
}

func TestDamagedLogIsNamed(t *testing.T) {
	s := sample(t)
	edit(t, s, logFile(1), func(text string) string { return strings.Replace(text, `"verdict":"PASS"`, `"verdict":"FAIL"`, 1) })
	_, err := s.replay(snapshot{})
	assert.ErrorContains(t, err, "log.jsonl is damaged")
}

func TestConcurrentWritersLoseNothing(t *testing.T) {
	dir := t.TempDir()
	var writers sync.WaitGroup
	for i := range 6 {
		writers.Go(func() {
			_, _, err := Open(dir).Commit(t.Context(), message(fmt.Sprint(i)), "")
			assert.NoError(t, err)
		})
	}
	writers.Wait()
	replayed, err := Open(dir).replay(snapshot{})
	require.NoError(t, err)
	assert.Len(t, replayed.State.Project.Inbox, 6)
}

func TestAnIntentOutlivesACrash(t *testing.T) {
	s := sample(t)
	state, _, err := s.Commit(t.Context(), message("hello"), "")
	require.NoError(t, err)
	var ran []int
	run := func(record Record) error {
		ran = append(ran, record.Seq)
		return nil
	}
	require.Error(t, s.RunIntents(t.Context(), func(Record) error { return errCrash }))
	require.NoError(t, s.RunIntents(t.Context(), run))
	require.NoError(t, s.RunIntents(t.Context(), run))
	assert.Equal(t, []int{state.Seq}, ran)
}

func TestShortSampleOpensWhole(t *testing.T) {
	s := Open("testdata/stored/v2")
	replayed, err := s.replay(snapshot{Format: formatVersion})
	require.NoError(t, err)
	stored, err := s.disk.read(snapshotFile, 0)
	require.NoError(t, err)
	assert.JSONEq(t, string(stored), string(encodeLine(replayed)))
	assert.True(t, replayed.State.Outbox.Accepted)
	assert.NotEmpty(t, replayed.State.Checking.Generated)
}

func TestPruneKeepsLogsAndTheOpenSprint(t *testing.T) {
	s := sample(t)
	for _, want := range []int{1, 0} {
		pruned, err := s.Prune()
		require.NoError(t, err)
		assert.Equal(t, want, pruned)
	}
	assert.NoDirExists(t, filepath.Join(s.SprintDir(1), "evidence"))
	assert.DirExists(t, filepath.Join(s.SprintDir(2), "evidence"))
	replayed, err := s.replay(snapshot{})
	require.NoError(t, err)
	assert.Equal(t, 2, replayed.State.Sprint)
}
