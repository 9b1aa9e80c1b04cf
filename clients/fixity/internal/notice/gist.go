package notice

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// fillerWords say nothing of what a rule is about.
	fillerWords list = " a an the any all some every each always please pls to of in on for with and or is are be it this that i me my we our you your " +
		"do should must make sure use using keep from now ever just also only here as at by when s t remember going forward project repo directly anymore again " +
		"el la los las un una de del en y que por favor siempre usa usar uses le les des du et toujours utilise utiliser der die das ein eine und bitte immer " +
		"o os um uma em sempre per il di и в на всегда пожалуйста 请 請 的 了 要 都 始 终 終 总 總 是 使 用 在 我 你 把 吧 常 必 항 상 을 를 은 는 이 가 로 으 해 하 세 요 줘 주 "
	negators list = " no not never don dont doesn shouldn mustn avoid stop instead rather without nunca jamás sin não sem ne pas jamais sans nicht nie niemals " +
		"kein keine keinen statt ohne non mai niet geen не нет никогда без вместо 不 别 別 勿 禁 没 "
	// These end the clause that they deny.
	lateNegators = "ない|ません|禁止|지 마|지마|금지"
	// termRunes is as much of a word as counts, which drops most endings in any language.
	termRunes = 6
)

// Tokens yields the words of a text, in lower case. In a script that puts no
// space between words, each character is one.
func Tokens(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		text := strings.ToLower(text)
		start := 0
		for i, r := range text {
			inWord, alone := classify(r)
			if inWord {
				continue
			}
			if start < i && !yield(text[start:i]) {
				return
			}
			start = i + utf8.RuneLen(r)
			if alone && !yield(text[i:start]) {
				return
			}
		}
		if start < len(text) {
			yield(text[start:])
		}
	}
}

func classify(r rune) (inWord, alone bool) {
	if r < utf8.RuneSelf {
		return 'a' <= r && r <= 'z' || '0' <= r && r <= '9', false
	}
	if unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar) {
		return false, true
	}
	return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark), false
}

// Term returns what counts of a token when rules are compared, or "".
func Term(token string) string {
	first, _ := utf8.DecodeRuneInString(token)
	if fillerWords.has(token) || negators.has(token) || unicode.Is(unicode.Hiragana, first) {
		return ""
	}
	token = stem(token)
	if runes := []rune(token); len(runes) > termRunes && !strings.ContainsFunc(token, unicode.IsDigit) {
		return string(runes[:termRunes])
	}
	return token
}

// A Gist holds the terms of a rule, and for each whether the rule denies it.
type Gist map[string]bool

// GistOf returns the gist of a rule, in any language.
func GistOf(rule string) Gist {
	gist := Gist{}
	for clause := range strings.FieldsFuncSeq(rule, func(r rune) bool { return strings.ContainsRune(",;.!(—，；。、！", r) }) {
		denied := containsAny(clause, lateNegators)
		for token := range Tokens(clause) {
			if denied && token == "forget" { // "don't forget to lint" asks for it
				denied = false
				continue
			}
			denied = denied || negators.has(token)
			if term := Term(token); term != "" {
				gist[term] = gist[term] || denied
			}
		}
	}
	return gist
}

// Compare reports whether two rules are about the same thing, and whether they
// then agree. One may add a few terms to the other. If each has a term of its
// own, as "answer in Dutch" and "answer in French" do, they are two rules.
func (g Gist) Compare(other Gist) (alike, agree bool) {
	if len(g) > len(other) {
		g, other = other, g
	}
	if len(g) == 0 || 5*len(g) < 3*len(other) {
		return false, false
	}
	agree = true
	for term, denied := range g {
		otherDenied, shared := other[term]
		if !shared {
			return false, false
		}
		agree = agree && denied == otherDenied
	}
	return true, agree
}

// Narrows reports whether a rule is about only a part of what an earlier one
// covers, as "no type hints in tests" is of "use type hints".
func Narrows(rule, earlier string) bool {
	const scopes list = " in inside under for on when while if unless during before after "
	general, scoped := GistOf(earlier), false
	for token := range Tokens(rule) {
		scoped = scoped || scopes.has(token)
		if _, shared := general[Term(token)]; scoped && !shared && Term(token) != "" {
			return true
		}
	}
	return false
}

// containsAny reports whether text holds one of the parts, separated by "|".
func containsAny(text, parts string) bool {
	for part := range strings.SplitSeq(parts, "|") {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}
