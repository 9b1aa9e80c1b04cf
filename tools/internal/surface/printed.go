package surface

import (
	"context"
	"encoding/json"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/tools/internal/shape"
)

const printByRequest = "print a later wire version only where --wire or a profile names it"

// A printing is what one of the baseline's command lines printed on each side.
type printing struct{ subject, was, now string }

// A spot is where in a command's output a wire version is named.
type spot struct{ subject, path, version string }

type printedDocument struct {
	spot
	data    []byte
	refused bool
}

// diffPrinted finds output that a program built on the baseline cannot read: a
// wire document that the baseline refuses, or a later version's name or word
// where there was none.
func diffPrinted(ctx context.Context, p Pair, printings []printing) (Diff, error) {
	oldContract, newContract, err := both(p, func(s *Side) (*Side, error) { return Load(ctx, s.tree, "contract") })
	if err != nil {
		return Diff{}, err
	}
	known, err := oldContract.askWitness(ctx, nil)
	if err != nil {
		return Diff{}, err
	}
	later := laterWords(newContract.root, known.Facts)
	var diff Diff
	var before, after []printedDocument
	for _, printed := range printings {
		was, earlier := readPrinted(printed.subject, printed.was)
		words, found := readPrinted(printed.subject, printed.now)
		// A profile is no wire document: it is how a client opts into a later version.
		if i := slices.IndexFunc(later, func(word string) bool { return words[word] && !was[word] }); i >= 0 && !strings.HasSuffix(printed.subject, " profile") {
			diff.Breaks = append(diff.Breaks, Change{printed.subject, fmt.Sprintf("now prints %q, of a later wire version", later[i]), printByRequest})
		}
		before, after = append(before, earlier...), append(after, found...)
	}
	all := slices.Concat(before, after)
	var probes []probe
	for _, document := range all {
		probes = append(probes, probe{Data: document.data})
	}
	said, err := oldContract.askWitness(ctx, probes)
	for i, verdict := range said.Verdicts {
		all[i].refused = verdict.Refusal != ""
	}
	for _, subject := range newlyRefused(all[:len(before)], all[len(before):]) {
		diff.Breaks = append(diff.Breaks, Change{subject, "prints a document that the baseline refuses", printByRequest})
	}
	return diff, err
}

// newlyRefused returns the commands that now print a document that is refused.
// What the baseline refuses from itself names a version, but is no document. That
// excuses its own spot, and no more of them than it had if documents share it.
func newlyRefused(before, after []printedDocument) (subjects []string) {
	excuses, hadDocuments := map[spot]int{}, map[spot]bool{}
	for _, document := range before {
		if document.refused {
			excuses[document.spot]++
		} else {
			hadDocuments[document.spot] = true
		}
	}
	for _, document := range after {
		switch {
		case !document.refused, slices.Contains(subjects, document.subject):
		case excuses[document.spot] == 0:
			subjects = append(subjects, document.subject)
		case hadDocuments[document.spot]:
			excuses[document.spot]--
		}
	}
	return subjects
}

// laterWords returns the working tree's wire versions, and each constant that
// the baseline's Values method of its type leaves out.
func laterWords(pkg *types.Package, known facts) []string {
	words := wireVersions(pkg)
	for _, named := range namedTypes(pkg) {
		all := shape.Constants(named)
		unlisted := slices.DeleteFunc(slices.Clone(all), func(word string) bool {
			_, listed := known["contract."+named.Obj().Name()+" "+word]
			return listed
		})
		if len(unlisted) < len(all) { // a wholly new vocabulary has no old reader
			words = append(words, unlisted...)
		}
	}
	return words
}

// wireVersions returns the versions that package contract exports.
func wireVersions(pkg *types.Package) []string {
	var versions []string
	for _, c := range exported[*types.Const](pkg) {
		if version := strings.Trim(c.Val().ExactString(), `"`); schemaVersionPattern.MatchString(version) {
			versions = append(versions, version)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(versions)))
}

// readPrinted returns the strings and keys in JSON output, and its wire documents.
func readPrinted(subject, output string) (words map[string]bool, documents []printedDocument) {
	words = map[string]bool{}
	walkJSON(output, func(path string, value any) {
		if text, ok := value.(string); ok {
			words[text] = true
		}
		object, _ := value.(map[string]any)
		for key, member := range object {
			words[key] = true
			if version, _ := member.(string); (key == "schema_version" || key == "contract_version") && schemaVersionPattern.MatchString(version) {
				data, _ := json.Marshal(object) // it was decoded from JSON
				documents = append(documents, printedDocument{spot: spot{subject, path, version}, data: data})
			}
		}
	})
	return words, documents
}
