package readiness

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lifeloop-dev/lifeloop/tools/internal/surface/describe"
)

func TestCommandLines(t *testing.T) {
	host := describe.Flag{Name: "host", Type: "string", Choices: []string{"claude", "codex"}}
	g := grammar{
		{Path: "tool"},
		{Path: "tool asset"},
		{Path: "tool asset preview", Flags: []describe.Flag{host, {Name: "diff", Shorthand: "d", Type: "bool"}}},
		{Path: "tool schema", Choices: []string{"request"}},
	}
	for line, want := range map[string]string{
		"tool asset preview --host claude -d | sh -x":    "",
		"tool --host codex asset preview -h # or --gone": "",
		"tool asset preview [--host H]… --host=codex":    "",
		"tool schema KIND > out.json":                    "",
		"other --gone 'tool gone'":                       "",
		"tool asset apply":                               `tool asset has no command "apply"`,
		"asset preview --gone":                           "tool asset preview has no flag --gone",
		"cd x && A=b bin/tool schema --diff":             "tool schema has no flag --diff",
		"go run ./cmd/tool schema reply":                 `tool schema does not take "reply"`,
		`x=$(tool asset preview --host claude\|cursor)`:  `tool asset preview --host does not take "cursor"`,
	} {
		got := ""
		for _, words := range simpleCommands(line) {
			problem, _ := g.judge(words, true)
			got += problem
		}
		assert.Equal(t, want, got, line)
	}
}

func TestPage(t *testing.T) {
	p := parsePage(file{name: "p.md", text: "# `asset apply`, again?\n## Use\n## Use\n" +
		"`a`, `b` or\n`c`; `d`. [one][ref]\n\n[ref]: q.md#x\n\n" +
		"| Key |\n|---|\n| `e` |\n| `f` |\n\n" +
		"```sh\ntool \\\n  --diff\n```\n```text\n$ tool events\n[no](link.md)\n```\n"})

	assert.Equal(t, []string{"asset-apply-again", "use", "use-1"}, p.anchors)
	assert.Equal(t, []excerpt{{"p.md:5", "q.md#x"}}, p.links)
	assert.Equal(t, []excerpt{{"p.md:15", "tool  --diff"}, {"p.md:19", "tool events"}}, p.scripts)
	assert.True(t, p.hasSpan("e"))
}

func TestPagesThatNoLinkLeadsTo(t *testing.T) {
	var pages []*page
	for _, name := range []string{frontPage, "docs/a.md", "docs/records/b.md", "docs/c.md", "docs/d.md"} {
		pages = append(pages, &page{file: file{name: name}})
	}
	assert.Equal(t, pages[3:], unreached(pages, map[string][]string{
		frontPage: {"docs", "docs/a.md"}, "docs/a.md": {"docs/records", frontPage}, "docs/c.md": {"docs/d.md"}, "docs/d.md": {"docs/c.md"},
	}))
}
