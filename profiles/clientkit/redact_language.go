package clientkit

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// labels are other languages' words for a password or a key, in lower case.
var labels = []string{
	"contraseña", "contrasena", "contrasenya", "clave", "senha", "palavra-passe", "mot de passe", "mot_de_passe", "mdp",
	"passwort", "kennwort", "wachtwoord", "lösenord", "passord", "adgangskode", "salasana", "hasło", "haslo", "heslo",
	"geslo", "lozinka", "jelszó", "parola", "parolă", "şifre", "şifresi", "şifrem", "sifre", "kata sandi", "kata laluan",
	"mật khẩu", "пароль", "парола", "лозинка", "токен", "κωδικός πρόσβασης", "κωδικός", "סיסמה", "סיסמא",
	"كلمة المرور", "كلمة السر", "رمز عبور", "पासवर्ड", "รหัสผ่าน",
	"密码", "密碼", "口令", "密钥", "秘钥", "密鑰", "金鑰", "令牌", "パスワード", "暗証番号", "トークン", "apiキー",
	"비밀번호", "비번", "패스워드", "암호", "토큰",
}

// qualifiers follow a label in the languages that say "password default".
var qualifiers = []string{
	"por defecto", "predeterminada", "padrão", "padrao", "inicial", "temporal", "temporária", "par défaut", "temporaire",
	"predefinita", "di default", "по умолчанию", "за замовчуванням", "mặc định",
}

// copulas stand between a name and its value in a sentence.
var copulas = []string{
	"is", "was", "es", "é", "est", "c'est", "è", "ist", "lautet", "är", "er", "on", "je", "to", "jest", "este", "adalah", "là",
	"это", "είναι", "היא", "هي", "है", "—", "–",
}

// particles do so in scripts that need no spaces. A longer one comes before its start.
var particles = []string{"就是", "都是", "默认是", "是", "均为", "都为", "默认为", "统一为", "设置为", "设为", "修改为", "改为", "改成", "为", "為", "は", "는", "은", "คือ"}

// prepositions start what says whose password it is, as in "password for root: x".
var prepositions = []string{"for", "FOR", "of", "de", "del", "do", "da", "du", "di", "para", "pour", "per", "für", "von", "vom", "voor", "van", "от", "для", "к"}

// foldedLen measures the one of the lower-case words that text starts with, in any case.
func foldedLen(text string, words []string) int {
	first, _ := utf8.DecodeRuneInString(text)
	var lower [utf8.UTFMax]byte
	utf8.EncodeRune(lower[:], unicode.ToLower(first))
	for _, word := range words {
		if word[0] == lower[0] && len(word) <= len(text) && strings.EqualFold(text[:len(word)], word) {
			return len(word)
		}
	}
	return 0
}

// prefixLen measures the first of the prefixes that text has, if any.
func prefixLen(text string, prefixes ...string) int {
	if i := slices.IndexFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) }); i >= 0 {
		return len(prefixes[i])
	}
	return 0
}

// wordLen measures the one of the words that text starts with, if any.
func wordLen(text string, words []string) int {
	for _, word := range words {
		if rest, ok := strings.CutPrefix(text, word); ok && prefixLen(rest, " ", ":", "：") > 0 {
			return len(word)
		}
	}
	return 0
}

// isUnspaced reports whether a character is of a script in which a sentence goes
// on right after a value, or is that script's punctuation.
func isUnspaced(r rune) bool {
	const thai, thaiEnd, cjk, emoji = 0x0e00, 0x0e7f, 0x2e80, 0x1f000
	return thai <= r && r <= thaiEnd || cjk <= r && r < emoji && r != utf8.RuneError
}
