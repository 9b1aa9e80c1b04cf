package profiles

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lifeloop-dev/lifeloop/contract"
)

const (
	maxProfileBytes = 64 << 10
	// maxMarks bounds the parser's recursion and its tree.
	maxMarks = 5_000
)

//go:embed builtin
var builtinFiles embed.FS

// Builtins lists the ids of the built-in profiles.
func Builtins() []string {
	files, _ := builtinFiles.ReadDir("builtin") // the folder is embedded
	var ids []string
	for _, file := range files {
		ids = append(ids, strings.TrimSuffix(file.Name(), ".json"))
	}
	return ids
}

// Load returns the built-in profile with that id, or else the profile in the
// file of that name. A relative name resolves from dir.
func Load(dir, name string) (*Profile, error) { return LoadAs("", dir, name) }

// LoadAs is [Load] for one version of Lifeloop, such as 0.3.0. If the profile
// needs a later one, the error matches [ErrTooOld], whatever else is wrong with it.
func LoadAs(version, dir, name string) (*Profile, error) {
	if data, err := builtinFiles.ReadFile("builtin/" + name + ".json"); err == nil {
		return Parse(data)
	}
	path := name
	if !filepath.IsAbs(name) {
		path = filepath.Join(dir, name)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	data, err := readFile(path)
	if err != nil {
		return nil, fmt.Errorf("profile: %w: %w", contract.ErrUnreadable, err)
	}
	profile, err := parse(version, data)
	if err != nil {
		return nil, fmt.Errorf("profile %s: %w", path, err)
	}
	profile.Path = path
	return profile, nil
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxProfileBytes+1))
}

// Parse reads and validates a profile of up to 64 KiB. If the text is too
// large or not JSON, the error matches [contract.ErrUnreadable].
func Parse(data []byte) (*Profile, error) { return parse("", data) }

func parse(version string, data []byte) (*Profile, error) {
	if len(data) > maxProfileBytes {
		return nil, fmt.Errorf("%w: over the limit of %d KiB", contract.ErrUnreadable, maxProfileBytes>>10)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), data)
	if err != nil {
		return nil, fmt.Errorf("%w: %w; save it as UTF-8", contract.ErrUnreadable, err)
	}
	if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{"))+bytes.Count(text, []byte(",")) > maxMarks {
		return nil, fmt.Errorf("%w: over the limit of %d brackets and commas; move a long command to a script", contract.ErrUnreadable, maxMarks)
	}
	// A comment on the last line needs a newline to end it.
	tree, err := hujson.Parse(append(text, '\n'))
	if err != nil {
		return nil, fmt.Errorf("%w: not JSON: %s", contract.ErrUnreadable, strings.TrimPrefix(err.Error(), "hujson: "))
	}
	keyErr := checkKeys(tree, reflect.TypeFor[Profile](), "", text)
	tree.Standardize()
	var profile Profile
	if err = json.Unmarshal(tree.Pack(), &profile); err != nil {
		err = explain(err, text)
	}
	if err := checkVersion(version, profile.MinLifeloop); err != nil {
		return nil, err
	}
	// Another version may have other fields, so its version is the fault to name.
	otherVersion := profile.SchemaVersion != "" && profile.SchemaVersion != SchemaVersion
	if err := cmp.Or(keyErr, err); err != nil && !otherVersion {
		return nil, err
	}
	if profile.File != "" && profile.Events == nil {
		profile.Events = []contract.Event{contract.EventSessionStarted, contract.EventContextCompacted}
	}
	if err := profile.Validate(); err != nil {
		return nil, err
	}
	return &profile, nil
}

// checkKeys refuses unknown, repeated and wrongly cased keys, which
// encoding/json would let through.
func checkKeys(value hujson.Value, t reflect.Type, path string, text []byte) error {
	if array, ok := value.Value.(*hujson.Array); ok && t.Kind() == reflect.Slice {
		for i, element := range array.Elements {
			if err := checkKeys(element, t.Elem(), fmt.Sprintf("%s[%d]", path, i), text); err != nil {
				return err
			}
		}
	}
	object, ok := value.Value.(*hujson.Object)
	if !ok || t.Kind() != reflect.Struct {
		return nil
	}
	var names, seen []string
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "-" {
			names = append(names, name)
		}
	}
	for _, member := range object.Members {
		key := member.Name.Value.(hujson.Literal).String()
		at, line := strings.TrimPrefix(path+"."+key, "."), lineAt(text, member.Name.StartOffset)
		i := slices.Index(names, key)
		switch {
		case i < 0:
			return fmt.Errorf("line %d: unknown field %.64q; %s", line, at, advice(key, names))
		case slices.Contains(seen, key):
			return fmt.Errorf("line %d: duplicate field %q; give it once", line, at)
		}
		seen = append(seen, key)
		if err := checkKeys(member.Value, t.Field(i).Type, at, text); err != nil {
			return err
		}
	}
	return nil
}

// explain words a type error for the profile's author, who does not know our types.
func explain(err error, text []byte) error {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	want := "an object"
	switch mismatch.Type.Kind() {
	case reflect.Slice:
		want = "a list"
	case reflect.String:
		want = "a string"
	case reflect.Bool:
		want = "true or false"
	case reflect.Uint64:
		want = "a whole number, 0 or more"
	}
	if mismatch.Field == "" {
		return fmt.Errorf("a profile is %s, not %s", want, mismatch.Value)
	}
	return fmt.Errorf("line %d: %w", lineAt(text, int(mismatch.Offset)), invalid(mismatch.Field, "got %s, want %s", mismatch.Value, want))
}

func lineAt(text []byte, offset int) int {
	return bytes.Count(text[:min(offset, len(text))], []byte("\n")) + 1
}
