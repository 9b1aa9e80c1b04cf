package parity

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/lifeloop-dev/lifeloop/tools/internal/readiness/checkout"
)

const markers = `\b(TODO|FIXME|XXX|TBD)\b`

var (
	markedProse   = regexp.MustCompile(markers)
	markedComment = regexp.MustCompile(`(?m)(?:^|\s)(?://|#|/?\*|<!--)[ \t]*` + markers)
)

// unfinishedWork finds markers in prose and at the start of a comment. Nothing
// can tell a stale one from a live one, so none may ship.
func unfinishedWork(ctx context.Context, tree *checkout.Checkout, report *checkout.Report) error {
	const remedy = "do the work, or state the limit in the docs"
	pages, err := readPages(ctx, tree)
	if err != nil {
		return err
	}
	for _, p := range pages {
		for _, text := range p.prose {
			if marker := markedProse.FindString(text.text); marker != "" {
				report.Add(text.at, remedy, "has a %s", marker)
			}
		}
	}
	files, err := tree.Files(ctx, func(f checkout.File) bool {
		return !strings.Contains(f.Name, "/testdata/") && !f.Under("fixtures/corpus")
	})
	for _, file := range files {
		for _, match := range markedComment.FindAllStringSubmatchIndex(file.Text, -1) {
			report.Add(file.Place(match[2]), remedy, "has a %s", file.Text[match[2]:match[3]])
		}
	}
	report.Detail = fmt.Sprint(len(files), " files")
	return err
}
