package clientkit_test

import (
	"regexp"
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

// In each text, the secret is between ‹ and ›.
func TestRedactTakesOutPasswords(t *testing.T) {
	for _, marked := range []string{
		"mysql -uroot -p‹letmein› shop",
		"run `mysqldump -e 'a; b' -p'‹two words›' shop` again",
		"docker exec db /usr/bin/mariadb \\\r\n  -p‹letmein›",
		`["mysql", "-u", "root", "-p‹letmein›"]`,
		`["sshpass", "-p", "‹letmein›", "ssh"]`,
		"sshpass -p ‹letmein› rsync -p a b",
		"curl -s 'https://example.com/?a=1&b=2' -u bob:‹letmein› | sort -u a:b",
		`curl.exe --user="bob:‹let me in›"`,
		"curl -u bob:'‹letmein›' example.com",
		"redis-cli -h db -a ‹letmein› ping",
		"docker login -u bob -p ‹letmein› example.com",
		"sqlcmd -S db -U sa -P '‹letmein›'",
		"smbclient //a/b -U bob%‹letmein›",
		"openssl pkcs12 -passin pass:‹letmein› -passout pass:‹other›",
		"wget --http-password ‹letmein› example.com",
		"PGPASSWORD=‹letmein› psql -p 5432",
		"echo ‹letmein› | sudo -S make install",
		"echo ‹letmein›|sudo -k -S true",
		`printf '%s' "‹let me in›" | docker login --password-stdin`,
		"sudo -S true <<< '‹letmein›'",
		"htpasswd -bc users bob ‹letmein› && ls",
		"sqlplus scott/‹tiger›@db",
		"Server=db;Uid=sa;Pwd=‹letmein›;",
		"root:‹letmein›@tcp(db:3306)/shop",
		"CREATE USER a IDENTIFIED WITH caching_sha2_password BY '‹letmein›';",
		"ALTER ROLE a WITH PASSWORD '‹letmein›';",
		"the password for the admin user is ‹hunter2›.",
		"**Password:** ‹letmein›",
		"<b>Password:</b> ‹letmein›",
		"la contraseña de la base de datos es ‹hunter2›, gracias",
		"DB_CONTRASEÑA=‹letmein›",
		"a senha é ‹hunter2›",
		"Das Datenbankpasswort lautet „‹geheim›“.",
		"Mot de passe\u00a0: ‹soleil›",
		"Пароль от базы: ‹секрет123›",
		"пароль — ‹hunter2›",
		"数据库密码是‹abc123›，请连接",
		"密码：‹letmein›。",
		"password：‹letmein›",
		"パスワードは「‹ひみつ›」です",
		"비밀번호는 ‹1234›입니다",
		"mật khẩu là ‹hunter2›",
		"**Contraseña por defecto**: `‹letmein›`",
		"Le mot de passe par défaut pour la base est `‹soleil›`.",
		"entre com a senha padrão ‹135790›.",
		"(пароль по умолчанию: ‹letmein›)",
		"用户名和密码都是：`‹letmein›`",
		"db:\r\n  POSTGRES_PASSWORD: ‹letmein›\r\n  SMTP_PASS: ‹other› # mail\n  JWT_SECRET: ‹words-only›",
		"admin_password = ‹letmein›",
		"user: bob, pass: ‹hunter2›",
		"auth: {user: 'bob', pass: '‹hunter2›'}",
		"<password>‹letmein›</password>",
		"SET PASSWORD = PASSWORD('‹letmein›');",
		"update user set authentication_string=password('‹letmein›');",
		"SET PASSWORD FOR 'bob'@'%' = '‹letmein›';",
		"keytool -list -storepass ‹letmein›",
		"./load -h db -P 3306 -u bob -p ‹hunter2› -w 80",
		"python sync.py --user bob@example.com -P '‹hunter2!›'",
	} {
		want := regexp.MustCompile("‹.*?›").ReplaceAllString(marked, "[redacted]")
		assert.Equal(t, want, clientkit.Redact(strings.NewReplacer("‹", "", "›", "").Replace(marked)))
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
		"パスワードは8文字以上",
		"密码：必须很长",
		"la contraseña es incorrecta",
		"mkdir -p a && ssh -p 22 host && docker run -p 80:80 web",
		"docker run --name mongo -p 27017:27017 mongo",
		"docker exec mongo mkdir -p /data",
		"sshpass -f file ssh -p 22 host",
		"mysql -u root -p shop -P3306; tar -pxf a",
		"mysql -p$PASSWORD, or `mysql -p` to be asked",
		"ls /var/lib/mysql -pla",
		`curl -u "bob:$PASSWORD" example.com`,
		"echo deb | sudo tee -S list",
		"PWD=/home/user",
		`{password: string; credentials: "include", password: form.password}`,
		`print("token:", token, "ok")`,
		"postgres://app:${PASSWORD}@db/x",
		"mysql -u root -p shop2024",
		"journalctl -u web -p warning; pg_dump -U app -p 15432; podman run -u app -p 8080:80 web; diff -u -p file123 b",
		"npm install jsonwebtoken @types/node20",
		"Unexpected token (120:14)",
		"password VARCHAR(64) NOT NULL",
		"Access denied for user 'bob' (using password: YES)",
		"-v /etc/passwd:/etc/passwd:ro",
		"headers.Authorization = `Bearer ${key}`",
		"--- PASS: TestHTTP2\npass: 100.0%, second pass: cleanup",
		"DB_PASSWORD: not set\ndb_password = settings.db_password\nfirst_pass = True",
		"login <password> <host>, <password>${env.KEY}</password>",
		"form.password('confirmation')",
		"Cambiar la contraseña por defecto es obligatorio.",
	} {
		assert.Equal(t, text, clientkit.Redact(text))
	}
}

// A pass that rescanned the rest of the text at each name would not end.
func TestRedactScansOnce(t *testing.T) {
	for _, unit := range []string{
		"token:a.", "token=$", "a://", "token '", "-----BEGIN ", `token="`,
		"mysql ", "curl -u", "curl -u a", "echo ", "echo a|", "密码", "пароль:a.", "senha de ", "密码「", "pwd=/", "a:", "sqlplus ", "htpasswd -b ",
		"-u ", "-u a -p ", "pass:", "pass:a.", "<token>", "=password(", "token*(", "a_password:", "senha padrão ",
	} {
		assert.NotEmpty(t, clientkit.Redact(strings.Repeat(unit, 200_000)))
	}
}

func TestRedactKeepsTextValid(t *testing.T) {
	part := rapid.SampledFrom([]string{
		"password", "token", "=", ":", " is ", " ", `"`, `\`, "'", "é", "://", "@", "1", "\n", "Bearer ", "-----BEGIN", " PRIVATE KEY",
		"密码", "是", "「", "пароль", " de ", "curl -u", "mysql -p", "echo ", "|sudo -S", "`", "identified by ", "htpasswd -b ", "sqlplus ", "/", "<<<",
		" -u ", " -p ", "pass", "<", ">", "</", "(", "senha padrão",
	})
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
