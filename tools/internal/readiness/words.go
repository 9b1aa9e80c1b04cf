package readiness

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
)

const allowlistFile = "tools/internal/readiness/allowlist.json"

// A use is a client word in a file.
type use struct{ File, Word string }

// An allowance is an entry of the allowlist.
type allowance struct {
	use
	Reason string
}

// firstAllowed is all that the allowlist began with, and it can only shrink.
var firstAllowed = use{"profiles/builtin/ccd-compat.json", "ccd"}

// clientTerms belong to the clients, as do the clients' own names.
var clientTerms = []string{"handoff", "continuity", "instruction frame", "audit record", "context signal", "write boundary"}

// clientWords searches all that ships in the kernel, comments and data too.
func clientWords(c *checkout, r *report) {
	terms := slices.Clone(clientTerms)
	for _, module := range c.modules {
		if client, ok := strings.CutPrefix(module.Name, "clients/"); ok {
			terms = append(terms, client)
		}
	}
	files := c.filesThat(func(f file) bool {
		return f.under("contract", "cli", "profiles") && !f.isTest() && !strings.HasSuffix(f.name, "/go.sum")
	})
	var list []allowance
	data, err := os.ReadFile(c.root + "/" + allowlistFile)
	if err := cmp.Or(err, json.Unmarshal([]byte(plain(string(data))), &list)); err != nil {
		r.err = fmt.Errorf("%s: %w", allowlistFile, err)
	}
	used := map[use]bool{}
	for _, f := range files {
		text := spellOut(f.name + " " + f.text)
		for _, term := range terms {
			u := use{f.name, term}
			used[u] = strings.Contains(text, " "+term+" ") || strings.Contains(text, " "+term+"s ")
			if used[u] && !slices.ContainsFunc(list, func(a allowance) bool { return a.use == u }) {
				r.add(f.name, "say it in neutral terms, or move it into the client or its profile", "has the client word %q", term)
			}
		}
	}
	for _, a := range list {
		if a.use != firstAllowed {
			r.add(allowlistFile, "take the entry out: the list can only shrink", "has gained %q in %s", a.Word, a.File)
		} else if !used[a.use] {
			r.add(allowlistFile, "take the entry out", "allows %q in %s, which does not have it", a.Word, a.File)
		} else if strings.TrimSpace(a.Reason) == "" {
			r.add(allowlistFile, "give the reason", "allows %q in %s with no reason", a.Word, a.File)
		}
	}
	r.counted(len(files), "files")
}

// These split names as well as prose: ccdPath, CCDPath and CCD_PATH.
var (
	capitalized = regexp.MustCompile(`[A-Z][a-z]`)
	wordPattern = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
)

// spellOut returns the words of a text in lower case, each between spaces.
func spellOut(text string) string {
	text = capitalized.ReplaceAllString(strings.ReplaceAll(text, "fmt.Sprint", "fmt."), " $0")
	return " " + strings.ToLower(strings.Join(wordPattern.FindAllString(text, -1), " ")) + " "
}
