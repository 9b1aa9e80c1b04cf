package handoff

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A request is the shape of a prompt. It is read with little knowledge of any
// language.
type request struct {
	// words counts what the user wrote, and size the part that says something.
	words, size float64
	stems       []string

	resumes  bool // it has a word such as "continue"
	reacts   bool // it opens as an answer does
	question bool
	command  bool // it is a slash command
	pasted   bool // it is mostly output or code
}

// maxReadBytes bounds the work on a long text, whose start tells enough.
const maxReadBytes = 4 << 10

// minPastedBytes tells output from an answer such as "2".
const minPastedBytes = 20

// reactions open a prompt that answers the agent, or closes its work.
const reactions = " actually also and but commit hmm hmmm it no so still that thats this wait well why yeah yep yes " +
	"aber ja mais nein non oui pero sí también да но нет 不对 还是 但是 "

// resumeMarks start the words that ask for earlier work to go on.
// A script with no spaces needs whole words here: 続 alone is also in "connection".
const resumeMarks = "continu|continú|carry on|go on |keep going|keep working|keep at it |resume |proceed|left off|pick up|pick it back|handoff|were we |" +
	"get back to it |finish the job |finish what |remaining work |remaining steps |" +
	"sigue|sigamos|seguir|retom|prosegu|prossig|repren|ripren|vai avanti|weiter |weiterma|weiterarb|fortfahr|" +
	"fahr fort|fahre fort|bitte fort |arbeit fort |fortsett|fortsätt|" +
	"verder|ga door|kontynu|dalej|pokrač|devam|lanjut|tiếp|продолж|продовж|дальше|继续|繼續|接着|続け|続き|続行|継続|계속|이어서|" +
	"ทำต่อ|ดำเนินการต่อ|ต่อเลย|ต่อไป|ต่อจาก|ต่อได้|تابع|استمر|जारी"

// leftOff are the words of "from where we left off" in the languages that need
// many for it. They are fillers in a prompt that resumes.
const leftOff = " arrêté arrêtés es est là nous où tu étais était aufgehört da dort haben hast wir wo donde dejamos dejaste lo nos quedamos " +
	"onde paramos parou você dove eravamo rimasti где места мы на остановился остановились с того ты чем чём "

// fillers say nothing of a task. A lone word never makes one, so this holds only
// what comes in runs, as in "yes, please go ahead".
const fillers = " a again ahead all am an and are be but can could did do does for from go good great have hello hey hi how i in is it its just let lets " +
	"looks me morning my next no not now of ok okay on one please s so sounds step sure t task thank thanks that the then there this to try up us was " +
	"we what where with work would yes you your " +
	"adelante bien bitte bom bonjour buenas buenos danke de días dia el favor gracias guten hallo hazlo hola ja la merci morgen obrigado oui por que sí sim vale "

// denseFillers are the same for scripts with no spaces.
const denseFillers = "好的吧请請你您谢謝了是嗯啊吗嗎呢"

func readRequest(prompt string) request {
	var r request
	if name, args, _ := strings.Cut(strings.Replace(prompt, "\n", " ", 1), " "); isSlashCommand(name) {
		if r.command = true; args == "" {
			return r
		}
		prompt = strings.Join(strings.FieldsFunc(name, isSeparator), " ") + " " + args
	}
	prose, pastedBytes := proseOf(prompt)
	prose = strings.ToLower(prose)
	r.pasted = pastedBytes > max(len(prose), minPastedBytes)
	r.reacts = strings.HasPrefix(prompt, "<") // a harness's own message
	r.question = asks(prose)
	r.resumes = resumes(prose)
	for word, weight := range wordsOf(prose) {
		r.reacts = r.reacts || r.size == 0 && r.words < 2 && strings.Contains(reactions, " "+word+" ")
		r.words += weight
		filler := strings.Contains(fillers, " "+word+" ") || strings.ContainsAny(word, denseFillers) || r.resumes && strings.Contains(leftOff, " "+word+" ")
		if !filler && strings.ContainsFunc(word, unicode.IsLetter) {
			r.size += weight
			r.stems = append(r.stems, stem(word))
		}
	}
	return r
}

// isSlashCommand tells "/review" from "/etc/hosts".
func isSlashCommand(word string) bool {
	return strings.HasPrefix(word, "/") && !strings.ContainsAny(word[1:], "/.")
}

// asks knows a question by its mark, or by a few words where that is often left out.
func asks(prose string) bool {
	prose = strings.TrimSpace(prose)
	last, _ := utf8.DecodeLastRuneInString(prose)
	first, _, _ := strings.Cut(prose, " ")
	return strings.ContainsRune("?？؟吗嗎呢", last) || strings.HasPrefix(prose, "¿") ||
		slices.Contains([]string{"how", "what", "what's", "why", "which"}, first) || strings.Contains(prose, "什么")
}

func resumes(prose string) bool {
	spaced := " " + strings.Join(strings.FieldsFunc(prose, isSeparator), " ") + " "
	for mark := range strings.SplitSeq(resumeMarks, "|") {
		if first, _ := utf8.DecodeRuneInString(mark); denseWeight(first) == 0 {
			mark = " " + mark
		}
		if strings.Count(spaced, mark) > nounsIn(spaced, mark) && !strings.Contains(spaced, " continuous") {
			return true
		}
	}
	return false
}

// nounsIn counts where a verb names a thing, as in "add a Continue button".
func nounsIn(spaced, mark string) int {
	if mark != " continu" && mark != " resume " && mark != " proceed" {
		return 0
	}
	return strings.Count(spaced, " a"+mark) + strings.Count(spaced, " the"+mark) + strings.Count(spaced, " my"+mark)
}

// novelty returns the share of the request's words that a text does not have.
func (r request) novelty(text string) float64 {
	known := map[string]bool{}
	for word := range wordsOf(strings.ToLower(shorten(text, maxReadBytes))) {
		known[stem(word)] = true
	}
	fresh := slices.DeleteFunc(slices.Clone(r.stems), func(stem string) bool { return known[stem] })
	return float64(len(fresh)) / float64(max(1, len(r.stems)))
}

// stem drops a word's ending, whatever its language.
func stem(word string) string {
	letters := []rune(word)
	if unicode.Is(unicode.Hangul, letters[0]) {
		return string(letters[:min(len(letters), 2)])
	}
	return string(letters[:min(len(letters), 5)])
}

// wordsOf yields each word and how much of a word it counts for. In a script
// with no spaces, each pair of neighbouring characters stands for one.
func wordsOf(text string) iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		for run := range strings.FieldsFuncSeq(text, isSeparator) {
			for run != "" {
				first, width := utf8.DecodeRuneInString(run)
				word, weight := run, denseWeight(first)
				if weight > 0 {
					_, second := utf8.DecodeRuneInString(run[width:])
					word = run[:width+second]
				} else {
					if end := strings.IndexFunc(run, func(r rune) bool { return denseWeight(r) > 0 }); end > 0 {
						word = run[:end]
					}
					weight, width = 1, len(word)
				}
				if !yield(word, weight) {
					return
				}
				run = run[width:]
			}
		}
	}
}

func isSeparator(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
}

// denseWeight is the part of a word that a character is in a script with no
// spaces, and 0 in any other.
func denseWeight(r rune) float64 {
	switch {
	case r < utf8.RuneSelf:
		return 0
	case unicode.Is(unicode.Han, r):
		return 0.5
	case unicode.In(r, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
		return 0.2
	}
	return 0
}
