package preview

import (
	"bytes"
	"fmt"
	"io"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
)

const (
	// maxMatchedBytes bounds the files whose lines are matched, which holds them many times over.
	maxMatchedBytes = 64 << 10
	contextLines    = 3
)

// WriteDiff writes the changes as a unified diff, to a writer that keeps its own errors.
func (p *Plan) WriteDiff(out io.Writer) {
	for _, file := range p.Files {
		name := func(contents []byte) string {
			if contents == nil {
				return "/dev/null"
			}
			return screen.Line(file.Label())
		}
		if max(len(file.Old), len(file.New)) > maxMatchedBytes {
			fmt.Fprintf(out, "--- %s\n+++ %s\n", name(file.Old), name(file.New))
			writeOneHunk(out, file.Old, file.New)
			continue
		}
		// The first line only repeats the names.
		_, hunks, _ := bytes.Cut(diff.Diff(name(file.Old), file.Old, name(file.New), file.New), []byte("\n"))
		_, _ = out.Write(hunks)
	}
}

// writeOneHunk replaces all from the first line that differs to the last.
func writeOneHunk(out io.Writer, before, after []byte) {
	head, tail := sharedLines(before, after)
	from, to := head, len(before)-tail
	for range contextLines {
		from, to = lineBefore(before, from), to+len(firstLine(before[to:]))
	}
	parts := [4][]byte{before[from:head], before[head : len(before)-tail], after[head : len(after)-tail], before[len(before)-tail : to]}
	span := func(changed []byte) string {
		count := countLines(parts[0]) + countLines(changed) + countLines(parts[3])
		return fmt.Sprintf("%d,%d", countLines(before[:from])+min(count, 1), count)
	}
	fmt.Fprintf(out, "@@ -%s +%s @@\n", span(parts[1]), span(parts[2]))
	for i, mark := range []string{" ", "-", "+", " "} {
		for line := range bytes.Lines(parts[i]) {
			_, _ = io.WriteString(out, mark)
			_, _ = out.Write(line)
			if line[len(line)-1] != '\n' {
				fmt.Fprint(out, "\n\\ No newline at end of file\n")
			}
		}
	}
}

// sharedLines returns the sizes of the whole lines that two texts start and end with.
func sharedLines(a, b []byte) (head, tail int) {
	for line := range bytes.Lines(a) {
		if !bytes.Equal(line, firstLine(b[head:])) {
			break
		}
		head += len(line)
	}
	for a, b = a[head:], b[head:]; len(a) > 0; {
		line := a[lineBefore(a, len(a)):]
		if !bytes.Equal(line, b[lineBefore(b, len(b)):]) {
			break
		}
		a, b, tail = a[:len(a)-len(line)], b[:len(b)-len(line)], tail+len(line)
	}
	return head, tail
}

func firstLine(text []byte) []byte {
	if i := bytes.IndexByte(text, '\n'); i >= 0 {
		return text[:i+1]
	}
	return text
}

// lineBefore returns the start of the line that ends at an offset.
func lineBefore(text []byte, end int) int { return bytes.LastIndexByte(text[:max(0, end-1)], '\n') + 1 }

func countLines(text []byte) (count int) {
	for range bytes.Lines(text) {
		count++
	}
	return count
}
