package asset

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// A yamlEditor edits hooks that are kept in plain lists:
//
//	hooks:
//	  pre_llm_call:
//	    - command: "…"
//	      timeout: 6
//
// It splices whole lines, and then requires that the file's meaning changed in
// the intended way and no other. So syntax that it does not foresee, such as an
// alias, is refused and never damaged.
type yamlEditor struct{ Layout }

// DecodeYAML is like [DecodeJSON] for a YAML file. Fields take yaml tags. The
// file may have up to 512 KiB, 20,000 lines and 3,000 items; the error for one
// with more also matches [errors.ErrUnsupported]. Only in a file that has too many
// items, a top-level block of over 1,000 may be passed over, if v would not take it.
func DecodeYAML(file []byte, v any) error {
	_, err := editText(file, func(text []byte) ([]byte, error) {
		doc, err := parseYAML(text)
		if err != nil || doc.root.value == nil {
			return nil, err
		}
		return nil, doc.decode(v)
	})
	return err
}

func (e yamlEditor) entries(text []byte) ([]Entry, error) {
	doc, err := parseYAML(text)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for _, hook := range doc.root.member("hooks").members() {
		for i, item := range hook.elements() {
			var fields struct {
				Command string
				Timeout yaml.Node
			}
			if item.value.Decode(&fields) == nil && fields.Command != "" {
				units, _ := strconv.ParseFloat(fields.Timeout.Value, 64) // Hermes ignores what is no number
				entries = append(entries, Entry{
					Hook: hook.key.Value, Command: fields.Command, Index: i,
					Timeout: time.Duration(units * float64(e.TimeoutUnit)),
				})
			}
		}
	}
	return entries, nil
}

// fields returns an entry's lines, and what they mean.
func (e yamlEditor) fields(entry Entry) ([]string, yamlMap) {
	lines, meaning := []string{"command: " + strconv.Quote(entry.Command)}, yamlMap{"command": entry.Command}
	if timeout := int(entry.Timeout / e.TimeoutUnit); timeout != 0 {
		lines, meaning["timeout"] = append(lines, "timeout: "+strconv.Itoa(timeout)), timeout
	}
	return lines, meaning
}

func (e yamlEditor) add(text []byte, entry Entry) ([]byte, error) {
	doc, err := parseYAML(text)
	if err != nil {
		return nil, err
	}
	lines, meaning := e.fields(entry)
	lines = append([]string{"- " + lines[0]}, indent("  ", lines[1:])...)
	hooks := doc.root.member("hooks")
	parent := hooks.member(entry.Hook)
	kind := yaml.SequenceNode
	if parent.value == nil {
		parent, kind, lines = hooks, yaml.MappingNode, doc.under(entry.Hook, lines)
	}
	if parent.value == nil {
		parent, lines = doc.root, doc.under("hooks", lines)
	}
	if err := doc.append(parent, kind, lines); err != nil {
		return nil, err
	}
	return doc.checked(parent, entry.Hook, func(list []any) []any { return append(list, meaning) })
}

// replace edits field by field, so that keys and comments which the operator
// added stay.
func (e yamlEditor) replace(text []byte, old, entry Entry) ([]byte, error) {
	lines, meaning := e.fields(entry)
	for _, line := range lines {
		key, _, _ := strings.Cut(line, ":")
		if key == "command" && entry.Command == old.Command || key == "timeout" && entry.Timeout == old.Timeout {
			continue
		}
		doc, err := parseYAML(text)
		if err != nil {
			return nil, err
		}
		item := doc.root.member("hooks").member(old.Hook).elements()[old.Index]
		if field := item.member(key); field.value != nil && isBlock(item.value) {
			doc.overwrite(field, line)
		} else if err := doc.append(item, yaml.MappingNode, []string{line}); err != nil {
			return nil, err
		}
		text, err = doc.checked(item, old.Hook, func(list []any) []any {
			if fields, ok := list[old.Index].(yamlMap); ok {
				fields = maps.Clone(fields) // an alias may share it
				fields[key], list[old.Index] = meaning[key], fields
			}
			return list
		})
		if err != nil {
			return nil, err
		}
	}
	return text, nil
}

func (e yamlEditor) remove(text []byte, old Entry) ([]byte, error) {
	doc, err := parseYAML(text)
	if err != nil {
		return nil, err
	}
	hooks := doc.root.member("hooks")
	list := hooks.member(old.Hook)
	item := list.elements()[old.Index]
	if !isBlock(list.value) {
		return nil, doc.refuse(list)
	}
	doc.prune(hooks, list, item)
	return doc.checked(item, old.Hook, func(list []any) []any { return slices.Delete(list, old.Index, old.Index+1) })
}

// A yamlMap is a decoded mapping, whose values can be anything.
type yamlMap = map[string]any

// checked returns the edited text, if it means what the old one did but for a
// change to one hook's list.
func (d *yamlDocument) checked(at yamlItem, hook string, change func(list []any) []any) ([]byte, error) {
	text := d.text()
	edited, err := parseYAML(text)
	if err != nil {
		return nil, d.refuse(at)
	}
	partial := d.partial || edited.partial // the edit may cross a limit
	want, wantList := d.meaningWithout(hook, partial)
	got, gotList := edited.meaningWithout(hook, partial)
	if len(wantList) != len(d.root.member("hooks").member(hook).elements()) {
		return nil, d.refuse(at) // the list came through a merge key
	}
	if wantList = change(wantList); want != got || len(wantList)+len(gotList) > 0 && !reflect.DeepEqual(wantList, gotList) {
		return nil, d.refuse(at)
	}
	return text, nil
}

// meaningWithout parts one hook's list from the rest of the file, which it
// prints so that even a NaN equals itself. If partial is set, large blocks count as unread.
func (d *yamlDocument) meaningWithout(hook string, partial bool) (rest string, list []any) {
	root := maps.Clone(d.meaning)
	for _, block := range d.large {
		if _, isKey := root[block.key]; isKey && partial {
			root[block.key] = block.standIn()
		}
	}
	hooks, _ := root["hooks"].(yamlMap)
	list, _ = hooks[hook].([]any)
	hooks = maps.Clone(hooks)
	delete(hooks, hook)
	delete(root, "hooks")
	return fmt.Sprintf("%q %q", root, hooks), slices.Clone(list)
}

func (d *yamlDocument) refuse(at yamlItem) error {
	return fmt.Errorf("line %d: this YAML cannot be edited safely; write \"hooks\" in block style, one key to a line and with no alias", at.line()+1)
}
