package clientkit

import (
	"slices"
	"strings"
	"unicode"
)

// labelledValue finds the value after a label that starts at text[at:].
func labelledValue(text string, at int) (from, to int) {
	end := at + labelLen(text[at:])
	if end == at {
		return 0, 0
	}
	from, to = namedValue("password", text[end:])
	return end + from, end + to
}

// namedValue finds the value in rest, which follows the name of a secret.
func namedValue(name, rest string) (from, to int) {
	lower := strings.ToLower(name)
	isPassword := strings.HasPrefix(lower, "pass") || strings.HasSuffix(lower, "wort")
	from, link := skipSeparator(rest)
	if owner := ownerLen(rest); owner > 0 && isPassword {
		from, _ = skipSeparator(rest[owner:])
		from, link = owner+from, spaced
	}
	if from == 0 {
		return 0, 0
	}
	for _, scheme := range []string{"Bearer ", "Basic ", "token "} {
		if n := len(scheme); link == assigned && len(rest) >= from+n && strings.EqualFold(rest[from:from+n], scheme) {
			from += n
		}
	}
	bare := strings.TrimLeft(rest[from:], `\"'`+"`")
	if isFolder := lower == "pwd" && startsWithAny(bare, "/~."); isFolder || isReference(bare) {
		return 0, 0
	}
	from, to, quoted := valueAt(rest, from)
	value := rest[from:to]
	switch {
	case value == "", isCode(value, quoted):
		return 0, 0
	case link == assigned && (quoted || rest[0] == '=' || isPassword),
		strings.HasPrefix(name, "--") && strings.Contains(name, "pass") && value[0] != '-',
		(link == assigned || len(value) >= 6) && !isProse(value),
		isPassword && link == stated && (quoted || len(value) >= 4 && !isProse(value)),
		isPassword && strings.HasPrefix(rest, " '") && from == len(" '"): // SQL
		return from, to
	}
	return 0, 0
}

// isCode knows what often follows a secret's name in source code: a type, a field,
// a mode of fetch, or what comes after a string that ends with the name.
func isCode(value string, quoted bool) bool {
	if quoted {
		return value == "include" || value == "omit" || value == "same-origin" || prefixLen(value, ", ", ");", " + ") > 0
	}
	types := []string{"string", "String", "str", "null", "None", "undefined", "await", "{"}
	return slices.Contains(types, value) || strings.HasSuffix(value, ".password") && isProse(value)
}

// isReference reports whether a value stands for a secret, and is not one.
func isReference(value string) bool {
	return strings.HasPrefix(value, "$") || strings.HasPrefix(value, redacted)
}

// endings are those of the names of secrets.
var endings = []string{
	"password", "passwd", "passphrase", "_pass", "_pwd", "secret", "token", "credential", "credentials",
	"apikey", "accesskey", "secretkey", "privatekey", "accountkey", "api_key", "access_key", "secret_key",
	"private_key", "signing_key", "encryption_key", "secret_key_base", "authorization", "bearer", "cookie",
	"sshpass", "storepass", "keypass", "requirepass", "masterauth", "rediscli_auth", "_pw", "passwort", "kennwort", "wachtwoord",
}

func namesSecret(name string) bool {
	if len(name) < len("pwd") || len(name) > 80 {
		return false
	}
	name = strings.ReplaceAll(strings.ToLower(name), "-", "_")
	return name == "pwd" || slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// A link is how a value follows its name.
type link int

const (
	spaced   link = iota
	stated        // with "is"
	assigned      // with ":" or "="
)

// skipSeparator passes what stands between a name and its value: an assignment
// such as `": `, or in a sentence a space or a word such as "is".
func skipSeparator(rest string) (n int, how link) {
	n = span(rest, func(c byte) bool { return strings.IndexByte(`\"'*`, c) >= 0 })
	n += spaceLen(rest[n:])
	if word := max(wordLen(rest[n:], copulas), prefixLen(rest[n:], particles...)); word > 0 {
		n, how = n+word, stated
		n += spaceLen(rest[n:])
	}
	if operator := prefixLen(rest[n:], ":=", "=>", "=", ":", "：", "＝"); operator > 0 {
		n, how = n+operator, assigned
		n += prefixLen(rest[n:], "** ", "</strong>", "</b>") // a label in bold
	}
	return n + spaceLen(rest[n:]), how
}

// spaceLen measures the spaces that text starts with, the wide and unbreakable too.
func spaceLen(text string) int {
	return len(text) - len(strings.TrimLeftFunc(text, func(r rune) bool { return r == '\t' || unicode.Is(unicode.Zs, r) }))
}

// ownerLen measures " for the admin user" where a separator follows it.
func ownerLen(rest string) int {
	const mostWords, longestWord = 6, 40
	if !strings.HasPrefix(rest, " ") || wordLen(rest[1:], prepositions) == 0 {
		return 0
	}
	n := 0
	for range mostWords {
		n += 1 + span(rest[n+1:min(len(rest), n+longestWord)], func(c byte) bool { return c > ' ' && c != ':' && c != ',' })
		if _, how := skipSeparator(rest[n:]); how != spaced {
			return n
		}
		if !strings.HasPrefix(rest[n:], " ") || rest[n-1] == '.' {
			break
		}
	}
	return 0
}

// valueAt returns the bounds of the quoted string or the word at text[at:].
func valueAt(text string, at int) (from, to int, quoted bool) {
	for _, pair := range [][2]string{{`\"`, `\"`}, {`"`, `"`}, {"'", "'"}, {"`", "`"}, {"“", "”"}, {"„", "“"}, {"«", "»"}, {"「", "」"}} {
		if !strings.HasPrefix(text[at:], pair[0]) {
			continue
		}
		from = at + len(pair[0])
		for to = from; to < len(text) && text[to] != '\n' && prefixLen(text[to:], pair[:]...) == 0; to++ {
			if text[to] == '\\' && to+1 < len(text) {
				to++
			}
		}
		return from, to, true
	}
	word := text[at:]
	if end := strings.IndexFunc(word, func(r rune) bool { return r <= ' ' || r == '"' || r == '\'' || r == '`' || isUnspaced(r) }); end >= 0 {
		word = word[:end]
	}
	return at, at + len(strings.TrimRight(word, ".,;)}")), false
}

// isProse reports whether a value reads as a word or as code, as in "the token
// expired" or "token := lexer.Next()".
func isProse(value string) bool {
	short := len(value) < 24 || len(value) < 120 && strings.ContainsAny(value, "./(")
	return short && !strings.ContainsAny(value, "0123456789!@#%^+")
}
