// Package tomlhooks edits command hooks that a TOML file lists as [[hooks]]
// tables, and leaves every other byte of the file as it is.
package tomlhooks

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles/asset"
)

const bom = "\ufeff"

// Layout has the methods of [asset.Layout], for such a file.
type Layout struct{}

type hook struct {
	Event   string `toml:"event"`
	Matcher string `toml:"matcher,omitempty"`
	Command string `toml:"command"`
	Timeout int64  `toml:"timeout,omitempty"`
}

// catalogHeader starts each of the hundreds of tables that importing a provider adds.
const catalogHeader = "[models."

// Decode reads a TOML file. Its error gives the line, and matches [contract.ErrUnreadable].
func Decode[T any](file []byte, into *T) error {
	return eachPiece(file, func(piece []byte) error { return toml.Unmarshal(piece, into) })
}

func eachPiece(file []byte, decode func(piece []byte) error) error {
	switch {
	case !utf8.Valid(file):
		return fmt.Errorf("%w: not UTF-8; save it as UTF-8", contract.ErrUnreadable)
	case len(file) > maxBytes: // an edit holds several copies
		return limitError{maxBytes >> 20, "MiB"}
	}
	pieces, err := Split(bytes.TrimPrefix(file, []byte(bom)), catalogHeader)
	if err != nil {
		return err
	}
	linesBefore := 0
	for _, piece := range pieces {
		err := decode(piece)
		if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := fault.Position()
			err = fmt.Errorf("line %d: %w", linesBefore+line, err)
		}
		if err != nil {
			return fmt.Errorf("%w: %w", contract.ErrUnreadable, err)
		}
		linesBefore += bytes.Count(piece, []byte("\n"))
	}
	return nil
}

// Tables returns each hook's keys. It decodes into maps, since a struct would take
// [[Hooks]] or Command for what the harness knows only in lower case.
func Tables(file []byte) ([]map[string]any, error) {
	var tables []map[string]any
	plain := true
	err := eachPiece(file, func(piece []byte) error {
		var settings map[string]any
		err := toml.Unmarshal(piece, &settings)
		list, isList := settings["hooks"].([]any)
		plain = plain && (isList || settings["hooks"] == nil)
		for _, item := range list {
			table, isTable := item.(map[string]any)
			tables, plain = append(tables, table), plain && isTable
		}
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case !plain:
		// A typed decoding gives the line.
		return nil, cmp.Or(Decode(file, new(struct{ Hooks []struct{} })), errNotPlain)
	}
	return tables, nil
}

var errNotPlain = fmt.Errorf(`%w: "hooks" is not a list of plain [[hooks]] tables; write each hook as one, and delete any "hooks = []"`, contract.ErrUnreadable)

// Entries returns every hook in a file, whoever put it there.
func (Layout) Entries(file []byte) ([]asset.Entry, error) {
	tables, err := Tables(file)
	return entriesOf(tables), err
}

// entriesOf takes a value of the wrong type for none.
func entriesOf(tables []map[string]any) (entries []asset.Entry) {
	for i, table := range tables {
		entry := asset.Entry{Index: i}
		entry.Hook, _ = table["event"].(string)
		entry.Matcher, _ = table["matcher"].(string)
		entry.Command, _ = table["command"].(string)
		switch seconds := table["timeout"].(type) {
		case int64:
			entry.Timeout = time.Duration(seconds) * time.Second
		case float64:
			entry.Timeout = time.Duration(seconds * float64(time.Second))
		}
		entries = append(entries, entry)
	}
	return entries
}

// Merge returns the file with want in place of the entries whose commands owns
// accepts. A nil file, given or returned, is one that does not exist.
func (l Layout) Merge(file []byte, want []asset.Entry, owns func(command string) bool) ([]byte, error) {
	keys, err := Tables(file)
	if err != nil {
		return nil, err
	}
	found := entriesOf(keys)
	text, marked := bytes.CutPrefix(file, []byte(bom))
	tables, plain := findTables(text)
	plain = plain && len(tables) == len(found)
	found = slices.DeleteFunc(found, func(old asset.Entry) bool {
		return !owns(old.Command) && !slices.ContainsFunc(want, func(e asset.Entry) bool { return e.Command == old.Command })
	})
	var added []hook
	// changed has nil for a table that is to go.
	changed := map[int]*hook{}
	for _, old := range found {
		changed[old.Index] = nil
	}
	for _, entry := range want {
		i := slices.IndexFunc(found, func(old asset.Entry) bool { return old.Hook == entry.Hook })
		if i < 0 {
			added = append(added, hookOf(entry))
			continue
		}
		if !entry.OwnsMatcher {
			entry.Matcher = found[i].Matcher
		}
		if changed[found[i].Index] = new(hookOf(entry)); hookOf(entry) == hookOf(found[i]) {
			delete(changed, found[i].Index)
		}
	}
	switch {
	case len(added)+len(changed) == 0:
		return file, nil
	case !plain:
		return nil, errNotPlain
	}
	if err := checkOnlyOurKeys(keys, changed); err != nil {
		return nil, err
	}
	text = slices.Clone(text) // the edits are in place
	// Adding first, and then going backwards, leaves the tables' places valid.
	for _, h := range added {
		text = add(text, h)
	}
	for i, table := range slices.Backward(tables) {
		if h, ok := changed[i]; ok && h == nil {
			text = table.remove(text)
		} else if ok {
			text = table.replace(text, *h)
		}
	}
	if marked {
		text = append([]byte(bom), text...)
	}
	_, err = l.Entries(text)
	return text, err
}

// checkOnlyOurKeys refuses to rewrite a table that the operator has added to, as
// a line that is appended to the file does.
func checkOnlyOurKeys(tables []map[string]any, changed map[int]*hook) error {
	for _, i := range slices.Sorted(maps.Keys(changed)) {
		for _, key := range slices.Sorted(maps.Keys(tables[i])) {
			if !slices.Contains([]string{"event", "matcher", "command", "timeout"}, key) {
				return fmt.Errorf("%q is inside one of Lifeloop's [[hooks]] tables, and would be lost; move it above the first table", key)
			}
		}
	}
	return nil
}

func hookOf(e asset.Entry) hook {
	return hook{Event: e.Hook, Matcher: e.Matcher, Command: e.Command, Timeout: int64(e.Timeout / time.Second)}
}
