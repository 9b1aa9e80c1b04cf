//go:build breaks

package breaks

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
	"github.com/lifeloop-dev/lifeloop/tools/internal/release"
	"github.com/lifeloop-dev/lifeloop/tools/internal/repo/repotest"
)

// A clone is a throwaway copy in which every module has one untagged release.
type clone struct {
	*repotest.Repo
	gate string
}

// An answer is the JSON of any of the gate's commands.
type answer struct {
	Status            check.Status
	Bumps             map[string]string
	Steps             []release.Step
	Results, Blockers []check.Result
}

func (a answer) String() string {
	var text strings.Builder
	check.Print(&text, slices.Concat(a.Results, a.Blockers))
	return text.String()
}

// run runs the gate, which must exit with the code.
func (c *clone) run(code int, command string, flags ...string) answer {
	c.T.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(c.T.Context(), c.gate, slices.Concat(strings.Fields(command), flags, []string{"--json"})...)
	cmd.Dir, cmd.Stderr = c.Root, &stderr
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	output, err := cmd.Output()
	var said answer
	require.NoError(c.T, json.Unmarshal(output, &said), "gate %s: %v\n%s", command, err, &stderr)
	require.Equal(c.T, code, cmd.ProcessState.ExitCode(), "gate %s:\n%s%s", command, said, &stderr)
	return said
}

// find lists the files under a git pathspec that match a pattern, tests aside.
// Cases search for what they edit, so that moving a file spoils none of them.
func (c *clone) find(under, pattern string) []string {
	c.T.Helper()
	names := strings.Split(c.Git("ls-files", "--cached", "--others", "--", under), "\n")
	names = slices.DeleteFunc(names, func(name string) bool {
		return name == "" || strings.HasSuffix(name, "_test.go") || !regexp.MustCompile(pattern).MatchString(c.Read(name))
	})
	require.NotEmpty(c.T, names, "nothing under %s matches %s; update this case", under, pattern)
	return names
}

// replace rewrites every match of a pattern under a git pathspec.
func (c *clone) replace(under, pattern, with string) {
	c.T.Helper()
	for _, name := range c.find(under, pattern) {
		c.Write(name, regexp.MustCompile(pattern).ReplaceAllString(c.Read(name), with))
	}
}

func replacing(under, pattern, with string) func(*clone) {
	return func(c *clone) { c.replace(under, pattern, with) }
}

func writing(name, text string) func(*clone) {
	return func(c *clone) { c.Write(name, text) }
}

// latest returns a module's newest version.
func (c *clone) latest(module string) string {
	file, err := release.ReadFile(c.Root)
	require.NoError(c.T, err)
	return file.Latest(module)
}

// list records a release by hand, as one who would get round gate bump.
func (c *clone) list(module, version string) {
	c.replace(release.FileName, fmt.Sprintf(`("%s": \[[^\]]*)\]`, module), fmt.Sprintf(`$1, "%s"]`, version))
}

func (c *clone) bury(module, covers, redirect, after string) {
	text := fmt.Sprintf("---\nmodule: %s\ncovers: [%q]\nredirect: %q\nremovable_after: %s\n---\n", module, covers, redirect, after)
	for _, section := range []string{"Readers and writers", "Migration", "Rollback", "Approval", "Removal criterion"} {
		text += "## " + section + "\nText.\n"
	}
	c.Write("docs/tombstones/trial.md", text)
}
