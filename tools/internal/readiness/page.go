package readiness

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// A page is a Markdown file, taken apart.
type page struct {
	file
	anchors []string
	links   []excerpt
	prose   []excerpt
	// spans are inline code, and scripts are the blocks of shell code.
	spans, scripts []excerpt
}

// An excerpt is text, and its place as FILE:LINE.
type excerpt struct{ at, text string }

func parsePage(f file) *page {
	p, data := &page{file: f}, []byte(f.text)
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
			p.spans = append(p.spans, p.excerpt(node))
			return ast.WalkSkipChildren, nil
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
		return excerpt{p.place(leaf.Segment.Start), strings.ReplaceAll(p.text[leaf.Segment.Start:leaf.Segment.Stop], "\n", " ")}
	}
	whole := excerpt{at: p.name}
	for child := node.LastChild(); child != nil; child = child.PreviousSibling() {
		part := p.excerpt(child)
		whole = excerpt{part.at, part.text + whole.text}
	}
	return whole
}

var notInAnchor = regexp.MustCompile(`[^\pL\p{Nd} _-]`)

// addAnchor names a heading as GitHub does.
func (p *page) addAnchor(heading string) {
	slug := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	anchor := slug
	for n := 1; slices.Contains(p.anchors, anchor); n++ {
		anchor = fmt.Sprint(slug, "-", n)
	}
	p.anchors = append(p.anchors, anchor)
}

func (p *page) hasSpan(text string) bool {
	return slices.ContainsFunc(p.spans, func(span excerpt) bool { return span.text == text })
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
			p.scripts = append(p.scripts, excerpt{p.place(segment.Start), line})
		default:
			continue
		}
		continued = continues
	}
}
