package parity

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"github.com/lifeloop-dev/lifeloop/tools/internal/readiness/checkout"
	"github.com/lifeloop-dev/lifeloop/tools/internal/source"
)

// A page is a Markdown file, taken apart.
type page struct {
	checkout.File
	anchors []string
	links   []excerpt
	prose   []excerpt
	// spans are inline code, and scripts are the blocks of shell code.
	spans, scripts []excerpt
	// lists are the spans that stand together: with only a comma or a
	// conjunction between them, or alone in the cells of a table's column.
	lists [][]excerpt
}

// An excerpt is text, and its place as FILE:LINE.
type excerpt struct{ at, text string }

func readPages(ctx context.Context, tree *checkout.Checkout) ([]*page, error) {
	return source.Once(tree.Tree, "pages", func() ([]*page, error) {
		files, err := tree.Files(ctx, func(f checkout.File) bool { return path.Ext(f.Name) == ".md" && !f.IsTest() })
		if err == nil && len(files) == 0 {
			err = errors.New("there are no docs")
		}
		var pages []*page
		for _, file := range files {
			pages = append(pages, parsePage(file))
		}
		return pages, err
	})
}

func parsePage(file checkout.File) *page {
	p, data := &page{File: file}, []byte(file.Text)
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(data))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // it returns no error
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Heading:
			p.addAnchor(p.excerpt(node).text)
		case *ast.Link:
			p.links = append(p.links, excerpt{p.excerpt(node).at, string(node.Destination)})
		case *ast.Image:
			p.links = append(p.links, excerpt{p.excerpt(node).at, string(node.Destination)})
		case *ast.Text:
			p.prose = append(p.prose, p.excerpt(node))
		case *ast.CodeSpan:
			p.addSpan(node)
			return ast.WalkSkipChildren, nil
		case *east.Table:
			p.addColumns(node)
		case *ast.FencedCodeBlock:
			p.addBlock(node, data)
		}
		return ast.WalkContinue, nil
	})
	return p
}

// excerpt returns the text in and below a node.
func (p *page) excerpt(node ast.Node) excerpt {
	if leaf, ok := node.(*ast.Text); ok {
		return excerpt{p.Place(leaf.Segment.Start), strings.ReplaceAll(p.Text[leaf.Segment.Start:leaf.Segment.Stop], "\n", " ")}
	}
	whole := excerpt{at: p.Name}
	for child := node.LastChild(); child != nil; child = child.PreviousSibling() {
		part := p.excerpt(child)
		whole = excerpt{part.at, part.text + whole.text}
	}
	return whole
}

// addAnchor names a heading as GitHub does.
func (p *page) addAnchor(heading string) {
	slug := strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
	anchor := slug
	for n := 1; slices.Contains(p.anchors, anchor); n++ {
		anchor = fmt.Sprint(slug, "-", n)
	}
	p.anchors = append(p.anchors, anchor)
}

func (p *page) addSpan(node *ast.CodeSpan) {
	span, between := p.excerpt(node), ""
	p.spans = append(p.spans, span)
	before := node.PreviousSibling()
	for ; before != nil && before.Kind() == ast.KindText; before = before.PreviousSibling() {
		between = p.excerpt(before).text + between
	}
	if before != nil && before.Kind() == ast.KindCodeSpan && slices.Contains([]string{"", "or", "and"}, strings.Trim(between, " ,†")) {
		p.lists[len(p.lists)-1] = append(p.lists[len(p.lists)-1], span)
	} else {
		p.lists = append(p.lists, []excerpt{span})
	}
}

func (p *page) addColumns(table *east.Table) {
	columns := make([][]excerpt, len(table.Alignments))
	for row := table.FirstChild().NextSibling(); row != nil; row = row.NextSibling() {
		for i, cell := 0, row.FirstChild(); cell != nil; i, cell = i+1, cell.NextSibling() {
			if cell.ChildCount() == 1 && cell.FirstChild().Kind() == ast.KindCodeSpan {
				columns[i] = append(columns[i], p.excerpt(cell))
			}
		}
	}
	p.lists = append(p.lists, columns...)
}

// addBlock keeps a shell script, or the typed lines of a transcript.
func (p *page) addBlock(block *ast.FencedCodeBlock, data []byte) {
	isScript := slices.Contains([]string{"sh", "bash", "shell"}, string(block.Language(data)))
	continued := false
	for _, segment := range block.Lines().Sliced(0, block.Lines().Len()) {
		line, typed := strings.CutPrefix(strings.TrimSpace(string(segment.Value(data))), "$ ")
		line, continues := strings.CutSuffix(line, `\`)
		switch {
		case continued:
			p.scripts[len(p.scripts)-1].text += " " + line
		case isScript || typed:
			p.scripts = append(p.scripts, excerpt{p.Place(segment.Start), line})
		default:
			continue
		}
		continued = continues
	}
}
