package harness

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
)

// Bash is the [Config.Shell] of a harness that always uses bash.
func Bash() string { return "bash" }

// AccountShell is the [Config.Shell] of a harness that uses the account's own.
func AccountShell() string {
	accounts, _ := os.ReadFile("/etc/passwd") // macOS keeps them elsewhere
	for line := range strings.Lines(string(accounts)) {
		fields := strings.Split(strings.TrimSpace(line), ":")
		if len(fields) == 7 && fields[2] == strconv.Itoa(os.Getuid()) {
			return fields[6]
		}
	}
	return cmp.Or(os.Getenv("SHELL"), Bash())
}

// IsPowerShell reports whether a [Config.Shell] is PowerShell, outside Windows.
func IsPowerShell(shell string) bool {
	return runtime.GOOS != "windows" && filepath.Base(shell) == "pwsh"
}

// HasGitBash reports whether this is Windows with Git, which brings bash.
func HasGitBash() bool { return runtime.GOOS == "windows" && hasProgram("git") }

func hasProgram(name string) bool {
	_, err := exec.LookPath(name)
	return err == nil
}
