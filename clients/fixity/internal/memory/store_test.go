package memory

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/notice"
)

func copySample(t *testing.T) string {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/stored/v1")))
	return dir
}

func correct(s *Store, prompt, turn string) error {
	return s.Correct(notice.Corrections(prompt)[0], Occurrence{At: 1_800_000_000, Harness: "codex", Source: "prompt", Turn: turn})
}

func TestStoredSampleOpensWhole(t *testing.T) {
	dir := copySample(t)
	all, err := All(dir)
	require.NoError(t, err)
	var got []string
	for _, s := range all {
		got = append(got, fmt.Sprintf("%s %d %d %s|%s", s.Kind, s.Count, len(s.Recent), s.Text, s.Fix))
	}
	assert.Equal(t, []string{
		"correction 2 2 use pnpm, not npm|",
		"error 2 2 Error: Cannot find module 'zod'|Fixed by running `pnpm install`",
		"fix 1 1 Fixed by running `pnpm install`|",
		"reference 1 1 body_ref notes/1|",
	}, got)

	s, err := Open(dir)
	require.NoError(t, err)
	require.Len(t, s.Top(), 2)
	session, err := s.Session(Digest("codex", "s1"))
	require.NoError(t, err)
	assert.Equal(t, []string{all[0].ID, all[1].ID}, session.Told)

	// Today's topics and ids still lead to what was stored, by the alias too.
	require.NoError(t, correct(s, "never use npm", "new"))
	assert.Equal(t, 3, s.Top()[0].Count)
	assert.Equal(t, all[1].ID, ID(Error, notice.Error(all[1].Text)))
}

func TestAVersion1StoreIsRaisedAndLosesNothing(t *testing.T) {
	dir := copySample(t)
	before, err := All(dir)
	require.NoError(t, err)
	require.NoError(t, Update(t.Context(), dir, func(s *Store) error {
		for _, signal := range before {
			require.NoError(t, s.put(signal))
		}
		return nil
	}))
	after, err := All(dir)
	require.NoError(t, err)
	assert.Equal(t, before, after)
	raised, err := os.ReadFile(filepath.Join(dir, "signals", "cbd.json"))
	require.NoError(t, err)
	assert.Contains(t, string(raised), `{"version":2,`)
}

func TestAVersion1ErrorWithNoFixIsNoLongerTold(t *testing.T) {
	dir := copySample(t)
	for _, name := range []string{"top.json", "signals/228.json"} {
		path := filepath.Join(dir, name)
		stored, err := os.ReadFile(path)
		require.NoError(t, err)
		bare := strings.Replace(string(stored), "\"fix\":\"Fixed by running `pnpm install`\",\"count\":2", `"count":9`, 1)
		require.NoError(t, os.WriteFile(path, []byte(bare), 0o600))
	}
	s, err := Open(dir)
	require.NoError(t, err)
	require.Len(t, s.Top(), 1)
	assert.Equal(t, Correction, s.Top()[0].Kind)
	kept, err := s.Require("fx-a44de091ff")
	require.NoError(t, err)
	assert.Equal(t, 9, kept.Count)
}

func TestDamageIsReportedAndKept(t *testing.T) {
	files, err := filepath.Glob("testdata/stored/v1/*/*.json")
	require.NoError(t, err)
	for _, file := range append(files, "testdata/stored/v1/top.json") {
		for contents, want := range map[string]string{
			"":                              "is damaged",
			`{"version":1,"entries":[{"id`:  "is damaged",
			`{"version":1}`:                 "is damaged",
			`{"version":1,"entries":[{}]}`:  "is damaged",
			`{"version":3,"entries":"new"}`: "has format 3",
		} {
			dir := copySample(t)
			name, _ := filepath.Rel("testdata/stored/v1", file)
			path := filepath.Join(dir, name)
			require.NoError(t, os.WriteFile(path, []byte(contents), 0o600))
			touchAll := func(s *Store) error {
				if err := correct(s, "use pnpm, not npm", "new"); err != nil {
					return err
				}
				if err := s.PutSession(Session{Key: Digest("codex", "s1")}); err != nil {
					return err
				}
				return s.Rerank()
			}
			require.ErrorContains(t, Update(t.Context(), dir, touchAll), path+" "+want)
			kept, err := os.ReadFile(path)
			require.NoError(t, err)
			assert.Equal(t, contents, string(kept))

			require.NoError(t, os.Rename(path, path+".damaged"))
			require.NoError(t, Update(t.Context(), dir, touchAll))
		}
	}
}

func TestAMissingTopListIsRebuilt(t *testing.T) {
	dir := copySample(t)
	before, err := Open(dir)
	require.NoError(t, err)
	require.NoError(t, os.Remove(before.topPath()))
	after, err := Open(dir)
	require.NoError(t, err)
	assert.Equal(t, before.Top(), after.Top())
}

func TestTheStoreIsBoundedAndKeepsWhatRecurs(t *testing.T) {
	s := newStore(t.TempDir())
	s.signals.digits = 1 // 16 buckets, to fill them quickly
	require.NoError(t, correct(s, "never use sudo", "1"))
	require.NoError(t, correct(s, "never use sudo", "2"))
	for i := range 1000 {
		for turn := range 4 {
			report := notice.Error(fmt.Sprintf("Error: no module m%d", i))
			require.NoError(t, s.Report(Error, report, "install it", Occurrence{At: 1_900_000_000, Turn: fmt.Sprint(turn)}))
		}
	}
	require.NoError(t, s.save())
	all, err := All(s.dir)
	require.NoError(t, err)
	assert.Len(t, all, 16*s.signals.capacity)
	assert.Equal(t, "never use sudo", all[0].Text)
	assert.Equal(t, "never use sudo", s.Top()[0].Text)
	assert.LessOrEqual(t, len(s.Top()), 1+maxTopOthers)
}

func TestRankFavoursTheFrequentAndTheRecent(t *testing.T) {
	month := int64(halfLife.Seconds())
	often, seldom := Signal{Count: 6}, Signal{Count: 2}
	assert.Negative(t, byRank(often, seldom))
	seldom.Last += 2 * month
	assert.Positive(t, byRank(often, seldom))
}

func TestACorrectionBelowTheTopIsStillReversed(t *testing.T) {
	s := newStore(t.TempDir())
	require.NoError(t, correct(s, "use gizmo, not widget", "1"))
	require.NoError(t, correct(s, "use widget, not gizmo", "2"))
	require.NoError(t, correct(s, "use gizmo, not widget", "3"))
	assert.Empty(t, s.Top())
}
