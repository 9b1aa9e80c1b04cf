package process

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

// percentVariable holds "%". A command line has no escape for one, but cmd.exe
// does not read again what a variable gave it.
const percentVariable = "LIFELOOP_PERCENT"

// wrapBatch has cmd.exe run a batch file. Windows would do that by itself, but with
// arguments quoted for a C program, in which cmd.exe finds commands and variables.
func wrapBatch(cmd *exec.Cmd) error {
	extension := strings.ToLower(filepath.Ext(cmd.Path))
	if extension != ".cmd" && extension != ".bat" || cmd.SysProcAttr.CmdLine != "" {
		return nil
	}
	words := []string{batchQuote(filepath.Clean(cmd.Path))}
	for _, arg := range cmd.Args[min(1, len(cmd.Args)):] {
		if strings.ContainsAny(arg, "\r\n") {
			return fmt.Errorf("%s is a batch file, which cannot take an argument with a line break; name the program that it runs", cmd.Path)
		}
		words = append(words, batchQuote(arg))
	}
	line := strings.Join(words, " ")
	if strings.Contains(line, "%") {
		line = strings.ReplaceAll(line, "%", "%"+percentVariable+"%")
		cmd.Env = append(cmd.Environ(), percentVariable+"=%")
	}
	system, err := windows.GetSystemDirectory()
	if err != nil {
		return err
	}
	cmd.Path = filepath.Join(system, "cmd.exe")
	cmd.SysProcAttr.CmdLine = `cmd.exe /d /v:off /s /c "` + line + `"`
	return nil
}

// batchQuote makes a word of text, both for cmd.exe and for a program that the
// batch file hands it to. A plain word stays bare, since a script compares "%1".
// Only a doubled quote is safe from cmd.exe. Microsoft's C runtime reads it as one
// quote, but Go's also ends the quoted part there.
func batchQuote(text string) string {
	const plain = `abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.:/\`
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	parts := strings.Split(text, `"`)
	for i, part := range parts {
		// Backslashes before a quote count by halves.
		parts[i] += part[len(strings.TrimRight(part, `\`)):]
	}
	return `"` + strings.Join(parts, `""`) + `"`
}
