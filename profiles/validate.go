package profiles

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// Validate returns an error that names the first field that is wrong.
func (p *Profile) Validate() error {
	switch {
	case p.SchemaVersion != SchemaVersion:
		return fmt.Errorf("schema_version mismatch: got %q, want %q", p.SchemaVersion, SchemaVersion)
	case !validID(p.ID):
		return invalid("id", "%q is not up to 64 letters, digits, dots, hyphens and underscores that start with a letter or a digit", p.ID)
	case len(p.Command) == 0 || p.Command[0] == "":
		return invalid("command", `give the program and its arguments as a list, such as ["cat", "NOTES.md"]`)
	case len(p.Events) == 0:
		return invalid("events", "list at least one event; `lifeloop events` prints them")
	case p.TimeoutMS > maxTimeoutMS:
		return invalid("timeout_ms", "%d is over the limit of %d", p.TimeoutMS, maxTimeoutMS)
	case p.PressurePct > 100:
		return invalid("pressure_pct", "%d is over 100", p.PressurePct)
	case (len(p.HookCommand) == 0) != (len(p.HookNames) == 0):
		return invalid("hook_command", "hook_command and hook_names go together")
	case slices.Contains(slices.Collect(maps.Values(p.HookCommand)), ""):
		return invalid("hook_command", "a template is empty; give one, or leave that harness out")
	case slices.Contains(slices.Collect(maps.Values(p.HookNames)), ""):
		return invalid("hook_names", "a name is empty; give one, or leave that hook out")
	}
	var faults []error
	if p.Protocol != "" {
		faults = append(faults, oneOf("protocol", p.Protocol, p.Protocol.Values()))
	}
	for i, event := range p.Events {
		faults = append(faults, oneOf(fmt.Sprintf("events[%d]", i), event, event.Values()))
	}
	for i, action := range p.May {
		faults = append(faults, oneOf(fmt.Sprintf("may[%d]", i), action, action.Values()))
	}
	for i, need := range p.Requires {
		path := fmt.Sprintf("requires[%d].", i)
		faults = append(faults,
			oneOf(path+"capability", need.Capability, contract.Capabilities()),
			oneOf(path+"level", need.Level, need.Level.Values()))
		if need.Desired != "" {
			faults = append(faults, oneOf(path+"desired", need.Desired, need.Desired.Values()))
		}
	}
	return cmp.Or(faults...)
}

func validID(id string) bool {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	return id != "" && len(id) <= 64 && strings.Contains(alphanumeric, id[:1]) && strings.Trim(id, alphanumeric+"._-") == ""
}

func invalid(field, format string, args ...any) error {
	return fmt.Errorf("invalid field `%s`: %s", field, fmt.Sprintf(format, args...))
}

func oneOf[T ~string](field string, value T, known []T) error {
	if slices.Contains(known, value) {
		return nil
	}
	return fmt.Errorf("unknown variant %.64q in field `%s`; %s", value, field, advice(value, known))
}

func advice[T ~string](got T, known []T) string {
	names := make([]string, len(known))
	for i, name := range known {
		names[i] = string(name)
	}
	distance := func(name string) int {
		return levenshtein.ComputeDistance(strings.ToLower(fmt.Sprintf("%.64s", got)), name)
	}
	nearest := slices.MinFunc(names, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) <= max(1, len(nearest)/3) {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "expected one of " + strings.Join(names, ", ")
}
