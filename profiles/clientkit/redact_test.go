package clientkit_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

func TestRedactTakesOutSecrets(t *testing.T) {
	// Tokens are joined here so that secret scanners do not take them for real.
	const made = "0000aaaa1111BBBB2222"
	for text, want := range map[string]string{
		"use sk-ant-" + made + ".":                                   "use [redacted].",
		"(ghp_" + made + ")":                                         "([redacted])",
		"AKIA" + "0000AAAA1111BBBB":                                  "[redacted]",
		"jwt eyJ" + made + ".eyJ" + made + ".c2ln ok":                "jwt [redacted] ok",
		"q7Zx2LmV9pR4tYb8NcK1wHs6DfJ3gAe5":                           "[redacted]",
		"postgres://app:p@ss@db:5432/x":                              "postgres://app:[redacted]@db:5432/x",
		"export DB_PASSWORD=letmein; run":                            "export DB_PASSWORD=[redacted]; run",
		`{"apiKey": "two words", "n": 1}`:                            `{"apiKey": "[redacted]", "n": 1}`,
		`{\"secret\":\"abc\"}`:                                       `{\"secret\":\"[redacted]\"}`,
		`password = "a\"b" next`:                                     `password = "[redacted]" next`,
		"password: swordfish":                                        "password: [redacted]",
		"my password is hunter2, ok?":                                "my password is [redacted], ok?",
		"mysql --password swordfish db":                              "mysql --password [redacted] db",
		"Authorization: Bearer abc123.def":                           "Authorization: Bearer [redacted]",
		"AWS_SECRET_ACCESS_KEY = ab/cd+12":                           "AWS_SECRET_ACCESS_KEY = [redacted]",
		"a\n-----BEGIN EC PRIVATE KEY" + "-----\nMIIE":               "a\n[redacted]",
		"-----BEGIN PRIVATE KEY-----\nx\n-----END PRIVATE KEY-----!": "[redacted]!",
	} {
		assert.Equal(t, want, clientkit.Redact(text))
		assert.Equal(t, want, clientkit.Redact(want), "a second pass")
	}
}

func TestRedactLeavesOrdinaryText(t *testing.T) {
	for _, text := range []string{
		"the token is expired, so reset the password and retry",
		"unexpected token: identifier",
		"token := lexer.Next()",
		"max_tokens=4096",
		`GITHUB_TOKEN="$TOKEN" make`,
		"commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
		"123e4567-e89b-12d3-a456-426614174000",
		"TestHTTP2ServerClosesIdleConnectionsAfterShutdown",
		"npm_config_registry_url and sk-learn",
		"https://example.com:8080/a@b and ssh://git@example.com/x",
		"-----BEGIN CERTIFICATE-----",
		"パスワードを変更",
	} {
		assert.Equal(t, text, clientkit.Redact(text))
	}
}

// A pass that rescanned the rest of the text at each name would not end.
func TestRedactScansOnce(t *testing.T) {
	for _, unit := range []string{"token:a.", "token=$", "a://", "token '", "-----BEGIN ", `token="`} {
		assert.NotEmpty(t, clientkit.Redact(strings.Repeat(unit, 200_000)))
	}
}

func TestRedactKeepsTextValid(t *testing.T) {
	part := rapid.SampledFrom([]string{"password", "token", "=", ":", " is ", " ", `"`, `\`, "'", "é", "://", "@", "1", "\n", "Bearer ", "-----BEGIN", " PRIVATE KEY"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(part).Draw(t, "parts"), "")
		assert.True(t, utf8.ValidString(clientkit.Redact(text)))
	})
}

func TestPrintable(t *testing.T) {
	assert.Equal(t, `\x1b[2Ja\r`+"\n\t"+`\u202e\u009b`+"日本\ufffd", clientkit.Printable("\x1b[2Ja\r\n\t\u202e\u009b日本\xff"))
}

func BenchmarkRedact(b *testing.B) {
	text := strings.Repeat("Please refresh the token in internal/auth/Client.go and run it. ", 512)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		clientkit.Redact(text)
	}
}
