package harness

import (
	"slices"
	"strings"
	"unicode"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// PatchEdits reads a patch in the apply_patch format, which several harnesses
// share. It gives an edit for each hunk, whose texts both hold its context lines,
// and at least one for each path that is named. Headers are found as leniently as
// any harness finds them, so that no file escapes a guard.
func PatchEdits(patch string) []contract.Edit {
	var p patchReader
	for line := range strings.Lines(patch) {
		p.read(strings.TrimRight(line, "\r\n"))
	}
	p.endFile()
	return p.edits
}

type patchReader struct {
	edits []contract.Edit
	// paths name the file that is being read, and listed is set once the first has an edit.
	paths         []string
	listed        bool
	before, after strings.Builder
}

// Rust and JavaScript each trim one character that the other keeps.
func isSpaceInRust(r rune) bool       { return unicode.IsSpace(r) }
func isSpaceInJavaScript(r rune) bool { return r == '\ufeff' || r != '\u0085' && unicode.IsSpace(r) }
func isSpaceInEither(r rune) bool     { return isSpaceInRust(r) || isSpaceInJavaScript(r) }

// pathsIn returns each path that a harness could take from what follows a
// header's colon, the barest first. They differ only for a name with space around it.
func pathsIn(name string) (paths []string) {
	for _, isSpace := range []func(rune) bool{isSpaceInEither, isSpaceInRust, isSpaceInJavaScript} {
		name := strings.TrimRightFunc(name, isSpace)
		for _, path := range []string{strings.TrimLeftFunc(name, isSpace), strings.TrimPrefix(name, " ")} {
			if path != "" && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func (p *patchReader) read(line string) {
	header, name, _ := strings.Cut(strings.TrimLeftFunc(line, isSpaceInEither), ":")
	switch {
	case header == "*** Add File", header == "*** Update File", header == "*** Delete File", header == "*** Move to":
		p.endFile()
		p.paths, p.listed = pathsIn(name), false
	case strings.TrimSpace(header) == "*** End Patch":
		p.endFile()
		p.paths = nil
	case p.paths == nil, strings.HasPrefix(line, "***"):
	case strings.HasPrefix(line, "@@"):
		p.endHunk()
	case strings.HasPrefix(line, "+"):
		p.after.WriteString(line[1:] + "\n")
	case strings.HasPrefix(line, "-"):
		p.before.WriteString(line[1:] + "\n")
	default:
		context := strings.TrimPrefix(line, " ") + "\n"
		p.before.WriteString(context)
		p.after.WriteString(context)
	}
}

func (p *patchReader) endHunk() {
	if p.before.Len()+p.after.Len() > 0 {
		p.edits, p.listed = append(p.edits, contract.Edit{Path: p.paths[0], Old: p.before.String(), New: p.after.String()}), true
	}
	p.before.Reset()
	p.after.Reset()
}

func (p *patchReader) endFile() {
	p.endHunk()
	for i, path := range p.paths {
		if i > 0 || !p.listed {
			p.edits = append(p.edits, contract.Edit{Path: path})
		}
	}
}
