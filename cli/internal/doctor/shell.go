package doctor

import (
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
)

const shellTimeout = 5 * time.Second

// checkShell starts the harness's shell as a hook would, to see whether its
// start-up files print. The harness takes that as the start of each answer.
func checkShell(ctx context.Context, config *harness.Config) []harness.Finding {
	if config.Shell == nil || runtime.GOOS == "windows" { // no bash runs hooks there
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, shellTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, config.Shell(), "-c", "true")
	cmd.WaitDelay = time.Second
	output, _ := cmd.Output() // a shell that fails shows as a hook that never fired
	if len(output) == 0 {
		return nil
	}
	return []harness.Finding{{
		Code: "shell_prints", Severity: harness.Broken,
		Message: fmt.Sprintf("%s runs hooks in a shell whose start-up file prints %.60q, which spoils each answer.", config.Program, output),
		Fix:     "Make that file ($BASH_ENV, .zshenv or config.fish) print only in an interactive shell, so that this prints nothing:",
		Command: shellquote.Join(cmd.Args...),
	}}
}
