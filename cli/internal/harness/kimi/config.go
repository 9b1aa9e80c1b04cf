package kimi

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/tomlhooks"
)

const configFile = "config.toml"

// events are all that Kimi takes in an entry.
const events = `PreToolUse PostToolUse PostToolUseFailure PermissionRequest PermissionResult UserPromptSubmit
	UserPromptQueued TurnStarted Stop StopFailure Interrupt SessionStart SessionEnd SessionHeartbeat
	SubagentStart SubagentStop TaskStarted PreCompact PostCompact Notification`

// Config returns how Lifeloop is installed in Kimi Code CLI. No entry reports a
// missing program, since only the model could be told.
func Config() *harness.Config {
	file := func(place harness.Place) string { return filepath.Join(home(place), configFile) }
	return &harness.Config{
		Program:   "kimi",
		Scopes:    []harness.Scope{harness.ScopeUser},
		Installer: harness.Settings{Host: "kimi", File: file, Editor: tomlhooks.Layout{}, Shell: true, Windows: harness.Windows{Form: harness.Cmd}},
		Check:     check,
		Note:      "Kimi Code CLI reads its hooks when it starts, so restart it.",
	}
}

func home(place harness.Place) string { return place.Dir("KIMI_CODE_HOME", ".kimi-code") }

// check finds the entries that Kimi refuses. One of them turns off every hook.
func check(draft *harness.Draft, install harness.Install) (findings []harness.Finding) {
	var tables []map[string]any
	file, err := draft.Read(install.File)
	if err == nil {
		tables, err = tomlhooks.Tables(file)
	}
	if err != nil {
		return []harness.Finding{harness.Unreadable(install.File, err)}
	}
	for i, entry := range tables {
		if fault := faultOf(entry); fault != "" {
			findings = append(findings, harness.Finding{
				Code: "hooks_disabled", Severity: harness.Broken,
				Message: fmt.Sprintf("Kimi Code CLI runs no hook at all, because hook %d in %s has %s.", i+1, install.File, fault),
				Fix:     "Mend or delete that [[hooks]] table. It takes only event, command, matcher and timeout.",
			})
		}
	}
	return findings
}

func faultOf(entry map[string]any) string {
	for _, key := range slices.Sorted(maps.Keys(entry)) {
		if !slices.Contains([]string{"event", "command", "matcher", "timeout"}, key) {
			return fmt.Sprintf("the unknown key %q", key)
		}
	}
	event, _ := entry["event"].(string)
	command, _ := entry["command"].(string)
	_, matches := entry["matcher"].(string)
	_, fractional := entry["timeout"].(float64)
	switch timeout, timed := entry["timeout"].(int64); {
	case !slices.Contains(strings.Fields(events), event):
		return fmt.Sprintf("the unknown event %q", event)
	case command == "":
		return "no command"
	case entry["matcher"] != nil && !matches:
		return "a matcher that is no text"
	case entry["timeout"] != nil && !timed && !fractional, timed && (timeout < 1 || timeout > int64(maxTimeout.Seconds())):
		return "a timeout that is not from 1 to 600"
	}
	return ""
}
