package packet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// DefaultFile is where a packet is looked for, in the root of the work tree.
const DefaultFile = "sprint.toml"

const maxFileBytes = 32 << 10

// Load reads and validates the packet in a TOML file.
func Load(path string) (*Packet, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w: %w; `lifeloop-sprint init` writes a packet", contract.ErrUnreadable, err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", contract.ErrUnreadable, err)
	}
	packet, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("packet %s:\n%w", path, err)
	}
	return packet, nil
}

// Parse reads and validates a packet.
func Parse(data []byte) (*Packet, error) {
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%w: over the limit of %d KiB", contract.ErrUnreadable, maxFileBytes>>10)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), data)
	if err != nil {
		return nil, fmt.Errorf("%w: %w; save it as UTF-8", contract.ErrUnreadable, err)
	}
	// TOML keeps a CRLF inside a multi-line string, where a shell would trip on it.
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	var keys map[string]any
	if toml.Unmarshal(text, &keys) == nil { // the decoder explains any fault
		if err := checkCase(keys, ""); err != nil {
			return nil, err
		}
	}
	var packet Packet
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&packet); err != nil {
		return nil, explain(err, text)
	}
	if err := packet.Validate(); err != nil {
		return nil, err
	}
	return &packet, nil
}

// checkCase finds the keys that the decoder would take for a field in another case.
func checkCase(value any, prefix string) error {
	var all []error
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			all = append(all, checkCase(item, prefix))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if key != strings.ToLower(key) {
				all = append(all, fmt.Errorf("unknown field `%s%s`; fields are in lower case", prefix, key))
			}
			all = append(all, checkCase(value[key], prefix+key+"."))
		}
	}
	return errors.Join(all...)
}

// explain quotes the line at fault, since a syntax error knows no field name.
func explain(err error, text []byte) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		var all []error
		for _, fault := range unknown.Errors {
			line, _ := fault.Position()
			all = append(all, fmt.Errorf("line %d: unknown field `%s`", line, strings.Join(fault.Key(), ".")))
		}
		return errors.Join(all...)
	}
	fault, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return err
	}
	line, _ := fault.Position()
	lines := strings.Split(string(text), "\n")
	source := strings.TrimSpace(lines[min(max(line, 1), len(lines))-1])
	problem := strings.TrimPrefix(fault.Error(), "toml: ")
	if key := fault.Key(); len(key) > 0 {
		if strings.HasPrefix(problem, "cannot decode") { // the rest names Go types
			problem = "want " + shapeOf(key)
		}
		problem = fmt.Sprintf("invalid field `%s`: %s", strings.Join(key, "."), problem)
	}
	return errors.Join(fmt.Errorf("line %d: %s", line, problem), fmt.Errorf("  %.76s", source))
}

// shapeOf says what the field at a key holds.
func shapeOf(key []string) string {
	t := reflect.TypeFor[Packet]()
	for _, name := range key {
		if t.Kind() == reflect.Slice {
			t = t.Elem()
		}
		if t.Kind() != reflect.Struct {
			break
		}
		for field := range t.Fields() {
			if tag, _, _ := strings.Cut(field.Tag.Get("toml"), ","); tag == name {
				t = field.Type
				break
			}
		}
	}
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Struct:
		return "a table"
	}
	return "a whole number"
}

// Format returns the packet as TOML.
func (p *Packet) Format() string {
	data, _ := toml.Marshal(p) // strings and numbers always encode
	return string(data)
}
