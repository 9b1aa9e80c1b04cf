package parity

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/lifeloop-dev/lifeloop/tools/internal/readiness/checkout"
	"github.com/lifeloop-dev/lifeloop/tools/internal/surface/describe"
)

// ReferenceFile lists every command and flag.
const ReferenceFile = "docs/commands.md"

const referenceIntro = "# Commands\n\n" +
	"`gate docs` writes this page from the programs. Each command's `--help` says more, with examples. " +
	"A flag listed under a program or a group holds for each command below it.\n"

// WriteReference rewrites the command reference from the programs.
func WriteReference(ctx context.Context, tree *checkout.Checkout) error {
	text, err := reference(ctx, tree)
	if err != nil {
		return err
	}
	return os.WriteFile(tree.Path(ReferenceFile), []byte(text), 0o666)
}

func reference(ctx context.Context, tree *checkout.Checkout) (string, error) {
	g, err := readGrammar(ctx, tree)
	if err != nil {
		return "", err
	}
	vocabularies, err := tree.Vocabularies(ctx)
	return referenceIntro + g.tables() + valueTable(vocabularies), err
}

func referenceIsCurrent(ctx context.Context, tree *checkout.Checkout, report *checkout.Report) error {
	current, err := reference(ctx, tree)
	if err != nil {
		return err
	}
	files, err := tree.Files(ctx, func(f checkout.File) bool { return f.Name == ReferenceFile })
	if err != nil {
		return err
	}
	const remedy = "run gate docs"
	report.Detail = ReferenceFile
	if len(files) == 0 {
		report.Add(ReferenceFile, remedy, "is missing")
		return nil
	}
	for line := range strings.Lines(string(diff.Diff("", []byte(files[0].Text), "", []byte(current)))) {
		switch text := strings.TrimSpace(line[1:]); {
		case strings.HasPrefix(line, "+++") || strings.HasPrefix(line, "---"):
		case line[0] == '+':
			report.Add(ReferenceFile, remedy, "lacks: %s", text)
		case line[0] == '-':
			report.Add(ReferenceFile, remedy, "should not have: %s", text)
		}
	}
	return nil
}

func (g grammar) tables() string {
	var page strings.Builder
	for _, c := range g {
		parentPath := strings.TrimSpace(strings.TrimSuffix(c.Path, lastWord(c.Path)))
		parent, hasParent := g.find(parentPath)
		if c.Hidden || lastWord(parentPath) == "completion" {
			continue
		}
		if !hasParent {
			fmt.Fprintf(&page, "\n## %s\n\n| Command | Flag | Does |\n|---|---|---|\n", c.Path)
		}
		flags := slices.DeleteFunc(slices.Clone(c.Flags), func(f describe.Flag) bool {
			return f.Hidden || slices.ContainsFunc(parent.Flags, func(p describe.Flag) bool { return p.Name == f.Name })
		})
		if len(flags) > 0 || !hasParent || !g.isGroup(c) || lastWord(c.Path) == "completion" {
			row(&page, "`"+g.synopsis(c)+"`", "", c.Short+oneOf(c.Choices, c.Use, argument(c)+" is one of"))
		}
		for _, flag := range flags {
			row(&page, "", flagSynopsis(flag), flagMeaning(flag))
		}
	}
	return page.String()
}

func (g grammar) synopsis(c describe.Command) string {
	if lastWord(c.Path) == "completion" {
		return c.Path + " bash|zsh|fish|powershell"
	}
	_, arguments, _ := strings.Cut(c.Use, " ")
	return strings.TrimSpace(c.Path + " " + arguments)
}

func flagSynopsis(flag describe.Flag) string {
	synopsis := "--" + flag.Name
	if _, rest, ok := strings.Cut(flag.Usage, "`"); ok {
		name, _, _ := strings.Cut(rest, "`")
		synopsis += " " + strings.ToUpper(name)
	} else if flag.Type != "bool" {
		synopsis += " " + strings.ToUpper(flag.Type)
	}
	if flag.Shorthand != "" {
		return "`-" + flag.Shorthand + "`, `" + synopsis + "`"
	}
	return "`" + synopsis + "`"
}

func flagMeaning(flag describe.Flag) string {
	meaning := strings.ReplaceAll(flag.Usage, "`", "")
	if !slices.Contains([]string{"", "false", "0", "0s", "[]"}, flag.Default) {
		meaning += " (default `" + flag.Default + "`)"
	}
	if flag.Required {
		meaning += " (required)"
	}
	return meaning + oneOf(flag.Choices, flag.Usage, "One of")
}

// valueTable lists the vocabularies of the programs' own JSON.
func valueTable(vocabularies []checkout.Vocabulary) string {
	var page strings.Builder
	page.WriteString("\n## Values in JSON\n\nThese fields of output and of stored files take one of a closed set of values. " +
		"Those of the [wire format](wire.md#vocabulary) and of [profiles](profiles.md) are on their pages.\n\n" +
		"| Module | Type | Field | Values |\n|---|---|---|---|\n")
	for _, v := range vocabularies {
		if module, _, _ := strings.Cut(v.Owner.Pkg().Path(), "/internal/"); !v.Public && len(v.Fields) > 0 {
			row(&page, path.Base(module), v.Name(), codeList(v.Fields), codeList(v.Values))
		}
	}
	return page.String()
}

func codeList(words []string) string { return "`" + strings.Join(words, "`, `") + "`" }

// oneOf lists the choices, unless they were all given already.
func oneOf(choices []string, given, lead string) string {
	if !slices.ContainsFunc(choices, func(choice string) bool { return !strings.Contains(given, choice) }) {
		return ""
	}
	return ". " + lead + " " + codeList(choices)
}

// argument returns the name of a command's first argument.
func argument(c describe.Command) string {
	return strings.Trim(append(strings.Fields(c.Use), "The argument")[1], "[].")
}

func row(page *strings.Builder, cells ...string) {
	for _, cell := range cells {
		page.WriteString(strings.Join(slices.Concat([]string{"|"}, strings.Fields(strings.ReplaceAll(cell, "|", `\|`))), " ") + " ")
	}
	page.WriteString("|\n")
}
