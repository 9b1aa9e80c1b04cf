package claudehooks

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
	"github.com/lifeloop-dev/lifeloop/profiles/process"
)

// The variables that a hook's command may also name as ${NAME}.
const (
	projectDirVariable = "CLAUDE_PROJECT_DIR"
	pluginRootVariable = "CLAUDE_PLUGIN_ROOT"
	pluginDataVariable = "CLAUDE_PLUGIN_DATA"
)

// variables returns what Claude Code sets for a hook.
func (c *Client) variables(event string) []string {
	project := c.Dir
	if own := os.Getenv(projectDirVariable); own != "" && c.Likeness.Same {
		project = own
	}
	env := []string{projectDirVariable + "=" + project}
	if root := pluginRoot(c.Profile.Hooks); root != "" {
		data := filepath.Join(c.StateDir, "plugins", c.Profile.ID)
		_ = os.MkdirAll(data, 0o700) // a hook that needs it will say so
		env = append(env, pluginRootVariable+"="+root, pluginDataVariable+"="+data)
	}
	if event == sessionStart && !c.Likeness.Same {
		// No other harness reads it, and a hook may write to it without looking.
		env = append(env, "CLAUDE_ENV_FILE="+os.DevNull)
	}
	return env
}

// argv fills in the folders. For a shell it leaves a path that could be taken for
// syntax to the shell's own expansion.
func (r Run) argv() []string {
	var pairs []string
	for _, variable := range slices.Backward(r.Env) {
		name, value, _ := strings.Cut(variable, "=")
		safe := r.Hook.Args != nil || strings.Trim(value, alphanumeric+"_-./:+@") == ""
		if safe && slices.Contains([]string{projectDirVariable, pluginRootVariable, pluginDataVariable}, name) {
			pairs = append(pairs, "${"+name+"}", value)
		}
	}
	argv := append([]string{r.Hook.Command}, r.Hook.Args...)
	for i, arg := range argv {
		if strings.Contains(arg, "${") {
			argv[i] = strings.NewReplacer(pairs...).Replace(arg)
		}
	}
	shell, powerShell := "/bin/sh", "pwsh"
	if runtime.GOOS == "windows" {
		shell, powerShell = "bash", "powershell" // Claude Code runs a hook in Git Bash there
	}
	switch {
	case r.Hook.Args != nil:
		return argv
	case r.Hook.Shell == "powershell":
		return []string{powerShell, "-NoProfile", "-NonInteractive", "-Command", strings.ReplaceAll(argv[0], "${CLAUDE_", "${env:CLAUDE_")}
	}
	return []string{shell, "-c", argv[0]}
}

// An ending is how a hook's process ended. With err set, it has no exit code.
type ending struct {
	stdout, stderr string
	code           int
	err            error
	// garbled says why stdout is not text.
	garbled error
	// leftOpen is set if a process that it left behind kept stdout open.
	leftOpen bool
}

func (r Run) execute(ctx context.Context, env []string) ending {
	timeout := r.Hook.timeout()
	late := &router.Error{Class: contract.FailureTimeout, Err: fmt.Errorf("no answer within %v; raise the hook's timeout", timeout)}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, late)
	defer cancel()

	cmd := &exec.Cmd{Args: r.argv(), Dir: r.Dir}
	cmd.Env = slices.Concat(cmd.Environ(), r.Env, env)
	result, err := process.Run(ctx, cmd, process.Options{Input: r.Input})
	if result == nil {
		return ending{err: err}
	}
	return endingOf(result, err)
}

func endingOf(result *process.Result, err error) ending {
	end := ending{leftOpen: result.LeftOpen}
	end.stdout, end.garbled = textOf(result.Stdout)
	// A reason that is garbled still blocks.
	stderr, _ := textOf(result.Stderr)
	end.stderr = strings.ReplaceAll(stderr, "\x00", "")
	switch exit, failed := errors.AsType[*exec.ExitError](err); {
	case failed && exit.Exited():
		end.code = exit.ExitCode()
	case errors.Is(err, process.ErrOverflow):
		end.err = fmt.Errorf("it %w", err)
	default:
		end.err = err
	}
	return end
}

// textOf replaces what is not valid UTF-8, as Claude Code does.
func textOf(output []byte) (string, error) {
	text, err := process.Text(output)
	return strings.ToValidUTF8(string(text), "\ufffd"), err
}
