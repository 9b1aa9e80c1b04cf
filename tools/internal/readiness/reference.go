package readiness

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
	"github.com/lifeloop-dev/lifeloop/tools/internal/repo"
)

// ReferenceFile has the help of every command.
const ReferenceFile = "docs/commands.md"

// WriteReference rewrites the command reference from the programs.
func WriteReference(ctx context.Context, r *repo.Repo) error {
	c, err := load(ctx, r)
	if err != nil {
		return err
	}
	return os.WriteFile(r.Path(ReferenceFile), []byte(c.reference()), 0o666)
}

func referenceIsCurrent(c *checkout, r *report) {
	r.detail = ReferenceFile
	if !slices.Contains(c.files, file{ReferenceFile, c.reference()}) {
		r.findings = []check.Finding{{Subject: ReferenceFile, Problem: "is not what the programs say", Remedy: "write it again", Next: "gate docs"}}
	}
}

func (c *checkout) reference() string {
	var page strings.Builder
	page.WriteString("# Commands\n\n`gate docs` writes this page from each command's `--help`.\n")
	for _, command := range c.commands {
		help, shown := c.help[command.Path]
		if !shown {
			continue
		}
		heading := "##"
		if strings.Contains(command.Path, " ") {
			heading = "###"
			help, _, _ = strings.Cut(help, "\nGlobal Flags:") // the program's help has them
		}
		fmt.Fprintf(&page, "\n%s %s\n\n```text\n%s\n```\n", heading, command.Path, strings.TrimSpace(help))
		if len(command.Choices) > 0 {
			fmt.Fprintf(&page, "\nThe argument is one of %s.\n", codeList(command.Choices))
		}
		for _, flag := range command.Flags {
			if len(flag.Choices) > 0 && !flag.Hidden {
				fmt.Fprintf(&page, "\n`--%s` takes %s.\n", flag.Name, codeList(flag.Choices))
			}
		}
	}
	page.WriteString("\n## Values in JSON\n\nThese fields of output and of stored files take one of a closed set of values. " +
		"Those of the [wire format](wire.md#vocabulary) and of [profiles](profiles.md) are on their pages.\n\n" +
		"| Type | Field | Values |\n|---|---|---|\n")
	for _, v := range c.vocabularies {
		if !v.public {
			fmt.Fprintf(&page, "| %s | %s | %s |\n", v.name(), codeList(v.fields), codeList(v.values))
		}
	}
	return page.String()
}

func codeList(words []string) string { return "`" + strings.Join(words, "`, `") + "`" }
