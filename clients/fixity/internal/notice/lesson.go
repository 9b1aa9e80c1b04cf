package notice

import (
	"slices"
	"strings"
	"unicode"
)

const (
	// labels start a lesson. A model that answers in another language may translate the word.
	labels = "lesson|lección|leçon|lektion|lição|lezione|урок|教训|教訓|교훈"
	// maxLessons bounds what one reply can teach.
	maxLessons = 8
	emphasis   = "*_` "

	noneWords   list = " none nothing na nil null ninguna ninguno nada aucune aucun rien keine nenhuma nessuna нет 无 無 没有 暂无 なし 特になし 없음 "
	nonePhrases      = "n/a|not applicable|not needed|no lesson|no lessons|no new lesson|no new lessons|no new standing|" +
		"no standing|no lasting|no durable|nothing to|nothing new|nothing here|nothing lasting|nothing worth|nothing this|there is no lesson"
	// noneEndings follow the noun in "no general rule to record", and not in "no rule files in the root".
	noneEndings = "to|was|were|stated|given|found|needed|applies|here|this|from|in this|for this"
	// placeholders are the instruction's own words, which a model may copy before its rule.
	placeholders = "NEW RULE |NEW RULE:|RULE:|New rule:|new rule:|Rule:|(changed)|(updated)|changed:|updated:"
)

// A Lesson is one line with which an agent ends its reply.
type Lesson struct {
	// Line is all that follows the label.
	Line string
	// Text is the rule. It is empty if the lesson only names a signal.
	Text string
	// ID is the signal that it repeats, replaces with Text, or drops.
	ID   string
	Drop bool
}

// Lessons returns the lessons that end a reply. A label in code, in a quotation
// or before more of the reply is none.
func Lessons(reply string) []Lesson {
	var lessons []Lesson
	for _, line := range closingLines(reply) {
		for _, lesson := range readLine(line) {
			if len(lessons) < maxLessons && !slices.Contains(lessons, lesson) {
				lessons = append(lessons, lesson)
			}
		}
	}
	return lessons
}

// closingLines returns what follows each label in the reply's last run of them.
func closingLines(reply string) []string {
	var run []string
	var code fence
	awaited := false // a label stood alone, so its lessons are on the lines below
	for line := range strings.Lines(reply) {
		inCode := code.holds(line) || isIndented(line) && strings.TrimSpace(line) != ""
		line = strings.TrimSpace(line)
		if !inCode && (strings.Trim(line, "-*_= ") == "" || isDirective(line)) {
			continue
		}
		rest, labelled := afterLabel(line)
		switch {
		case inCode || strings.HasPrefix(line, ">"):
			run, awaited = nil, false
		case labelled:
			if awaited = rest == ""; !awaited {
				run = append(run, splitAtLabels(rest)...)
			}
		case awaited && (len(run) == 0 || withoutBullet(line) != line):
			run = append(run, withoutBullet(line))
		default:
			run, awaited = nil, false
		}
	}
	return run
}

// isDirective reports whether a line is one such as ::git-commit{...}, which an
// app has the agent put last, and hides.
func isDirective(line string) bool {
	return strings.HasPrefix(line, "::") && strings.HasSuffix(line, "}")
}

// afterLabel returns what follows the label that starts a line, however decorated.
func afterLabel(line string) (rest string, ok bool) {
	colon := strings.IndexAny(line, ":：")
	if colon < 0 {
		return "", false
	}
	head := withoutBullet(line[:colon])
	word := strings.TrimFunc(head, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	opening, closing, _ := strings.Cut(head, word)
	if !isLabel(word) || strings.ContainsAny(opening, "\"'“‘«「<|/") {
		return "", false
	}
	rest = strings.TrimSpace(strings.TrimLeft(line[colon:], ":："))
	// What opened before the label closes either at the colon or at the line's end.
	if open := opening[len(strings.TrimRight(opening, "*_`([")):]; open != "" && strings.TrimSpace(closing) == "" {
		marks := []byte(strings.ReplaceAll(strings.ReplaceAll(open, "(", ")"), "[", "]"))
		slices.Reverse(marks)
		if rest, ok = strings.CutPrefix(rest, string(marks)); !ok {
			rest = strings.TrimSuffix(strings.TrimSuffix(rest, "."), string(marks))
		}
	}
	return strings.TrimSpace(rest), true
}

func isLabel(word string) bool {
	return slices.Contains(strings.Split(labels, "|"), strings.ToLower(word))
}

// splitAtLabels divides the lessons that share a line.
func splitAtLabels(line string) []string {
	return strings.Split(strings.ReplaceAll(line, "**Lesson:**", "Lesson:"), " Lesson: ")
}

// HasLabel reports whether a label stands anywhere in a text, as it does in one
// that asks the agent for a lesson.
func HasLabel(text string) bool {
	text = strings.ToLower(text)
	for label := range strings.SplitSeq(labels, "|") {
		for _, rest, ok := strings.Cut(text, label); ok; _, rest, ok = strings.Cut(rest, label) {
			if next := strings.TrimLeft(rest, emphasis); strings.HasPrefix(next, ":") || strings.HasPrefix(next, "：") {
				return true
			}
		}
	}
	return false
}

// readLine returns the lesson that follows a label, once for each signal that it names.
func readLine(line string) []Lesson {
	line = unwrap(line)
	before, ids, after := cutIDs(line)
	if ids == nil {
		if text := ruleIn(line); text != "" {
			return []Lesson{{Line: line, Text: text}}
		}
		return nil
	}
	lesson := Lesson{Line: line, Drop: saysDrop(before, after)}
	if !lesson.Drop {
		lesson.Text = ruleBeside(before, after)
	}
	if lesson.Text != "" && onlyRefers(before) {
		return []Lesson{lesson}
	}
	var lessons []Lesson
	for _, lesson.ID = range ids {
		lessons = append(lessons, lesson)
	}
	return lessons
}

// ruleIn returns the rule that a text states, or "".
func ruleIn(text string) string {
	for placeholder := range strings.SplitSeq(placeholders, "|") {
		if rest, ok := strings.CutPrefix(text+" ", placeholder); ok {
			text = unwrap(strings.TrimLeft(rest, joiners))
		}
	}
	first, rest, _ := strings.Cut(text, " ")
	if isFalseID(first) {
		return ruleIn(strings.TrimLeft(rest, joiners))
	}
	if saysNone(text) || dropWords.has(strings.ToLower(first)) && isFalseID(rest) {
		return ""
	}
	return text
}

// unwrap removes the quotes and emphasis that enclose a whole text.
func unwrap(text string) string {
	text = strings.TrimSpace(text)
	for _, pair := range [][2]string{{"**", "**"}, {"*", "*"}, {"_", "_"}, {"`", "`"}, {`"`, `"`}, {"'", "'"}, {"“", "”"}, {"«", "»"}, {"「", "」"}, {"(", ")"}} {
		inner, opens := strings.CutPrefix(text, pair[0])
		inner, closes := strings.CutSuffix(strings.TrimSuffix(inner, "."), pair[1])
		if opens && closes && !strings.Contains(inner, pair[1]) {
			return unwrap(inner)
		}
	}
	return text
}

// saysNone reports whether a line declines to give a lesson, or is too short to be one.
func saysNone(line string) bool {
	tokens := slices.Collect(Tokens(line))
	if len(tokens) < 2 || split(line).starts(nonePhrases) || tokens[0] == "none" && tokens[1] != "of" {
		return true
	}
	const nouns list = " rule rules preference preferences "
	if w := split(line); w.first() == "no" {
		if at := slices.IndexFunc(w[:min(len(w), 4)], nouns.has); at > 0 && (at == len(w)-1 || w[at+1:].starts(noneEndings)) {
			return true
		}
	}
	opening := strings.FieldsFunc(strings.ToLower(line), unicode.IsPunct)
	return len(opening) > 0 && noneWords.has(strings.TrimSpace(opening[0]))
}
