package parity

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/tools/internal/readiness/checkout"
)

// vocabularyValues demands that one page gives all the values of each vocabulary
// that a user can meet, and that no list of values has a stranger in it.
func vocabularyValues(ctx context.Context, tree *checkout.Checkout, report *checkout.Report) error {
	pages, err := readPages(ctx, tree)
	if err != nil {
		return err
	}
	vocabularies, err := tree.Vocabularies(ctx)
	if err != nil {
		return err
	}
	shown := slices.DeleteFunc(slices.Clone(vocabularies), func(v checkout.Vocabulary) bool { return !v.Public && len(v.Fields) == 0 })
	count := 0
	for _, v := range shown {
		count += len(v.Values)
		nearest := slices.MinFunc(pages, func(a, b *page) int { return len(a.lacks(v)) - len(b.lacks(v)) })
		for _, value := range nearest.lacks(v) {
			report.Add(v.Name()+" "+value, "list it with the other values", "is not in %s", nearest.Name)
		}
	}
	for _, p := range pages {
		for _, list := range p.lists {
			if v, strangers := strangersIn(list, vocabularies); len(strangers) > 0 {
				report.Add(strangers[0].at, "correct the value, or take it out", "%s is listed with the values of %s, and is not one", strangers[0].text, v.Name())
			}
		}
	}
	report.Detail = fmt.Sprintf("%d in %d vocabularies", count, len(shown))
	return nil
}

func (p *page) lacks(v checkout.Vocabulary) []string {
	return slices.DeleteFunc(slices.Clone(v.Values), func(value string) bool {
		return slices.ContainsFunc(p.spans, func(span excerpt) bool { return span.text == value })
	})
}

// strangersIn takes a list to be of the vocabulary that has the most of its
// words, if that is at least three in four, and returns the other words.
func strangersIn(list []excerpt, vocabularies []checkout.Vocabulary) (best checkout.Vocabulary, strangers []excerpt) {
	list = slices.DeleteFunc(slices.Clone(list), func(e excerpt) bool { return strings.HasPrefix(e.text, "-") }) // flags
	strangers = list
	for _, v := range vocabularies {
		if others := slices.DeleteFunc(slices.Clone(list), func(e excerpt) bool { return v.Has(e.text) }); len(others) < len(strangers) {
			best, strangers = v, others
		}
	}
	if 4*len(strangers) > len(list) {
		return best, nil
	}
	return best, strangers
}
