package purity

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/lifeloop-dev/lifeloop/tools/internal/readiness/checkout"
)

const allowlistFile = "tools/internal/readiness/purity/allowlist.json"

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
func clientWords(ctx context.Context, tree *checkout.Checkout, report *checkout.Report) error {
	modules, err := tree.Modules()
	if err != nil {
		return err
	}
	terms := slices.Clone(clientTerms)
	for _, module := range modules {
		if client, ok := strings.CutPrefix(module.Name, "clients/"); ok {
			terms = append(terms, client)
		}
	}
	files, err := tree.Files(ctx, func(f checkout.File) bool {
		return f.Under("contract", "cli", "profiles") && !f.IsTest() && !strings.HasSuffix(f.Name, "/go.sum")
	})
	if err != nil {
		return err
	}
	allowed, err := readAllowlist(ctx, tree)
	if err != nil {
		return err
	}
	var used []allowance
	for _, file := range files {
		text := spellOut(file.Name + " " + file.Text)
		for _, term := range terms {
			if use := (allowance{File: file.Name, Word: term}); strings.Contains(text, " "+term+" ") || strings.Contains(text, " "+term+"s ") {
				used = append(used, use)
				if !use.in(allowed) {
					report.Add(file.Name, "say it in neutral terms, or move it into the client or its profile", "has the client word %q", term)
				}
			}
		}
	}
	for _, a := range allowed {
		if !a.in(used) {
			report.Add(allowlistFile, "take the entry out", "allows %q in %s, which does not have it", a.Word, a.File)
		} else if strings.TrimSpace(a.Reason) == "" {
			report.Add(allowlistFile, "give the reason", "allows %q in %s with no reason", a.Word, a.File)
		}
	}
	report.Detail = fmt.Sprintf("%d words in %d files, %d allowed", len(terms), len(files), len(allowed))
	return onlyShrank(ctx, tree, allowed, report)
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

func readAllowlist(ctx context.Context, tree *checkout.Checkout) ([]allowance, error) {
	files, err := tree.Files(ctx, func(f checkout.File) bool { return f.Name == allowlistFile })
	if len(files) == 0 {
		return nil, err
	}
	var allowed []allowance
	if err := json.Unmarshal([]byte(files[0].Text), &allowed); err != nil {
		return nil, fmt.Errorf("%s: %w", allowlistFile, err)
	}
	return allowed, nil
}

// onlyShrank demands that each entry was in the list as it was first committed,
// and has never left it. So committing a new entry does not make it good.
func onlyShrank(ctx context.Context, tree *checkout.Checkout, allowed []allowance, report *checkout.Report) error {
	commits, err := tree.Repo.Revisions(ctx, allowlistFile)
	if err != nil {
		return err
	}
	for _, commit := range commits {
		text, err := tree.Repo.Show(ctx, commit, allowlistFile)
		if err != nil {
			return err
		}
		var earlier []allowance
		if text != "" && json.NewDecoder(unicode.UTF8BOM.NewDecoder().Reader(strings.NewReader(text))).Decode(&earlier) != nil {
			continue // a slip that was mended allowed nothing, and took nothing away
		}
		for _, a := range allowed {
			if !a.in(earlier) {
				report.Add(allowlistFile, "take the entry out: the list can only shrink", "has gained %q in %s", a.Word, a.File)
			}
		}
	}
	if shallow, err := tree.Repo.Shallow(ctx); err != nil || !shallow || len(allowed) == 0 {
		return err
	}
	return errors.New("a shallow clone cannot show that the allowlist only shrank; run git fetch --unshallow")
}
