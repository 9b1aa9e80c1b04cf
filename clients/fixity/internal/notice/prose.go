package notice

import (
	"iter"
	"strings"
)

// IDPrefix starts the id of a signal. A line that holds an id is Fixity's own
// output come back, and teaches nothing.
const IDPrefix = "fx-"

func isEcho(line string) bool {
	for {
		_, rest, found := strings.Cut(line, IDPrefix)
		if !found {
			return strings.Contains(line, "fixity.context_signal")
		}
		if len(rest)-len(strings.TrimLeft(rest, "0123456789abcdef")) >= 8 {
			return true
		}
		line = rest
	}
}

// prose yields the sentences that the writer speaks in their own voice: not
// code, quotations or the material that a line such as "Summarize this:" brings in.
func prose(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		fenced := false
		for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
			indented := strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t")
			line = strings.TrimSpace(line)
			if strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") {
				fenced = !fenced
				continue
			}
			if fenced || indented || line == "" || strings.ContainsAny(line[:1], `>#/<"{|$`) || isEcho(line) {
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

// clauses divides a sentence at commas, colons and dashes, and where "and" or
// "but" starts a rule. A contrast such as ", not npm" stays with its clause.
func clauses(sentence string) []string {
	for _, dash := range []string{" - ", " -- ", " — ", "—", " – "} {
		sentence = strings.ReplaceAll(sentence, dash, ", ")
	}
	for _, rule := range []string{" and never ", " and always ", " and don't ", " but never ", " but don't "} {
		// After "it should", what follows still describes it.
		if before, after, ok := strings.Cut(sentence, rule); ok && !split(before).contains("should|must|will|can") {
			sentence = strings.TrimSuffix(before, ",") + "," + rule + after
		}
	}
	var result []string
	for clause := range pieces(sentence, ",:") {
		w := split(clause)
		contrast := w.starts("not|instead of|rather than") || len(w) <= 3 && w.starts("never") && !lightVerbs.has(w[1:].first())
		if n := len(result); n > 0 && contrast && len(split(result[n-1]).skip(fillers)) > 0 {
			result[n-1] += " " + clause
		} else {
			result = append(result, clause)
		}
	}
	return result
}
