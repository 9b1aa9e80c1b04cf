package notice

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestCorrections(t *testing.T) {
	for prompt, want := range map[string][]Correction{
		"No, use pnpm, not npm. Then rerun it.":                           {{Text: "use pnpm, not npm", Want: "pnpm", Avoid: "npm"}},
		"\ufeffFix it.\r\n\r\n- Don’t use npm\r\n":                        {{Text: "Don’t use npm", Avoid: "npm"}},
		"dont use axios, we use fetch":                                    {{Text: "dont use axios, we use fetch", Want: "fetch", Avoid: "axios"}},
		"npm is fine now":                                                 {{Text: "npm is fine now", Want: "npm", Lifts: true}},
		"let's switch back to npm":                                        {{Text: "let's switch back to npm", Want: "npm", Lifts: true}},
		"- The user said: never use sudo [fx-0123abcdef]":                 nil,
		"Don't show the banner on the settings page":                      nil,
		"Never store the draft in the cache.":                             nil,
		strings.Repeat("- Add a screen.\n", 80) + "- Use Grid, not Stack": nil,
		"Use 16, not 12.":                                                 nil,
		"Use this, not that.":                                             nil,
		"For now use npm instead of pnpm.":                                nil,
		"Use fetch instead of axios in the login form.":                   nil,
		"```\nuse pnpm, not npm\n```":                                     nil,
	} {
		assert.Equal(t, want, Corrections(prompt), prompt)
	}
}

func TestLessons(t *testing.T) {
	const id, other = "fx-0123456789", "fx-abcdef0123"
	rule := []Lesson{{Text: "Run `make lint` first."}}
	for ending, want := range map[string][]Lesson{
		"Lesson: Run `make lint` first.":                 rule,
		"**Lesson:** Run `make lint` first.\r\n\r\n":     rule,
		"**Lesson**: Run `make lint` first.":             rule,
		"**Lesson: Run `make lint` first.**":             rule,
		"- _lesson:_ Run `make lint` first.\n---\n":      rule,
		"1. `Lesson:` \"Run `make lint` first.\"":        rule,
		"💡 LESSON：Run `make lint` first.":                rule,
		"### Lesson:\nRun `make lint` first.":            rule,
		"```\ncode\n```\nLesson: Run `make lint` first.": rule,
		"`Lesson: Be brief`":                             {{Text: "Be brief"}},
		"Lesson: `uv` runs `pytest`":                     {{Text: "`uv` runs `pytest`"}},
		"教训：用中文回答":                                       {{Text: "用中文回答"}},
		"Lesson: No emojis":                              {{Text: "No emojis"}},
		"Lesson: None of the tests may be skipped":       {{Text: "None of the tests may be skipped"}},
		"Lesson: Be brief\n\nLesson: Ask first":          {{Text: "Be brief"}, {Text: "Ask first"}},
		"Lesson: Be brief Lesson: Ask first":             {{Text: "Be brief"}, {Text: "Ask first"}},
		"Lesson:\n- Be brief\n- Ask first":               {{Text: "Be brief"}, {Text: "Ask first"}},

		"Lesson: " + id:                                                        {{ID: id}},
		"Lesson: [" + id + "] (again)":                                         {{ID: id}},
		"Lesson: drop `" + id + "`, as asked":                                  {{ID: id, Drop: true}},
		"Lesson: " + id + " withdrawn":                                         {{ID: id, Drop: true}},
		"Lesson: " + id + " Drop unused imports":                               {{ID: id, Text: "Drop unused imports"}},
		"Lesson: The user said: Be brief (once, last 2026-01-01) [" + id + "]": {{ID: id, Text: "Be brief"}},

		"Lesson: drop the rule " + id:                       {{ID: id, Drop: true}},
		"Lesson: " + id + " revoked by the user":            {{ID: id, Drop: true}},
		"Lesson: " + id + " no longer applies":              {{ID: id, Drop: true}},
		"Lesson: descartar " + id:                           {{ID: id, Drop: true}},
		"Lesson: 删除 " + id:                                  {{ID: id, Drop: true}},
		"Lesson: drop " + id + " and " + other:              {{ID: id, Drop: true}, {ID: other, Drop: true}},
		"Lesson: drop " + id + ", keep " + other:            {{ID: id, Drop: true}},
		"Lesson: [" + id + "], [" + other + "]":             {{ID: id}, {ID: other}},
		"Lesson: " + id + " goes with " + other:             {{ID: id}},
		"Lesson: " + id + " restated by the user":           {{ID: id}},
		"Lesson: Delete branches [" + id + "]":              {{ID: id}},
		"Lesson: " + id + " NEW RULE: Be brief":             {{ID: id, Text: "Be brief"}},
		"Lesson: " + id + " (changed) Be brief":             {{ID: id, Text: "Be brief"}},
		"Lesson: Ask before deleting (replaces " + id + ")": {{ID: id, Text: "Ask before deleting"}},
		"Lesson: Ask before deleting (see " + id + ")":      {{Text: "Ask before deleting"}},

		"Lesson: RULE: Be brief":                       {{Text: "Be brief"}},
		"Lesson: fx-new Be brief":                      {{Text: "Be brief"}},
		"(Lesson: 'Be brief')":                         {{Text: "Be brief"}},
		"Lesson: Be brief\n\n::git-commit{cwd=\"/p\"}": {{Text: "Be brief"}},
		"Lesson: No rule files in the root":            {{Text: "No rule files in the root"}},
		"Lesson: No general rule to record.":           nil,
		"Lesson: drop fx-0123":                         nil,

		"Lesson: none":                       nil,
		"Lesson: (none this turn)":           nil,
		"Lesson: N/A":                        nil,
		"Lesson: Nothing to record.":         nil,
		"Lesson: No new rule here":           nil,
		"Lesson: 没有。":                        nil,
		"Lesson: RULE":                       nil,
		"Lesson 2: The past tense":           nil,
		"> Lesson: Be brief":                 nil,
		"\"Lesson: Be brief\"":               nil,
		"    Lesson: Be brief":               nil,
		"```\nLesson: Be brief\n```":         nil,
		"````\n```\nLesson: Be brief":        nil,
		"It ends with Lesson: Be brief":      nil,
		"Lesson: Be brief\nAnd that is all.": nil,
	} {
		got := Lessons("Done.\n\n" + ending)
		for i := range got {
			got[i].Line = ""
		}
		assert.Equal(t, want, got, ending)
	}
}

func TestRulesCompare(t *testing.T) {
	for _, test := range [][3]string{
		{"Always run the linter before committing.", "Run the linter before you commit", "same"},
		{"Use pnpm instead of npm", "Never use npm; use pnpm", "same"},
		{"请始终使用中文回答", "总是用中文回答问题", "same"},
		{"日本語で回答してください", "常に日本語で回答する", "same"},
		{"Всегда отвечай коротко", "Отвечать коротко", "same"},
		{"Run the linter", "Don't forget to run the linter", "same"},
		{"Don't forget to run the linter", "Do not run the linter", "opposite"},
		{"Use pnpm, not npm", "Use npm, not pnpm", "opposite"},
		{"Add comments to the code", "Don't add comments to code", "opposite"},
		{"不要写注释", "要写注释", "opposite"},
		{"Answer in Dutch", "Answer in French", "apart"},
		{"用中文回答", "用英文回答", "apart"},
		{"Use tabs in Go", "Use spaces in Python", "apart"},
		{"Never commit", "Never commit secrets to a public branch", "apart"},
	} {
		alike, agree := GistOf(test[0]).Compare(GistOf(test[1]))
		assert.Equal(t, [2]bool{test[2] != "apart", test[2] == "same"}, [2]bool{alike, agree}, test)
	}
}

func TestARuleIsSafeAndBounded(t *testing.T) {
	rule, err := Rule("Be\n brief\x1b[2J\U000e0041, password=hunter2pw")
	require.NoError(t, err)
	assert.Equal(t, `Be brief\x1b[2J, password=[redacted]`, rule.Text)
	_, err = Rule(strings.Repeat("very ", 100))
	assert.ErrorContains(t, err, "the limit is 400")
	_, err = Rule(" … ")
	assert.ErrorContains(t, err, "no words")
}

func TestErrorTopicIgnoresWhatVaries(t *testing.T) {
	topic := func(text string) Topic { return Error(text).Topic }
	assert.Equal(t, topic("Error: cannot open /tmp/a1/db.sock after 30 tries"), topic("Error: cannot open /tmp/b2/db.sock after 7 tries"))
	assert.NotEqual(t, topic("Error: Cannot find module 'zod'"), topic("Error: Cannot find module 'yup'"))
}

func TestAnyTextGivesBoundedFindings(t *testing.T) {
	vocabulary := strings.FieldsFunc(fillers+"|"+labels+"|**|drop|fx-0123456789|：|中|İ|\xff|use|not|no|we|do|pnpm|npm|is|fine|stop|ing|should|our|prefer|fixed|by|Error:|error|,|:|.|`|\"|é|\n",
		func(r rune) bool { return r == '|' })
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(vocabulary)).Draw(t, "words"), " ")
		for _, c := range Corrections(text) {
			require.NotEmpty(t, c.Want+c.Avoid)
			require.LessOrEqual(t, len(c.Text), maxText)
		}
		require.LessOrEqual(t, len(Lessons(text)), maxLessons)
		if rule, err := Rule(text); err == nil {
			require.True(t, utf8.ValidString(rule.Text))
			require.LessOrEqual(t, len(rule.Text), maxRule)
		}
	})
}
