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
		"No, use pnpm, not npm. Then rerun it.":        {{Text: "use pnpm, not npm", Want: "pnpm", Avoid: "npm"}},
		"\ufeffFix it.\r\n\r\n- Don’t use npm\r\n":     {{Text: "Don’t use npm", Avoid: "npm"}},
		"dont use axios, we use fetch":                 {{Text: "dont use axios, we use fetch", Want: "fetch", Avoid: "axios"}},
		"Fix the header, and never use sudo":           {{Text: "never use sudo", Avoid: "sudo"}},
		"In the frontend, always use tabs":             {{Text: "In the frontend, always use tabs", Want: "tabs"}},
		"Never use sudo, unless I say so":              {{Text: "Never use sudo, unless I say so", Avoid: "sudo"}},
		"Never use sudo. Always run gofmt.":            {{Text: "Never use sudo", Avoid: "sudo"}, {Text: "Always run gofmt", Want: "gofmt"}},
		"npm is fine now":                              {{Text: "npm is fine now", Want: "npm", Lifts: true}},
		"let's switch back to npm":                     {{Text: "let's switch back to npm", Want: "npm", Lifts: true}},
		"- The user said: never use sudo [fx-0123abcd": nil,
		"never use " + strings.Repeat("very ", 50):     nil,
	} {
		assert.Equal(t, want, Corrections(prompt), prompt)
	}
}

func TestWordingsShareATopic(t *testing.T) {
	for _, wordings := range [][]string{
		{"use pnpm, not npm", "stop using npm", "Never run `npm install`", "pnpm instead of npm please"},
		{"never commit directly to main", "Don't commit to main.", "stop committing to main"},
		{"stop adding comments to every line", "no comments please", "Do not write so many comments"},
		{"always run the tests before committing", "From now on, run tests before you commit"},
	} {
		first := Corrections(wordings[0])
		require.Len(t, first, 1, wordings[0])
		for _, wording := range wordings[1:] {
			found := Corrections(wording)
			require.Len(t, found, 1, wording)
			if first[0].Avoid != "" {
				assert.Equal(t, first[0].Avoid, found[0].Avoid, wording)
			} else {
				assert.Equal(t, first[0].Want, found[0].Want, wording)
			}
		}
	}
	assert.NotEqual(t, Corrections("never use es2022")[0].Avoid, Corrections("never use es202")[0].Avoid)
	assert.NotEqual(t, Corrections("never commit to main")[0].Avoid, Corrections("never commit secrets")[0].Avoid)
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"Traceback:\n  File \"a.py\"\nModuleNotFoundError: No module named 'yaml'\n": "ModuleNotFoundError: No module named 'yaml'",
		"It failed with `Error: Cannot find module 'zod'`, so I looked.":             "Error: Cannot find module 'zod'",
		"I get this error: TypeError: x is not a function":                           "TypeError: x is not a function",
		"main.c:3:1: error: unknown type name 'foo'":                                 "error: unknown type name 'foo'",
		"a.ts(3,1): error TS2304: Cannot find name 'foo'.":                           "TS2304: Cannot find name 'foo'.",
		"zsh: command not found: pnpm":                                               "zsh: command not found: pnpm",
		"There is one error: the title is wrong":                                     "",
		"  error: string | undefined;":                                               "",
		"except ValueError: return default_value":                                    "",
		"Error: `": "",
		"- Recurring error: TypeError: x is not a function [fx-0123456789]": "",
	} {
		var got string
		for _, report := range Errors(text) {
			got += report.Text
		}
		assert.Equal(t, want, got, text)
	}
}

func TestErrorTopicIgnoresWhatVaries(t *testing.T) {
	topic := func(text string) Topic { return Error(text).Topic }
	assert.Equal(t, topic("Error: cannot open /tmp/a1/db.sock after 30 tries"), topic("Error: cannot open /tmp/b2/db.sock after 7 tries"))
	assert.NotEqual(t, topic("Error: Cannot find module 'zod'"), topic("Error: Cannot find module 'yup'"))
}

func TestFixes(t *testing.T) {
	assert.Equal(t, Fixes("Done. I fixed it by running `go mod tidy`.")[0].Topic, Fixes("`go mod tidy` did the trick")[0].Topic)
	assert.Equal(t, Fixes("Fixed by clearing the cache.")[0].Topic, Fixes("The fix was to clear the cache")[0].Topic)
	for _, text := range []string{"I fixed it.", "This could be fixed by a retry.", "It was not fixed by that.", "Was it fixed by the upgrade?"} {
		assert.Empty(t, Fixes(text), text)
	}
}

func TestRepetitiveTextFinishes(t *testing.T) {
	assert.Empty(t, Corrections("never "+strings.Repeat("use any ", 55)))
	assert.Empty(t, Errors(strings.Repeat("`a: ", 8000)))
}

func TestAnyTextGivesBoundedFindings(t *testing.T) {
	vocabulary := strings.FieldsFunc(fillers+"|"+conditions+"|use|not|no|we|do|pnpm|npm|is|fine|stop|ing|should|our|prefer|fixed|by|Error:|error|,|:|.|`|\"|é|\n",
		func(r rune) bool { return r == '|' })
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(vocabulary)).Draw(t, "words"), " ")
		for _, c := range Corrections(text) {
			require.NotEmpty(t, c.Want+c.Avoid)
			require.LessOrEqual(t, len(c.Text), maxText)
		}
		for _, report := range append(Errors(text), Fixes(text)...) {
			require.True(t, utf8.ValidString(report.Text))
			require.LessOrEqual(t, len(report.Text), maxText)
		}
	})
}

func BenchmarkLongestPrompt(b *testing.B) {
	prompt := strings.Repeat("Please look at the parser, and add a test for the empty case. ", 500)
	for b.Loop() {
		Corrections(prompt)
		Errors(prompt)
		Fixes(prompt)
	}
}
