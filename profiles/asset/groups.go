package asset

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tailscale/hujson"
)

// A jsonEditor edits hooks that are kept in groups:
//
//	{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "…", "timeout": 6}]}]}}
type jsonEditor struct{ Layout }

type jsonGroup struct {
	Matcher string            `json:"matcher,omitempty"`
	Hooks   []json.RawMessage `json:"hooks"`
}

type jsonHandler struct {
	Name    string            `json:"name,omitempty"`
	Type    string            `json:"type"`
	Command string            `json:"command"`
	Shell   string            `json:"shell,omitempty"`
	Timeout int64             `json:"timeout,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
}

// vacantGroup holds a place in a positional layout.
const vacantGroup = `{"lifeloop":"vacant","hooks":[]}`

func (e jsonEditor) entries(text []byte) ([]Entry, error) {
	doc, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	if err := doc.requireStandard(e.Format == JSONC); err != nil {
		return nil, err
	}
	var entries []Entry
	hooks := member(doc.root, "hooks")
	for _, hook := range itemsOf(hooks) {
		if member(hooks, hook.key) != hook.value || hook.value.Value.Kind() != '[' {
			continue
		}
		for g, group := range itemsOf(hook.value) {
			matcher := stringAt(group.value, "matcher")
			for i, handler := range itemsOf(member(group.value, "hooks")) {
				if command := literal(handler.value, "command"); command.Kind() == '"' {
					entry := Entry{Hook: hook.key, Command: command.String(), Group: g, Index: i}
					entry.Name, entry.Matcher = stringAt(handler.value, "name"), matcher
					entry.Shell = stringAt(handler.value, "shell")
					if e.WindowsKey != "" {
						entry.WindowsCommand = stringAt(handler.value, e.WindowsKey)
					}
					if timeout := literal(handler.value, "timeout"); timeout.Kind() == '0' {
						entry.Timeout = time.Duration(timeout.Float() * float64(e.TimeoutUnit))
					}
					entries = append(entries, entry)
				}
			}
		}
	}
	return entries, nil
}

// literal returns the string or number under a key, or nil.
func literal(object *hujson.Value, key string) hujson.Literal {
	if value := member(object, key); value != nil {
		text, _ := value.Value.(hujson.Literal)
		return text
	}
	return nil
}

// stringAt returns the string under a key, or "".
func stringAt(object *hujson.Value, key string) string {
	if text := literal(object, key); text.Kind() == '"' {
		return text.String()
	}
	return ""
}

func (e jsonEditor) handler(entry Entry) jsonHandler {
	handler := jsonHandler{entry.Name, "command", entry.Command, entry.Shell, int64(entry.Timeout / e.TimeoutUnit), nil}
	if name, value, ok := strings.Cut(e.Env, "="); ok {
		handler.Env = map[string]string{name: value}
	}
	return handler
}

// encodeHandler adds the command for Windows, whose key no struct tag can give.
func (e jsonEditor) encodeHandler(entry Entry) json.RawMessage {
	object := bytes.TrimSpace(encode(e.handler(entry)))
	if e.WindowsKey == "" || entry.WindowsCommand == "" {
		return object
	}
	return fmt.Appendf(object[:len(object)-1], ",%s:%s}", encode(e.WindowsKey), encode(entry.WindowsCommand))
}

func (e jsonEditor) add(text []byte, entry Entry) ([]byte, error) {
	doc, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	group := jsonGroup{Hooks: []json.RawMessage{e.encodeHandler(entry)}}
	if entry.OwnsMatcher {
		group.Matcher = entry.Matcher
	}
	list := member(member(doc.root, "hooks"), entry.Hook)
	if list == nil {
		return doc.set(doc.root, []string{"hooks", entry.Hook}, encode([]jsonGroup{group}))
	}
	if err := doc.expect(list, '[', fmt.Sprintf("%q", entry.Hook)); err != nil {
		return nil, err
	}
	groups := itemsOf(list)
	if i := slices.IndexFunc(groups, isVacant); i >= 0 {
		return doc.overwrite(groups[i].value, encode(group)), nil
	}
	return doc.append(list, item{}, encode(group)), nil
}

func isVacant(group item) bool {
	return stringAt(group.value, "lifeloop") == "vacant" && len(itemsOf(member(group.value, "hooks"))) == 0
}

// locate returns the values from the root down to an entry's handler.
func locate(text []byte, entry Entry) (*document, []*hujson.Value, error) {
	doc, err := parseJSON(text)
	if err != nil {
		return nil, nil, err
	}
	trail := doc.walk("hooks", entry.Hook)
	group := itemsOf(trail[2])[entry.Group].value
	handlers := member(group, "hooks")
	return doc, append(trail, group, handlers, itemsOf(handlers)[entry.Index].value), nil
}

// replace edits field by field, so that keys which the operator added stay.
func (e jsonEditor) replace(text []byte, old, entry Entry) ([]byte, error) {
	handler := e.handler(entry)
	variable, _, _ := strings.Cut(e.Env, "=")
	for _, field := range []struct {
		path   []string
		differ bool
		value  json.RawMessage
	}{
		{[]string{"name"}, entry.Name != "" && entry.Name != old.Name, encode(handler.Name)},
		{[]string{"command"}, entry.Command != old.Command, encode(handler.Command)},
		{[]string{e.WindowsKey}, e.WindowsKey != "" && entry.WindowsCommand != "" && entry.WindowsCommand != old.WindowsCommand, encode(entry.WindowsCommand)},
		{[]string{"shell"}, entry.Shell != "" && entry.Shell != old.Shell, encode(handler.Shell)},
		{[]string{"timeout"}, entry.Timeout != 0 && entry.Timeout != old.Timeout, encode(handler.Timeout)},
		{[]string{"env", variable}, handler.Env != nil, encode(handler.Env[variable])},
	} {
		if !field.differ {
			continue
		}
		doc, trail, err := locate(text, old)
		if err != nil {
			return nil, err
		}
		if text, err = doc.set(trail[len(trail)-1], field.path, field.value); err != nil {
			return nil, err
		}
	}
	return text, nil
}

func (e jsonEditor) remove(text []byte, old Entry) ([]byte, error) {
	doc, trail, err := locate(text, old)
	if err != nil {
		return nil, err
	}
	list, group, handlers := trail[2], trail[3], trail[4]
	if len(itemsOf(handlers)) > 1 {
		return doc.prune(trail), nil
	}
	groups := itemsOf(list)
	if e.Positional && old.Group < len(groups)-1 {
		return doc.overwrite(group, json.RawMessage(vacantGroup)), nil
	}
	text = doc.prune(trail[:4])
	// Vacant groups that nothing follows hold no place.
	for i := old.Group - 1; e.Positional && i >= 0 && isVacant(groups[i]); i-- {
		if doc, err = parseJSON(text); err != nil {
			return nil, err
		}
		trail = doc.walk("hooks", old.Hook)
		text = doc.prune(append(trail, itemsOf(trail[2])[i].value))
	}
	return text, nil
}
