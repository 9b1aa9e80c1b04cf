// Package asset merges hook entries into a harness's settings file. It is pure:
// text goes in and text comes out, and a harness is described by a [Layout].
//
// Edits splice bytes, so foreign hooks, comments, order, indentation, line
// endings and a byte order mark all survive. Entries are appended or edited in
// place, never moved, and taking them out again restores the file.
package asset

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// A Format is the syntax of a settings file.
type Format string

// The formats. In JSON and JSONC, "hooks" maps each hook to a list of groups,
// and a group holds its entries under "hooks". In YAML, "hooks" maps each hook
// to a list of entries.
const (
	JSON  Format = "json"
	JSONC Format = "jsonc" // JSON with comments, but no trailing commas
	YAML  Format = "yaml"
)

// A Layout is how one harness stores command hooks.
type Layout struct {
	Format Format
	// TimeoutUnit is what a timeout of 1 means. The default is a second.
	TimeoutUnit time.Duration
	// Positional is set where the harness knows a hook by its place in a list.
	// A group that others follow is then left vacant instead of being removed.
	Positional bool
	// Env, if set, is a NAME=value for the "env" of each entry. It has no effect in YAML.
	Env string
	// WindowsKey, if set, is the key of an entry's command for Windows. It has no effect in YAML.
	WindowsKey string
}

// An Entry is one command that a harness runs at one hook.
type Entry struct {
	Hook    string
	Command string
	// WindowsCommand is the command under [Layout.WindowsKey], and Shell is the entry's
	// "shell". Merge leaves either as it is if it is empty. They have no effect in YAML.
	WindowsCommand, Shell string
	// Name labels the entry, where the harness shows or disables hooks by name.
	Name string
	// Timeout is zero where the entry states none.
	Timeout time.Duration

	// Matcher is the condition on the entry's group, as [Layout.Entries] found
	// it. Merge writes none and keeps one that is there, unless OwnsMatcher is set.
	Matcher string
	// OwnsMatcher has Merge put the entry in a group with just this Matcher, or
	// with none if it is empty. It has no effect in YAML.
	OwnsMatcher bool
	// Group and Index are the entry's place, as [Layout.Entries] found it: its
	// group in the hook's list, and itself in the group. Without groups, Group
	// is zero and Index counts in the hook's list.
	Group, Index int
}

// An editor makes single edits in one format. Text is UTF-8 with no byte order
// mark, and nil where there is no file. An old entry is one that entries found
// in the same text.
type editor interface {
	entries(text []byte) ([]Entry, error)
	add(text []byte, entry Entry) ([]byte, error)
	replace(text []byte, old, entry Entry) ([]byte, error)
	remove(text []byte, old Entry) ([]byte, error)
}

func (l Layout) editor() (editor, error) {
	l.TimeoutUnit = cmp.Or(l.TimeoutUnit, time.Second)
	switch l.Format {
	case JSON, JSONC:
		return jsonEditor{l}, nil
	case YAML:
		return yamlEditor{l}, nil
	default:
		return nil, fmt.Errorf("unknown settings format %q", l.Format)
	}
}

// Entries returns every command hook in a file, whoever put it there. If the
// file is not in the layout's format, the error gives the line and matches
// [contract.ErrUnreadable].
func (l Layout) Entries(file []byte) ([]Entry, error) {
	editor, err := l.editor()
	if err != nil {
		return nil, err
	}
	_, text, err := cutBOM(file)
	if err != nil {
		return nil, err
	}
	return editor.entries(text)
}

// maxOwned bounds the steps of a merge, each of which reads the file again.
const maxOwned = 100

// Merge returns the file with want, which has at most one entry for each hook,
// in place of the entries whose commands owns accepts. With no want it removes
// them. A nil file, given or returned, is one that does not exist.
func (l Layout) Merge(file []byte, want []Entry, owns func(command string) bool) ([]byte, error) {
	editor, err := l.editor()
	if err != nil {
		return nil, err
	}
	return editText(file, func(text []byte) ([]byte, error) {
		found, err := editor.entries(text)
		if err != nil {
			return nil, err
		}
		found = slices.DeleteFunc(found, func(old Entry) bool {
			return !owns(old.Command) && !slices.ContainsFunc(want, func(e Entry) bool { return e.Command == old.Command })
		})
		if len(found) > maxOwned {
			return nil, fmt.Errorf("it is over the limit of %d entries for one profile; delete the copies", maxOwned)
		}
		// Adding first keeps a file from falling empty on the way.
		for _, entry := range want {
			if i := slices.IndexFunc(found, entry.canReplace); i < 0 {
				text, err = editor.add(text, entry)
			} else {
				text, err = editor.replace(text, found[i], entry)
				found = slices.Delete(found, i, i+1)
			}
			if err != nil {
				return nil, err
			}
		}
		// Going backwards leaves the earlier places valid.
		for _, old := range slices.Backward(found) {
			if text, err = editor.remove(text, old); err != nil {
				return nil, err
			}
		}
		_, err = editor.entries(text)
		return text, err
	})
}

// canReplace reports whether an old entry can be edited into this one where it stands.
func (e Entry) canReplace(old Entry) bool {
	return old.Hook == e.Hook && (!e.OwnsMatcher || old.Matcher == e.Matcher)
}

const bom = "\ufeff"

func cutBOM(file []byte) (mark, text []byte, err error) {
	if !utf8.Valid(file) {
		return nil, nil, fmt.Errorf("%w: not UTF-8; save it as UTF-8", contract.ErrUnreadable)
	}
	text = bytes.TrimPrefix(file, []byte(bom))
	return file[:len(file)-len(text)], text, nil
}

// editText edits the text of a file, and keeps its byte order mark.
func editText(file []byte, edit func(text []byte) ([]byte, error)) ([]byte, error) {
	mark, text, err := cutBOM(file)
	if err != nil {
		return nil, err
	}
	if text, err = edit(text); err != nil || text == nil {
		return nil, err
	}
	return append(append([]byte{}, mark...), text...), nil
}
