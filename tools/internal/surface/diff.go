package surface

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/tools/internal/shape"
)

// A Diff is how a surface has changed.
type Diff struct {
	// Compared counts the baseline's promises.
	Compared          int
	Breaks, Additions []Change
}

// A Change is one difference.
type Change struct {
	// Subject names the thing, from the whole to the part, so that a tombstone
	// for the whole covers its parts.
	Subject string
	What    string
	// Remedy is set where the usual one does not apply.
	Remedy string
}

func (d *Diff) add(other Diff) {
	d.Compared += other.Compared
	d.Breaks = append(d.Breaks, other.Breaks...)
	d.Additions = append(d.Additions, other.Additions...)
}

// broke records a break that has the usual remedy.
func (d *Diff) broke(subject, format string, args ...any) {
	d.Breaks = append(d.Breaks, Change{Subject: subject, What: fmt.Sprintf(format, args...)})
}

const separators = " .[{"

// Within reports whether a subject is whole, or a part of it.
func Within(subject, whole string) bool {
	rest, ok := strings.CutPrefix(subject, whole)
	return ok && (rest == "" || strings.ContainsAny(rest[:1], separators))
}

// facts map subjects to what was seen of them. One that goes or changes is a
// break, and one that comes is an addition.
type facts map[string]string

func (f facts) diff(after facts) Diff {
	diff := Diff{Compared: len(f)}
	for _, subject := range f.missingFrom(after) {
		diff.broke(subject, "is gone")
	}
	for _, subject := range slices.Sorted(maps.Keys(f)) {
		if now, ok := after[subject]; ok && now != f[subject] {
			diff.broke(subject, "was %s, and is now %s", f[subject], now)
		}
	}
	for _, subject := range after.missingFrom(f) {
		diff.Additions = append(diff.Additions, Change{Subject: subject, What: "is new"})
	}
	return diff
}

// missingFrom lists the subjects that other lacks, without their parts.
func (f facts) missingFrom(other facts) []string {
	var subjects []string
	missing := map[string]bool{}
	for _, subject := range slices.Sorted(maps.Keys(f)) {
		if _, ok := other[subject]; ok {
			continue
		}
		missing[subject] = true
		part := false
		for i, r := range subject {
			part = part || strings.ContainsRune(separators, r) && missing[subject[:i]]
		}
		if !part {
			subjects = append(subjects, subject)
		}
	}
	return subjects
}

// addEach records that each name exists, after a prefix.
func (f facts) addEach(prefix string, names []string) {
	for _, name := range names {
		f[prefix+name] = ""
	}
}

// addShape records the fields of a type's JSON.
func (f facts) addShape(name string, s shape.Shape) {
	for path, field := range s {
		f[at(name, path)] = field.String()
	}
}

// addKinds records the paths in JSON text, and each kind that stands there. A
// null says nothing of a field's kind.
func (f facts) addKinds(name, text string) {
	walkJSON(text, func(path string, value any) {
		f[at(name, path)] = ""
		if value != nil {
			f[at(name, path)+" as "+shape.KindOf(value)] = ""
		}
	})
}

// walkJSON visits each value in text, with its path. Text that is not JSON is
// for people, and free to change, so it has none.
func walkJSON(text string, visit func(path string, value any)) {
	for _, value := range shape.Parse([]byte(text)) {
		shape.Walk("", value, visit)
	}
}

func isScalar(value any) bool {
	kind := shape.KindOf(value)
	return kind != "object" && kind != "array"
}

// at names a path in a document.
func at(name, path string) string {
	return strings.TrimSpace(name + " " + strings.TrimPrefix(path, "."))
}
