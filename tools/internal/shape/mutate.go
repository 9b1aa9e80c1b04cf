package shape

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Mutate edits each field of a decoded document in each way that the shapes
// suggest, and adds each field that they have and it lacks, to find where a
// validator draws its lines. It visits the document once with each edit, whose
// name completes "with the field ...".
func Mutate(document any, shapes []Shape, visit func(path, edit string, data []byte)) {
	m := mutator{root: document, shape: Shape{}, seen: map[string]bool{}, visit: visit}
	for _, s := range shapes {
		for path, field := range s {
			field.Values = slices.Concat(m.shape[path].Values, field.Values)
			field.Keys = slices.Concat(m.shape[path].Keys, field.Keys)
			m.shape[path] = field
		}
	}
	m.walk("", document, func(value any) { m.root = value })
}

type mutator struct {
	root  any
	shape Shape
	seen  map[string]bool
	visit func(path, edit string, data []byte)
}

// keep records the document as it now stands.
func (m *mutator) keep(path, edit string) {
	if key := path + " " + edit; !m.seen[key] {
		m.seen[key] = true
		data, _ := json.Marshal(m.root) // it was decoded from JSON
		m.visit(path, edit, data)
	}
}

func (m *mutator) walk(path string, value any, set func(any)) {
	field := m.shape[path]
	for _, other := range replacements(field) {
		set(other)
		text, _ := json.Marshal(other)
		m.keep(path, fmt.Sprintf("set to %.40s", text))
	}
	set(value)
	switch value := value.(type) {
	case []any:
		if field.Kind == "array" && len(value) > 0 {
			m.walk(path+"[]", value[0], func(v any) { value[0] = v })
		}
	case map[string]any:
		switch field.Kind {
		case "object":
			m.object(path, value)
		case "map":
			m.entries(path, value)
		}
	}
}

// entries edits a map's first value, and adds each key that the map lacks.
func (m *mutator) entries(path string, entries map[string]any) {
	if len(entries) > 0 {
		key := slices.Min(slices.Collect(maps.Keys(entries)))
		m.walk(path+"{}", entries[key], func(v any) { entries[key] = v })
	}
	for _, key := range m.shape[path].Keys {
		if _, present := entries[key]; !present {
			m.add(entries, key, m.sample(path+"{}"), path, "given the key "+key)
		}
	}
}

// add keeps the document with a member that an object lacks, and takes it out again.
func (m *mutator) add(object map[string]any, key string, value any, path, edit string) {
	object[key] = value
	m.keep(path, edit)
	delete(object, key)
}

func (m *mutator) object(path string, object map[string]any) {
	m.add(object, "no_such_field", "x", path+".no_such_field", "added")
	for _, name := range m.shape.Children(path) {
		child := path + "." + name
		value, present := object[name]
		if !present {
			m.add(object, name, m.sample(child), child, "added")
			m.add(object, name, nil, child, "added as null")
			m.add(object, name, "", child, "added empty")
			continue
		}
		delete(object, name)
		m.keep(child, "left out")
		m.add(object, strings.ToUpper(name), value, child, "in upper case")
		m.walk(child, value, func(v any) { object[name] = v })
	}
}

func replacements(field Field) []any {
	others := []any{nil, "", "x", true, -1, []any{}, map[string]any{}}
	switch {
	case strings.Contains(field.Kind, "int"):
		others = append(others, 0, 1, 1.5, 100, 101, 600_000, uint64(1<<64-1))
	case field.Kind == "string":
		others = append(others, "two words", strings.Repeat("x", 64), strings.Repeat("y", 1024))
	}
	for _, value := range field.Values {
		others = append(others, value)
	}
	return others
}

// sample returns a small value that has the shape at path.
func (m *mutator) sample(path string) any {
	switch field := m.shape[path]; field.Kind {
	case "object":
		object := map[string]any{}
		for _, name := range m.shape.Children(path) {
			if !m.shape[path+"."+name].Optional {
				object[name] = m.sample(path + "." + name)
			}
		}
		return object
	case "array":
		return []any{m.sample(path + "[]")}
	case "map":
		return map[string]any{append(slices.Clip(field.Keys), "x")[0]: m.sample(path + "{}")}
	case "any":
		return map[string]any{"x": 1}
	case "string":
		return append(slices.Clip(field.Values), "x")[0]
	case "boolean":
		return true
	}
	return 1
}
