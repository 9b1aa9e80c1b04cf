package notice

import (
	"slices"
	"strings"
)

// These are the words that stand beside an id, in a lesson that names a signal.
const (
	// A model that answers in another language may translate "drop".
	dropWords list = " drop dropped withdraw withdrawn revoke revoked forget remove removed delete deleted retract retracted cancel cancelled " +
		"descartar descarta eliminar elimina quitar remover supprimer retirer entfernen löschen verwerfen rimuovi удалить отменить " +
		"删除 刪除 撤销 取消 移除 削除 撤回 삭제 "
	repeatWords list = " again repeat repeated repeats restated reiterated reaffirmed same see still applies confirmed "
	// asides add nothing to either.
	asides    list = " the this rule rules lesson lessons signal note old obsolete earlier previous both is was now by user as asked requested を "
	referring list = " see cf also related extends "
	// joiners may stand between an id and its rule.
	joiners = " ]):：,.—–-→"
)

// cutIDs returns the text around a line's first list of ids.
func cutIDs(line string) (before string, ids []string, after string) {
	before, id, after := cutID(line)
	for id != "" {
		ids = append(ids, id)
		between, next, rest := cutID(after)
		if between = strings.Trim(between, " ,、&/[]`*"); next == "" || between != "" && between != "and" {
			break
		}
		id, after = next, rest
	}
	return before, ids, after
}

// isFalseID reports whether a word, which is no id, is one that the agent made up or cut short.
func isFalseID(word string) bool {
	name, ok := strings.CutPrefix(strings.ToLower(strings.TrimRight(word, joiners)), IDPrefix)
	return ok && (name == "id" || name == "new" || strings.Trim(name, hexDigits) == "")
}

// pointOf returns the words of a text, less the asides.
func pointOf(text string) []string {
	return slices.DeleteFunc(slices.Collect(Tokens(text)), asides.has)
}

// saysDrop reports whether the text around an id withdraws its signal.
func saysDrop(before, after string) bool {
	point := pointOf(before)
	if len(point) == 0 {
		point = pointOf(after)
	}
	// Joining gives back a word of a script that has no spaces.
	return dropWords.has(strings.Join(point, "")) || strings.Join(point, " ") == "no longer applies"
}

// ruleBeside returns the rule that stands beside an id, or "" if the line only repeats its signal.
func ruleBeside(before, after string) string {
	text := strings.TrimLeft(strings.TrimPrefix(after, "`"), joiners)
	if lead, _ := cutAside(before); len(pointOf(lead)) > 2 {
		text = withoutCount(lead)
	}
	text = ruleIn(unwrap(strings.TrimRight(text, " [(`—–-")))
	if _, other, _ := cutID(text); other != "" || !slices.ContainsFunc(pointOf(text), func(word string) bool { return !repeatWords.has(word) }) {
		return ""
	}
	return text
}

// onlyRefers reports whether an id is in an aside such as "(see ID)", so that the rule is a new one.
func onlyRefers(before string) bool {
	_, aside := cutAside(before)
	return slices.ContainsFunc(pointOf(aside), referring.has)
}

// cutAside divides a text at a parenthesis that is still open at its end.
func cutAside(text string) (lead, aside string) {
	if at := strings.LastIndex(text, "("); at > strings.LastIndex(text, ")") {
		return text[:at], text[at:]
	}
	return text, ""
}

// withoutCount leaves the rule, of a line that was copied as Fixity tells it.
func withoutCount(line string) string {
	if at := strings.LastIndex(line, " ("); at >= 0 && strings.Contains(line[at:], ", last ") {
		line = line[:at]
	}
	return strings.TrimPrefix(line, "The user said: ")
}
