// Package retry finds fixes in a run of shell commands: one that failed, and then
// a near variant of it that worked, with nothing changed in between.
package retry

import (
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

const (
	// maxCommand bounds a command. A longer one is a script, and no habit.
	maxCommand = 180
	maxPending = 4
)

// A Fix is a command that failed, and its variant that worked.
type Fix struct {
	Failed, Worked string
	// Change is the same for the same fix, whatever files the commands name.
	Change string
}

// Pending holds the commands that failed since anything last changed, oldest
// first and without their secrets. An edit empties it.
type Pending []string

// Ran takes in a command whose end is known, and returns the fix that it makes, if any.
func (p *Pending) Ran(command string, failed bool) *Fix {
	if !failed && len(*p) == 0 || len(command) <= contract.MaxTextBytes && onlyLooks(command) {
		return nil
	}
	command = strings.TrimSpace(command)
	if len(command) > maxCommand || strings.Contains(command, "\n") {
		*p = nil
		return nil
	}
	command = clientkit.Redact(command)
	if failed {
		rest := slices.DeleteFunc(slices.Clone(*p), func(earlier string) bool { return earlier == command })
		*p = append(rest[max(0, len(rest)+1-maxPending):], command)
		return nil
	}
	pending := *p
	*p = nil // whatever worked may have changed what the rest would do
	if slices.Contains(pending, command) {
		return nil
	}
	// The first try is the one that the agent will make again.
	for _, earlier := range pending {
		if change := change(earlier, command); change != "" {
			return &Fix{earlier, command, change}
		}
	}
	return nil
}
