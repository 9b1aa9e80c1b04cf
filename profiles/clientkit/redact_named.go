package clientkit

import (
	"slices"
	"strings"
	"unicode"
)

// labelledValue finds the value after a label that starts at text[at:].
func labelledValue(text string, at int) (from, to int) {
	end := at + foldedLen(text[at:], labels)
	if end == at {
		return 0, 0
	}
	if strings.HasPrefix(text[end:], " ") {
		if n := foldedLen(text[end+1:], qualifiers); n > 0 {
			end += 1 + n
		}
	}
	from, to = namedValue("password", text[end:])
	return end + from, end + to
}

// abbreviatedValue finds the value after "pass" or "pw". Those have other
// meanings too, so it must be assigned and look like a password.
func abbreviatedValue(rest string) (from, to int) {
	from, how := skipSeparator(rest)
	if how != assigned {
		return 0, 0
	}
	const reach = 120 // a value that is turned down is scanned again
	rest = rest[:min(len(rest), from+reach)]
	from, to, _ = valueAt(rest, from)
	if value := rest[from:to]; len(value) > reach/2 || !looksChosen(value) || !strings.ContainsFunc(value, unicode.IsLetter) {
		return 0, 0
	}
	return from, to
}

// namedValue finds the value in rest, which follows the name of a secret.
func namedValue(name, rest string) (from, to int) {
	lower := strings.ToLower(name)
	isPassword := strings.HasPrefix(lower, "pass") || strings.HasSuffix(lower, "wort")
	from, link := skipSeparator(rest)
	owner := ownerLen(rest)
	if owner > 0 && isPassword {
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
	if isFolder := lower == "pwd" && startsWithAny(bare, "/~."); isFolder || isReference(strings.TrimPrefix(bare, "Bearer ")) {
		return 0, 0
	}
	from, to, quoted := valueAt(rest, from)
	value := rest[from:to]
	switch {
	case value == "", isCode(value, quoted):
		return 0, 0
	case link == assigned && (quoted || rest[0] == '=' || isPassword),
		link == assigned && isSetting(name, value, rest[to:]),
		isPasswordFlag(name) && value[0] != '-',
		(link == assigned || len(value) >= 6 && !isBystander(value)) && !isProse(value),
		isPassword && owner > 0 && quoted && span(value, isWordByte) == len(value),
		isPassword && link == stated && (quoted || len(value) >= 4 && !isProse(value)),
		isPassword && strings.HasPrefix(rest, " '") && from == len(" '"): // SQL
		return from, to
	}
	return 0, 0
}

func isPasswordFlag(name string) bool {
	keytool := strings.HasSuffix(name, "storepass") || strings.HasSuffix(name, "keypass")
	return strings.HasPrefix(name, "--") && strings.Contains(name, "pass") || name[0] == '-' && keytool
}

// isSetting knows a line of YAML or INI such as "DB_PASSWORD: word", where even
// a plain word is the password.
func isSetting(name, value, after string) bool {
	lower := strings.ToLower(name)
	named := strings.HasSuffix(lower, "_password") || strings.HasSuffix(lower, "-password") ||
		strings.HasSuffix(name, "_PASS") || strings.HasSuffix(name, "_SECRET")
	after = after[span(after, isBlank):]
	return named && span(value, isWordByte) == len(value) && (after == "" || startsWithAny(after, "\r\n#"))
}

// isBystander knows what only happens to come after a secret's name and a space,
// as in "token (3:14)", "jsonwebtoken @types/node" and "password VARCHAR(64)".
func isBystander(value string) bool {
	const longest = 120
	isPackage := value[0] == '@' && strings.Contains(value, "/")
	return len(value) < longest && (startsWithAny(value, "(|") || isPackage || strings.Contains(strings.ToLower(value), "char("))
}

// looksChosen reports whether a value is more like a password than like a word,
// a port, a path or code.
func looksChosen(value string) bool {
	return len(value) >= 6 && !isProse(value) && !isReference(value) && value[0] != '-' && !strings.ContainsAny(value, " :/(<[{")
}

// isCode knows what often follows a secret's name in source code: a type, a field,
// a mode of fetch, MySQL's "using password: YES" or its function, or what comes
// after a string that ends with the name.
func isCode(value string, quoted bool) bool {
	if quoted {
		return value == "include" || value == "omit" || value == "same-origin" || prefixLen(value, ", ", ");", " + ") > 0
	}
	types := []string{"string", "String", "str", "null", "None", "undefined", "await", "{", "YES", "NO"}
	return slices.Contains(types, value) || strings.EqualFold(value, "password(") || strings.HasSuffix(value, ".password") && isProse(value)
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
