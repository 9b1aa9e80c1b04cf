package handoff

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/lifeloop-dev/lifeloop/clients/ccd/internal/worktree"
	"github.com/lifeloop-dev/lifeloop/contract"
)

func TestRender(t *testing.T) {
	h, err := storeWith(t, read(t, "testdata/stored/handoff-v1.jsonl")).Load()
	require.NoError(t, err)
	text, trimmed := h.Render("new", worktree.Status{Branch: "main", Changes: []worktree.Change{{Kind: "new", Path: "csv.go"}}}, 9000)
	assert.False(t, trimmed)
	assert.Equal(t, preamble+`
Goal:
- 2026-03-02 09:00 UTC: Ship the CSV importer

The latest session began with:
- Write the parser

Notes, oldest first:
- 2026-03-02 09:40 UTC: The parser is done.
    Next: the CLI flag.

Worktree:
- On branch main
- The last turn was on branch importer
- new: csv.go

Recent turns, oldest first:
- 2026-03-02 09:30 UTC, in claude
  User: Handle quoted commas
  Agent: Done, with tests.
- 2026-03-02 09:45 UTC, in claude (not finished)
  User: Now the flag
`, text)
}

func TestTrimmingFollowsThePriorities(t *testing.T) {
	var h Handoff
	filler := strings.Repeat(" and so on", 20)
	require.NoError(t, h.SetGoal(minute(0), "GOAL"+filler))
	require.NoError(t, h.AddNote(minute(1), "OLD-NOTE"+filler))
	require.NoError(t, h.AddNote(minute(2), "NEW-NOTE"+filler))
	for i, turn := range [][2]string{{"own", "FIRST"}, {"own", "OWN-TURN"}, {"other", "PARALLEL"}} {
		h.Apply(Opened(Turn{Session: turn[0], Frame: fmt.Sprint(i), Prompt: turn[1] + filler}, ""))
	}
	want := []string{"GOAL", "NEW-NOTE", "OWN-TURN", "BRANCH", "FIRST", "PARALLEL", "OLD-NOTE"}
	shown := 0
	for budget := 0; budget < 3000; budget += 10 {
		text, _ := h.Render("own", worktree.Status{Branch: "BRANCH"}, budget)
		for shown < len(want) && strings.Contains(text, want[shown]) {
			shown++
		}
		for i, word := range want {
			require.Equal(t, i < shown, strings.Contains(text, word), "%s at budget %d", word, budget)
		}
	}
	assert.Len(t, want, shown)
}

func TestRenderKeepsToAnyBudget(t *testing.T) {
	unit := rapid.SampledFrom([]string{"word ", `"<\>`, "日本語", "😀", "a\n", "\x1b"})
	rapid.Check(t, func(t *rapid.T) {
		text := func() string { return strings.Repeat(unit.Draw(t, "unit"), rapid.IntRange(1, 300).Draw(t, "count")) }
		var h Handoff
		var tree worktree.Status
		for i := range rapid.IntRange(1, 12).Draw(t, "turns") {
			turn := Turn{Frame: fmt.Sprint(i), Prompt: text(), Reply: text()}
			h.Apply(Opened(turn, ""))
			h.Apply(Closed(turn, ""))
			require.NoError(t, h.AddNote(minute(i), text()))
			tree.Changes = append(tree.Changes, worktree.Change{Kind: "new", Path: text()})
		}
		budget := rapid.IntRange(0, 12000).Draw(t, "budget")
		body, _ := h.Render("", tree, budget)
		assert.LessOrEqual(t, contract.RenderedSize(body), budget)
		assert.True(t, utf8.ValidString(body))
		assert.True(t, body != "" || budget < 700, "nothing in %d bytes", budget)
	})
}
