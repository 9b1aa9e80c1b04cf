package release

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

const maxNamesShown = 12

// upgradeSteps is for a program's users: no surface shows a lower limit or a changed behaviour.
const upgradeSteps = "Follow [the upgrade steps](../docs/operating.md#upgrade), which also cover changes in limits and behaviour.\n\n"

// A topic is one list in the notes. Its pattern takes a change, which is written
// as "KIND: SUBJECT", and captures a group and a name in that group.
type topic struct{ lead, pattern string }

var duties = []topic{
	{"Stop using these, which are gone or only redirect. Their tombstones say what to use.", `^retired: ()(.+)`},
	{"Move off these before a later release removes them. Each tombstone says how.", `^tombstone: (\S+) (.+)`},
	{"To get these new hooks, run `lifeloop asset preview` again and apply it. Installed entries keep working.", `^rendered hooks: .*--host (\S+) .* hooks[. ]"?([\w.:]+)`},
	{"To use these new fields of the client's profile, save it again, and apply a new `lifeloop asset preview`.", `^exit codes: (\S+ profile) \(JSON\) (\S+)$`},
	{"Upgrade together all programs that share a ledger. An older one may refuse these new fields and values.", `^ledger: ().* (\S+)$`},
	{"Upgrade every copy of the program that shares its files. An older one refuses these formats.", `^stored files: .* (\w+)\.format=(.+)`},
	{"If your module requires these too, test it with the newer versions that this release pins.", `^pin: (\S+) (.+)`},
}

var additions = []topic{
	{"Values of flags:", `^commands: .* (--\S+) (\S+)$`},
	{"Flags:", `^commands: (.+?) (--.+)`},
	{"Commands and arguments:", `^commands: (\S+) (.+)`},
	{"Values in JSON output:", `^JSON output: .*\b(\w+)\S* value (\S+)$`},
	{"Fields in JSON output:", `^(?:JSON output: \S+ output \S+|exit codes: (.+) \(JSON\)) (\S+)$`},
	{"In MCP tools:", `^[^:]*MCP[^:]*: (.+) (\S+)$`},
	{"New or revised manifests:", `^wire format: adapter ()(\S+)$`},
	{"On the wire:", `^wire format: contract\.(\w+) (.+)`},
	{"Built-in profiles:", `^protocol: profile ()(\S+)$`},
	{"Profile fields and values:", `^profile schema: \S+ ()(\S+)$`},
	{"Files and fields in the corpus:", `^fixtures: fixtures/corpus/([^ /]+)/(\S+)`},
	{"Go packages:", `^Go API: ()([^.]+)$`},
	{"Go API:", `^Go API: ([^.]+)\.(.+)`},
}

func (s Step) notes(changes []string, isProgram bool) string {
	todo := lists(duties, changes)
	added := "No command, field or Go name is new since " + s.Current + ".\n\n"
	if s.Current == "" {
		added = "This is the first release.\n\n"
	} else if isProgram {
		todo = upgradeSteps + todo
	}
	return fmt.Sprintf("# %s %s\n\n## What you must do\n\n%s## Added\n\n%s<!-- Written by gate bump. -->\n",
		s.Module, s.Next, cmp.Or(todo, "Nothing.\n\n"), cmp.Or(lists(additions, changes), added))
}

// lists files each change under the first topic that takes it. A change that none
// takes is a detail, such as a bridge's field, which users meet through another.
func lists(topics []topic, changes []string) string {
	var text strings.Builder
	for _, t := range topics {
		pattern, groups := regexp.MustCompile(t.pattern), map[string][]string{}
		changes = slices.DeleteFunc(slices.Clone(changes), func(change string) bool {
			match := pattern.FindStringSubmatch(change)
			if match != nil {
				groups[match[1]] = append(groups[match[1]], "`"+match[2]+"`")
			}
			return match != nil
		})
		if len(groups) == 0 {
			continue
		}
		fmt.Fprintf(&text, "%s\n\n", t.lead)
		for _, group := range slices.Sorted(maps.Keys(groups)) {
			names := slices.Compact(slices.Sorted(slices.Values(groups[group])))
			if more := len(names) - maxNamesShown; more > 1 {
				names = append(names[:maxNamesShown], fmt.Sprintf("and %d more", more))
			}
			fmt.Fprintf(&text, "- %s%s\n", strings.TrimPrefix("`"+group+"`: ", "``: "), strings.Join(names, ", "))
		}
		text.WriteString("\n")
	}
	return text.String()
}
