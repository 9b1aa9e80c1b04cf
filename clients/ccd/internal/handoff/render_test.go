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

func plan(steps int) string {
	var text strings.Builder
	for i := range steps {
		fmt.Fprintf(&text, "%d. Move one more part of the importer onto the stream, and test it.\n", i)
	}
	return strings.TrimSpace(text.String())
}

func exchange(h *Handoff, session, prompt, reply string) {
	turn := Turn{Session: session, Frame: fmt.Sprint(len(h.Turns)), Prompt: prompt, Reply: reply}
	h.Apply(Opened(turn, "", "/logs/"+session))
	h.Apply(Closed(turn, "", ""))
}

func TestALongPlanSurvives(t *testing.T) {
	long := plan(117)
	require.Greater(t, len(long), 8000)
	for where, turns := range map[string][][2]string{
		"prompt":      {{long, plan(40)}, {"go on", plan(3)}},
		"reply":       {{"Plan the streaming importer", plan(40)}, {"go on", long}},
		"older reply": {{"Plan the streaming importer", long}, {"ok", "Started."}},
	} {
		var h Handoff
		for _, turn := range turns {
			exchange(&h, "s", turn[0], turn[1])
		}
		text, _ := h.Render("next", worktree.Status{}, 9800)
		assert.Contains(t, text, indent(long), where)
	}
}

func TestTheBudgetIsSpentNewestFirst(t *testing.T) {
	var h Handoff
	exchange(&h, "s", "Build the CSV importer", "Begun.")
	for i := range 20 {
		exchange(&h, "s", "go on", fmt.Sprintf("<%d>%s</%[1]d>", i, plan(20)))
	}
	for budget := 1000; budget < 30000; budget += 700 {
		text, trimmed := h.Render("next", worktree.Status{}, budget)
		require.True(t, trimmed)
		assert.InDelta(t, budget, contract.RenderedSize(text), 200)
		assert.LessOrEqual(t, strings.Count(text, gap), 1)
		for i := range 19 {
			assert.False(t, strings.Contains(text, fmt.Sprintf("<%d>", i)) && !strings.Contains(text, fmt.Sprintf("<%d>", i+1)), "%d at %d", i, budget)
		}
	}
}

func TestOneLongTextPushesOutNoMainPart(t *testing.T) {
	var h Handoff
	exchange(&h, "own", "GOAL: "+plan(400), "OWN-REPLY "+plan(400))
	require.NoError(t, h.AddNote(minute(1), "own", "NOTE"))
	h.Apply(Edited("own", minute(1), []string{"FILE"}))
	exchange(&h, "other", "carry on", "PARALLEL "+plan(10))
	text, _ := h.Render("own", worktree.Status{Branch: "BRANCH"}, 4000)
	assert.Regexp(t, `(?s)GOAL.*NOTE.*FILE.*BRANCH.*/logs/own.*OWN-REPLY`, text)
	assert.NotContains(t, text, "PARALLEL")
}

func TestRenderKeepsToAnyBudget(t *testing.T) {
	unit := rapid.SampledFrom([]string{"word ", `"<\>`, "日本語", "😀", "a\n", "\x1b"})
	rapid.Check(t, func(t *rapid.T) {
		text := func() string { return strings.Repeat(unit.Draw(t, "unit"), rapid.IntRange(1, 300).Draw(t, "count")) }
		var h Handoff
		var tree worktree.Status
		for i := range rapid.IntRange(1, 12).Draw(t, "turns") {
			turn := Turn{Frame: fmt.Sprint(i), Prompt: text(), Reply: text()}
			h.Apply(Opened(turn, "", ""))
			h.Apply(Closed(turn, "", ""))
			require.NoError(t, h.AddNote(minute(i), "", text()))
			tree.Changes = append(tree.Changes, worktree.Change{Kind: "new", Path: text()})
		}
		budget := rapid.IntRange(0, 12000).Draw(t, "budget")
		body, _ := h.Render("", tree, budget)
		assert.LessOrEqual(t, contract.RenderedSize(body), budget)
		assert.True(t, utf8.ValidString(body))
		assert.True(t, body != "" || budget < 700, "nothing in %d bytes", budget)
	})
}
