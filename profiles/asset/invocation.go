package asset

import (
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// An Invocation is the hook's command line for one profile on one harness.
//
// Its rendered forms never change between versions of Lifeloop, because some
// harnesses trust a hook by a digest of those bytes.
type Invocation struct {
	// Bin is the lifeloop program: a name to find on PATH, or an absolute path.
	Bin  string
	Host string
	// Profile is a built-in id, an absolute path, or a path from the project root.
	Profile string
	// Pin and StateDir are left out when empty.
	Pin      string
	StateDir string
}

// Args returns the program and its arguments.
func (v Invocation) Args() []string {
	args := []string{v.Bin, "hook", "--host", v.Host, "--profile", v.Profile}
	if v.Pin != "" {
		args = append(args, "--pin", v.Pin)
	}
	if v.StateDir != "" {
		args = append(args, "--state-dir", v.StateDir)
	}
	return args
}

// String returns the command line, quoted for a POSIX shell.
func (v Invocation) String() string {
	args := v.Args()
	for i, arg := range args {
		args[i] = quote(arg)
	}
	return strings.Join(args, " ")
}

const missingNotice = `{"systemMessage":"Lifeloop is not installed, so its hooks are off."}`

// Guarded returns the command line inside a guard for a shell. The guard turns
// every failure into exit 1, which no harness reads as "block", and a missing
// program into silence, or with notice set into a systemMessage for the user.
func (v Invocation) Guarded(notice bool) string {
	return guard(v.Bin, notice) + v.String() + " || exit 1"
}

func guard(bin string, notice bool) string {
	test := "command -v " + quote(bin) + " >/dev/null "
	if notice {
		// Not a { } group, which fish lacks: some harnesses use the account's own shell.
		test += "|| ! echo " + quote(missingNotice) + " "
	}
	return test + "|| exit 0; "
}

// ParseInvocation recognizes a command that runs the hook and nothing else,
// whether it was rendered here or written by hand.
func ParseInvocation(command string) (Invocation, bool) {
	words, err := shellquote.Split(command)
	if err == nil && len(words) > 2 {
		command = strings.TrimPrefix(strings.TrimPrefix(command, guard(words[2], false)), guard(words[2], true))
		words, err = shellquote.Split(command)
	}
	if err != nil {
		return Invocation{}, false
	}
	if n := len(words) - 3; n > 0 && slices.Contains([]string{"|| exit 0", "|| exit 1"}, strings.Join(words[n:], " ")) {
		words = words[:n]
	}
	if len(words) < 2 || words[1] != "hook" {
		return Invocation{}, false
	}
	v := Invocation{Bin: words[0]}
	flags := map[string]*string{"--host": &v.Host, "--profile": &v.Profile, "--pin": &v.Pin, "--state-dir": &v.StateDir}
	for i := 2; i < len(words); i++ {
		name, value, joined := strings.Cut(words[i], "=")
		if !joined {
			i++
		}
		if flags[name] == nil || i == len(words) {
			return Invocation{}, false
		}
		if !joined {
			value = words[i]
		}
		*flags[name] = value
	}
	if v.Host == "" || v.Profile == "" {
		return Invocation{}, false
	}
	return v, true
}

// quote is spelled out here because its output is frozen, and a library's is
// not. It parts a $ from what follows, since some harnesses expand $NAME in
// their settings whatever the quotes around it.
func quote(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:,+@"
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	return "'" + strings.NewReplacer("'", `'\''`, `\`, `'\\'`, "$", "$''").Replace(word) + "'"
}
