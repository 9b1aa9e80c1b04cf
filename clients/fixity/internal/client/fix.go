package client

import (
	"errors"
	"io/fs"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/history"
	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/memory"
	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/retry"
	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/turn"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// readTool looks for a fix. A command whose end the harness does not tell is
// neither a failure nor a success.
func (c *call) readTool(log turn.Log, tool *contract.Tool) error {
	isShell := tool.Kind == contract.ToolShell
	if tool.Kind == contract.ToolEdit || isShell && (tool.Failed == nil || c.inSubagent()) {
		return log.Changed()
	}
	if !isShell {
		return nil
	}
	fix, err := log.Ran(tool.Command, *tool.Failed, c.now)
	if fix != nil {
		c.countFix(*fix)
	}
	return err
}

// readTranscript looks for the fixes of a turn on Codex, which tells how a command
// ended only in its log.
func (c *call) readTranscript() {
	if c.request.AdapterID != "codex" || c.facts.TranscriptPath == "" {
		return
	}
	fixes, err := history.LastCodexFixes(c.facts.TranscriptPath)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		c.warn("transcript_unreadable", "Fixity learns no fix from Codex until its log can be read: "+err.Error())
	}
	for _, fix := range fixes {
		c.countFix(fix)
	}
}

func (c *call) countFix(fix retry.Fix) {
	seen := c.occurrence(sourceTool, "", "") // a session counts once
	c.findings = append(c.findings, func(store *memory.Store, _ *answer) error { return store.Retried(fix, seen) })
}
