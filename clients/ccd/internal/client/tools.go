package client

import (
	"path/filepath"

	"github.com/lifeloop-dev/lifeloop/clients/ccd/internal/handoff"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// toolStep returns what a tool call does to the handoff, or nil for nothing.
func (c *call) toolStep() func(*handoff.Handoff) bool {
	tool := c.facts.Tool
	if tool == nil {
		return nil
	}
	if note, ok := c.noteInCommand(tool.Command); ok {
		return func(h *handoff.Handoff) bool {
			c.saveNote(h, note)
			return false
		}
	}
	if !c.edits() && !c.runs() {
		return nil
	}
	return func(h *handoff.Handoff) bool {
		entry, _ := c.toolEntry()
		h.Apply(entry)
		return false
	}
}

// toolEntry returns the entry for a call that needs no more than one.
func (c *call) toolEntry() (entry handoff.Entry, ok bool) {
	tool := c.facts.Tool
	if _, isNote := c.noteInCommand(tool.Command); isNote || !c.edits() && !c.runs() {
		return entry, false
	}
	if c.runs() {
		return handoff.Ran(c.session, c.now, tool), true
	}
	paths := make([]string, min(len(tool.Paths), handoff.MaxEditedFiles))
	for i := range paths {
		paths[i] = c.inTree(tool.Paths[i])
	}
	return handoff.Edited(c.session, c.now, paths), true
}

// inTree returns a path from the worktree's root, or as it is if it is outside.
func (c *call) inTree(path string) string {
	inside, err := filepath.Rel(c.tree, path)
	if err == nil && !filepath.IsLocal(inside) {
		// The harness may reach the worktree through a link. A failure leaves "", which Rel refuses.
		tree, _ := filepath.EvalSymlinks(c.tree)
		dir, _ := filepath.EvalSymlinks(filepath.Dir(path))
		inside, err = filepath.Rel(tree, filepath.Join(dir, filepath.Base(path)))
	}
	if err != nil || !filepath.IsLocal(inside) {
		return path
	}
	return filepath.ToSlash(inside)
}

// edits reports whether the call changed files. A subagent's count too.
func (c *call) edits() bool {
	tool := c.facts.Tool
	return tool.Kind == contract.ToolEdit && len(tool.Paths) > 0 && (tool.Failed == nil || !*tool.Failed)
}

// runs reports whether the call is a shell command. A subagent's count too, as
// it may be the one that makes a failing command pass.
func (c *call) runs() bool {
	return c.facts.Tool.Kind == contract.ToolShell && c.facts.Tool.Command != ""
}
