package clientkit

import (
	"slices"
	"strings"
)

// namedValue finds the value in rest, if the word before it names a secret.
func namedValue(name, rest string) (from, to int) {
	if !namesSecret(name) {
		return 0, 0
	}
	from, assigned := skipSeparator(rest)
	if from == 0 {
		return 0, 0
	}
	for _, scheme := range []string{"Bearer ", "Basic ", "token "} {
		if n := len(scheme); assigned && len(rest) >= from+n && strings.EqualFold(rest[from:from+n], scheme) {
			from += n
		}
	}
	// A reference to a secret is not one.
	if bare := strings.TrimLeft(rest[from:], `\"'`+"`"); strings.HasPrefix(bare, "$") || strings.HasPrefix(bare, redacted) {
		return 0, 0
	}
	from, to, quoted := valueAt(rest, from)
	value := rest[from:to]
	switch {
	case value == "":
		return 0, 0
	case assigned && (quoted || rest[0] == '=' || strings.HasPrefix(strings.ToLower(name), "pass")),
		strings.HasPrefix(name, "--pass") && value[0] != '-',
		(assigned || len(value) >= 6) && !isProse(value):
		return from, to
	}
	return 0, 0
}

func namesSecret(name string) bool {
	if len(name) < len("pwd") || len(name) > 80 {
		return false
	}
	name = strings.ReplaceAll(strings.ToLower(name), "-", "_")
	endings := []string{
		"password", "passwd", "passphrase", "_pass", "_pwd", "secret", "token", "credential", "credentials",
		"apikey", "accesskey", "secretkey", "privatekey", "accountkey", "api_key", "access_key", "secret_key",
		"private_key", "signing_key", "encryption_key", "secret_key_base", "authorization", "bearer", "cookie",
	}
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// skipSeparator passes what stands between a name and its value: an assignment
// such as `": `, or in a sentence a space or "is".
func skipSeparator(rest string) (n int, assigned bool) {
	isBlank := func(c byte) bool { return c == ' ' || c == '\t' }
	n = span(rest, func(c byte) bool { return strings.IndexByte(`\"'*`, c) >= 0 })
	n += span(rest[n:], isBlank)
	if strings.HasPrefix(rest[n:], "is ") || strings.HasPrefix(rest[n:], "is:") {
		n += len("is")
	}
	for _, operator := range []string{":=", "=>", "=", ":"} {
		if strings.HasPrefix(rest[n:], operator) {
			n, assigned = n+len(operator), true
			break
		}
	}
	return n + span(rest[n:], isBlank), assigned
}

// valueAt returns the bounds of the quoted string or the word at text[at:].
func valueAt(text string, at int) (from, to int, quoted bool) {
	for _, quote := range []string{`\"`, `"`, "'", "`"} {
		if !strings.HasPrefix(text[at:], quote) {
			continue
		}
		from = at + len(quote)
		for to = from; to < len(text) && text[to] != '\n' && !strings.HasPrefix(text[to:], quote); to++ {
			if text[to] == '\\' && to+1 < len(text) {
				to++
			}
		}
		return from, to, true
	}
	word := text[at:][:span(text[at:], func(c byte) bool { return c > ' ' && strings.IndexByte("\"'`", c) < 0 })]
	return at, at + len(strings.TrimRight(word, ".,;)}")), false
}

// isProse reports whether a value reads as a word or as code, as in "the token
// expired" or "token := lexer.Next()".
func isProse(value string) bool {
	short := len(value) < 24 || len(value) < 120 && strings.ContainsAny(value, "./(")
	return short && !strings.ContainsAny(value, "0123456789!@#%^+")
}
