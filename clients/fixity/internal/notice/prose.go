package notice

import (
	"iter"
	"strings"
)

// isEcho reports whether a line is Fixity's own output come back, which teaches nothing.
func isEcho(line string) bool {
	_, id, _ := cutID(line)
	return id != "" || strings.Contains(line, "fixity.context_signal")
}

// A fence is the mark that opened the block of code that a text is in, or "".
type fence string

// holds takes a text's next line, and reports whether it is part of such a block.
func (f *fence) holds(line string) bool {
	line = withoutBullet(strings.TrimSpace(line))
	if *f != "" {
		if strings.HasPrefix(line, string(*f)) && strings.Trim(line, "`~") == "" {
			*f = ""
		}
		return true
	}
	info := strings.TrimLeft(line, "`~")
	if mark := line[:len(line)-len(info)]; len(mark) >= len("```") && !strings.Contains(info, "`") {
		*f = fence(mark)
	}
	return *f != ""
}

func isIndented(line string) bool {
	return strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t")
}

// prose yields the sentences that the writer speaks in their own voice: not
// code, quotations or the material that a line such as "Summarize this:" brings in.
func prose(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var code fence
		for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
			inCode := code.holds(line) || isIndented(line)
			line = strings.TrimSpace(line)
			if inCode || line == "" || strings.ContainsAny(line[:1], `>#/<"{|$`) || isEcho(line) {
				continue
			}
			for sentence := range pieces(withoutBullet(line), ".!?;") {
				if !yield(sentence) {
					return
				}
			}
			if bringsMaterial(line) {
				return
			}
		}
	}
}

func withoutBullet(line string) string {
	marker, rest, _ := strings.Cut(line, " ")
	if list(" - * • . ) ").has(strings.TrimLeft(marker, "0123456789")) {
		return rest
	}
	return line
}

func bringsMaterial(line string) bool {
	if len(line) > maxText {
		return false
	}
	w := split(line)
	points := strings.HasSuffix(line, ":") || w.contains("below|following")
	return points && w.contains("summarize|summarise|translate|proofread|rewrite|review|says|said|wrote|contents|readme|thread|email|article|document|text")
}

// pieces cuts text after each mark that a space follows, outside quotes.
func pieces(text, marks string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, quoted := 0, false
		for i, r := range text {
			switch {
			case strings.ContainsRune("\"`“”", r):
				quoted = !quoted
			case r == ' ' && !quoted && i > start && strings.IndexByte(marks, text[i-1]) >= 0:
				if !yield(strings.TrimSpace(text[start:i])) {
					return
				}
				start = i
			}
		}
		if rest := strings.TrimSpace(text[start:]); rest != "" {
			yield(rest)
		}
	}
}
