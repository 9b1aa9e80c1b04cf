//go:build release

package releasecheck

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// runFirstUse runs the README's first commands with the programs in bin.
func runFirstUse(t *testing.T, source released, bin string) {
	p := newProject(t, bin)
	p.write("NOTES.md", "Releases go out on Tuesdays.")
	p.sh(documented(t, source, "README.md", "notes.json"))
	// The README may write notes of its own.
	p.assertDelivered(map[string]string{"notes": firstLine(p.sh("cat NOTES.md"))})
}

// runExample attaches the example profile from the folder where it was installed.
func runExample(t *testing.T, bin, examples string) {
	p := newProject(t, bin)
	p.attach(filepath.Join(examples, "notes.json"))
	p.assertDelivered(map[string]string{"example-notes": firstLine(string(read(t, filepath.Join(examples, "NOTES.md"))))})
}

// runClients attaches each client by the profile that it prints, and gives it
// something to say. Every release of a client must take these commands.
func runClients(t *testing.T, bin string) {
	const correction, handoff, deliverable = "use pnpm, not npm", "The parser is done.", "A script that greets"
	texts := map[string]string{"fixity": correction, "ccd": handoff, "sprint": deliverable}
	require.Len(t, texts, len(programs)-1, "each client needs something to say")
	p := newProject(t, bin)
	for client := range texts {
		p.sh("lifeloop-" + client + " profile > " + client + ".json")
		p.attach(client + ".json")
	}
	for _, session := range []string{"first", "second"} {
		p.call(session, "UserPromptSubmit", "prompt", "No, "+correction)
	}
	// CCD would repeat the prompts, and so speak for Fixity.
	p.sh("lifeloop-ccd handoff clear; lifeloop-ccd handoff write '" + handoff + "'")
	p.write("sprint.toml", fmt.Sprintf(packet, deliverable))
	p.sh("git add --all; git -c user.name=Test -c user.email=test@example.invalid commit --quiet --message Start")
	p.sh("lifeloop-sprint freeze --dispatch")
	p.assertDelivered(texts)
}

const packet = `schema_version = "lifeloop.sprint.packet.v1"
id = "greeting"
version = 1
deliverable = %q
out_of_scope = ["Other languages"]
write_boundary = ["greet"]
stop_conditions = ["It needs a dependency"]
budget = { turns = 5, tokens = 100_000, repairs = 1 }

[[predicates]]
id = "greets"
claim = "It greets"
command = "sh greet"
runtime_path = "greet"
expected_evidence = "A greeting"
output_contains = "Hello"

[[predicates]]
id = "parses"
claim = "It is valid shell"
command = "sh -n greet"
runtime_path = "greet"
expected_evidence = "Exit code 0"

[[predicates]]
id = "executable"
claim = "It runs by itself"
command = "./greet"
runtime_path = "greet"
expected_evidence = "Exit code 0"
`

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return strings.TrimSpace(line)
}

// assertVersions checks that each program in bin prints its module's newest version.
func assertVersions(t *testing.T, source released, bin string) {
	for program, module := range programs {
		words := strings.Fields(run(t, bin, nil, filepath.Join(bin, program), "version"))
		require.GreaterOrEqual(t, len(words), 2)
		assert.Equal(t, source.Latest(module), "v"+words[1], program)
	}
}
