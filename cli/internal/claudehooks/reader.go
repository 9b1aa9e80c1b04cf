package claudehooks

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// A reader takes values from a JSON tree, and keeps the first fault with its
// place. What is missing or at fault reads as a zero value.
type reader struct {
	text []byte
	err  error
	// repeated counts the bytes that hooks take from their groups.
	repeated int
}

func (r *reader) fail(offset int, format string, args ...any) {
	if r.err != nil {
		return
	}
	before := r.text[:min(offset, len(r.text))]
	line, column := bytes.Count(before, []byte("\n"))+1, len(before)-bytes.LastIndexByte(before, '\n')
	r.err = fmt.Errorf("line %d, column %d: %s", line, column, fmt.Sprintf(format, args...))
}

// An object has the last value of a repeated key, as JavaScript has, and no nulls.
type object map[string]*hujson.Value

func (o object) get(key string) *hujson.Value { return o[key] }

func (o object) keys() []string { return slices.Sorted(maps.Keys(o)) }

func (r *reader) object(value *hujson.Value, what string) object {
	if value == nil {
		return nil
	}
	parsed, ok := value.Value.(*hujson.Object)
	if !ok {
		r.fail(value.StartOffset, "%s must be an object", what)
		return nil
	}
	fields := object{}
	for i, member := range parsed.Members {
		key := member.Name.Value.(hujson.Literal).String()
		if fields[key] = &parsed.Members[i].Value; member.Value.Value.Kind() == 'n' {
			delete(fields, key)
		}
	}
	return fields
}

func (r *reader) list(value *hujson.Value, key string) []hujson.Value {
	if value == nil {
		return nil
	}
	parsed, ok := value.Value.(*hujson.Array)
	if !ok {
		r.fail(value.StartOffset, "`%s` must be a list", key)
		return nil
	}
	return parsed.Elements
}

// literal takes a value of one of the kinds, which are as [hujson.Kind] spells them.
func (r *reader) literal(value *hujson.Value, key, kinds, want string) hujson.Literal {
	if value == nil {
		return nil
	}
	parsed, ok := value.Value.(hujson.Literal)
	if !ok || !strings.ContainsRune(kinds, rune(parsed.Kind())) {
		r.fail(value.StartOffset, "`%s` must be %s", key, want)
		return nil
	}
	return parsed
}

func (r *reader) string(fields object, key string) string {
	if literal := r.literal(fields.get(key), key, `"`, "a string"); literal != nil {
		return literal.String()
	}
	return ""
}

func (r *reader) flag(fields object, key string) bool {
	return r.literal(fields.get(key), key, "tf", "true or false").Bool()
}
