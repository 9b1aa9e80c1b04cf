package readiness

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/tools/internal/repo"
)

const allowlistFile = "tools/internal/readiness/allowlist.json"

// An allowance lets one file use one client word.
type allowance struct {
	File   string `json:"file"`
	Word   string `json:"word"`
	Reason string `json:"reason"`
}

func (a allowance) in(list []allowance) bool {
	return slices.ContainsFunc(list, func(b allowance) bool { return a.File == b.File && a.Word == b.Word })
}

// clientTerms belong to the clients, as do the clients' own names.
var clientTerms = []string{"handoff", "continuity", "instruction frame", "audit record", "context signal", "write boundary"}

// wordPattern splits names as well as prose: ccdPath, CCDPath and CCD_PATH.
var wordPattern = regexp.MustCompile(`fmt\.Sprint|[A-Z][a-z]+|[a-z]+|[A-Z]`)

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
	var used []allowance
	for _, f := range files {
		text := spellOut(f.name + " " + f.text)
		for _, term := range terms {
			if use := (allowance{File: f.name, Word: term}); strings.Contains(text, " "+term+" ") || strings.Contains(text, " "+term+"s ") {
				used = append(used, use)
				if !use.in(c.allowlist.entries) {
					r.add(f.name, "say it in neutral terms, or move it into the client or its profile", "has the client word %q", term)
				}
			}
		}
	}
	for _, a := range c.allowlist.entries {
		if a.in(c.allowlist.gained) {
			r.add(allowlistFile, "take the entry out: the list can only shrink", "has gained %q in %s", a.Word, a.File)
		} else if !a.in(used) {
			r.add(allowlistFile, "take the entry out", "allows %q in %s, which does not have it", a.Word, a.File)
		} else if strings.TrimSpace(a.Reason) == "" {
			r.add(allowlistFile, "give the reason", "allows %q in %s with no reason", a.Word, a.File)
		}
	}
	r.err = c.allowlist.err
	r.counted(len(files), "files")
}

// spellOut returns the words of a text in lower case, each between spaces.
func spellOut(text string) string {
	var spelled strings.Builder
	capitalsEnd := -1
	for _, match := range wordPattern.FindAllStringIndex(text, -1) {
		word := text[match[0]:match[1]]
		capital := len(word) == 1 && word[0] < 'a'
		if !capital || match[0] != capitalsEnd {
			spelled.WriteByte(' ')
		}
		if capital {
			capitalsEnd = match[1]
		}
		spelled.WriteString(strings.ToLower(word))
	}
	return spelled.String() + " "
}

// An allowlist's gained entries are those that a committed version of it lacked.
// So committing a new entry does not make it good.
type allowlist struct {
	entries, gained []allowance
	err             error
}

func readAllowlist(ctx context.Context, r *repo.Repo) (list allowlist) {
	data, err := os.ReadFile(r.Path(allowlistFile))
	if err := cmp.Or(err, json.Unmarshal([]byte(plain(string(data))), &list.entries)); err != nil {
		return allowlist{err: fmt.Errorf("%s: %w", allowlistFile, err)}
	}
	commits, err := r.Revisions(ctx, allowlistFile)
	for _, commit := range commits {
		text, showErr := r.Show(ctx, commit, allowlistFile)
		err = cmp.Or(err, showErr)
		var earlier []allowance
		// A slip that was mended allowed nothing, and took nothing away.
		if text == "" || json.Unmarshal([]byte(plain(text)), &earlier) == nil {
			list.gained = append(list.gained, slices.DeleteFunc(slices.Clone(list.entries), func(a allowance) bool { return a.in(earlier) })...)
		}
	}
	shallow, shallowErr := r.Shallow(ctx)
	if list.err = cmp.Or(err, shallowErr); shallow && len(list.entries) > 0 {
		list.err = errors.New("a shallow clone cannot show that the allowlist only shrank; run git fetch --unshallow")
	}
	return list
}
