package clientkit

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const redacted = "[redacted]"

// Redact replaces the secrets in text with "[redacted]": private keys, tokens
// of well-known services, long random strings, passwords in URLs and in the
// command lines of common programs, and the value after a name such as password,
// api_key or Authorization, or after the word for a password in other languages.
//
// It goes by shape, so it misses a secret that looks like a word and has no
// such name before it. Redact before cutting text short, since half a secret
// may no longer look like one. A text with a secret may lose its colour codes,
// which would hide a name or a prefix.
//
// The scanner is our own because a client starts for each event. Compiling the
// 221 patterns of gitleaks 8.30.1 takes 13 to 16 ms, and they miss "mysql -p"
// and labels in other languages.
func Redact(text string) string {
	if plain := WithoutColors(text); len(plain) < len(text) {
		if safe := redact(plain); safe != plain {
			return safe
		}
	}
	return redact(text)
}

func redact(text string) string {
	var out strings.Builder
	var line command
	copied := 0
	for at := 0; at < len(text); {
		var from, to int
		end := at + span(text[at:], isWordByte)
		if end > at {
			if from, to = line.password(text, at, end); from == to {
				from, to = secretAt(text, at, end)
			}
		} else if end++; text[at] < utf8.RuneSelf {
			line.pass(text, at)
		} else if utf8.RuneStart(text[at]) {
			from, to = labelledValue(text, at)
		}
		if from < to {
			if copied == 0 {
				out.Grow(len(text))
			}
			out.WriteString(text[copied:from])
			out.WriteString(redacted)
			copied, end = to, to
		}
		at = end
	}
	if copied == 0 {
		return text
	}
	out.WriteString(text[copied:])
	return out.String()
}

// secretAt returns the bounds of a secret that the word text[start:end] begins
// or introduces, or an empty range.
func secretAt(text string, start, end int) (from, to int) {
	word, rest := text[start:end], text[end:]
	switch {
	case strings.HasSuffix(word, "-----BEGIN"):
		return start, start + privateKeyLen(text[start:], len(word))
	case strings.HasPrefix(rest, "://"):
		from, to = urlPassword(rest)
	case isToken(word):
		tail := rest[:span(rest, func(c byte) bool { return isWordByte(c) || strings.IndexByte(".+/=", c) >= 0 })]
		return start, end + len(strings.TrimRight(tail, "."))
	case word == "echo" || word == "printf":
		from, to = pipedPassword(rest)
	case word == "sudo" || word == "htpasswd" || word == "sqlplus":
		from, to = placedPassword(word, rest)
	case word == "passwd" && strings.HasSuffix(text[:start], "/etc/"):
	case word == "pass" || word == "Pass" || word == "pw" || word == "PW":
		from, to = abbreviatedValue(rest)
	case strings.EqualFold(word, "password") && strings.HasPrefix(rest, "("):
		from, to = hashedPassword(text[:start], rest)
	case strings.HasPrefix(rest, ">") && endsWithAny(text[:start], "<") && namesSecret(word):
		from, to = elementValue(rest)
	case namesSecret(word):
		from, to = namedValue(word, rest)
	case strings.EqualFold(word, "identified"):
		from, to = sqlPassword(rest)
	case strings.HasPrefix(rest, ":") && dsnPasswordLen(rest[1:]) > 0:
		from, to = 1, 1+dsnPasswordLen(rest[1:])
	default:
		if from, to = labelledValue(text, start); from == to && strings.ContainsAny(word, "_-") {
			return labelledValue(text, start+strings.LastIndexAny(word, "_-")+1)
		}
		return from, to
	}
	return end + from, end + to
}

// privateKeyLen measures the PEM or PGP block that text starts with. One that
// never ends runs to the end of the text.
func privateKeyLen(text string, labelAt int) int {
	label, _, _ := strings.Cut(text[labelAt:min(len(text), labelAt+40)], "-")
	if !strings.Contains(label, "PRIVATE KEY") {
		return 0
	}
	footer := "-----END" + label + "-----"
	if i := strings.Index(text, footer); i >= 0 {
		return i + len(footer)
	}
	return len(text)
}

// urlPassword finds the password in "://user:password@host".
func urlPassword(rest string) (from, to int) {
	const start = len("://")
	authority := rest[start:][:span(rest[start:], func(c byte) bool { return c > ' ' && c != '/' && c != '"' })]
	colon, at := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
	if colon < 0 || at < colon || isReference(authority[colon+1:at]) {
		return 0, 0
	}
	return start + colon + 1, start + at
}

// dsnPasswordLen measures the password in Go's "user:password@tcp(host)".
func dsnPasswordLen(text string) int {
	value := text[:span(text, func(c byte) bool { return c > ' ' && c != ':' })]
	if n := strings.Index(value, "@tcp("); n > 0 && !isReference(value) && value[:n] != "%s" {
		return n
	}
	return 0
}

// sqlPassword finds the password after IDENTIFIED, in "[WITH plugin] BY 'password'".
func sqlPassword(rest string) (from, to int) {
	const reach = 48
	quote := strings.IndexAny(rest[:min(len(rest), reach)], "'\"\n")
	if quote < len(" by ") || !strings.EqualFold(rest[quote-len(" by "):quote], " by ") {
		return 0, 0
	}
	if from, to, _ = valueAt(rest, quote); isReference(rest[from:to]) {
		return 0, 0
	}
	return from, to
}

// hashedPassword finds the password in SQL's "= PASSWORD('password')".
func hashedPassword(before, rest string) (from, to int) {
	if !endsWithAny(strings.TrimSuffix(before, " "), "=") || prefixLen(rest, `("`, "('") == 0 {
		return 0, 0
	}
	if from, to, _ = valueAt(rest, len("(")); isReference(rest[from:to]) {
		return 0, 0
	}
	return from, to
}

// elementValue finds the text of an XML element, in ">password</name>".
func elementValue(rest string) (from, to int) {
	from = len(">")
	to = from + span(rest[from:], func(c byte) bool { return c != '<' && c != '\n' })
	if !strings.HasPrefix(rest[to:], "</") || isReference(rest[from:to]) {
		return 0, 0
	}
	return from, to
}

func isToken(word string) bool {
	if len(word) < 20 {
		return false
	}
	prefixes := []string{
		"sk-", "sk_live_", "sk_test_", "rk_live_", "whsec_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_",
		"github_pat_", "glpat-", "xoxa-", "xoxb-", "xoxp-", "xoxs-", "xapp-", "AKIA", "ASIA", "AIza",
		"npm_", "pypi-", "hf_", "gsk_", "xai-", "dop_v1_", "shpat_", "AGE-SECRET-KEY-", "eyJ",
	}
	known := slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
	// The second test spares names such as npm_config_registry_url.
	return known && strings.ContainsFunc(word, func(r rune) bool { return isDigit(byte(r)) || isUpper(byte(r)) }) || isRandom(word)
}

// isRandom tells a generated string from a long identifier, whose lower-case
// runs are longer, and from a hash or a UUID, which has one case.
func isRandom(word string) bool {
	var upper, lower, digits, changes int
	for i := range len(word) {
		switch c := word[i]; {
		case isUpper(c):
			upper++
		case isLower(c):
			lower++
		case isDigit(c):
			digits++
		}
		if i > 0 && (isLower(word[i]) != isLower(word[i-1]) || isDigit(word[i]) != isDigit(word[i-1])) {
			changes++
		}
	}
	return len(word) >= 32 && digits > 0 && min(upper, lower) >= len(word)/5 && changes*5 >= len(word)*2
}

// span returns the length of the longest prefix whose bytes all pass.
func span(text string, pass func(byte) bool) int {
	n := 0
	for n < len(text) && pass(text[n]) {
		n++
	}
	return n
}

func startsWithAny(text, bytes string) bool {
	return text != "" && strings.IndexByte(bytes, text[0]) >= 0
}

func endsWithAny(text, bytes string) bool { return startsWithAny(text[max(0, len(text)-1):], bytes) }

func isBlank(c byte) bool { return c == ' ' || c == '\t' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool { return isLower(c) || isUpper(c) || isDigit(c) || c == '_' || c == '-' }
