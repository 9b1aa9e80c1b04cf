package parity

import (
	"context"
	"fmt"
	"net/url"
	"path"
	"slices"

	"github.com/lifeloop-dev/lifeloop/tools/internal/readiness/checkout"
)

const frontPage = "README.md"

// links checks that each relative link leads somewhere, and that links lead
// from the README to each page of the manual.
func links(ctx context.Context, tree *checkout.Checkout, report *checkout.Report) error {
	pages, err := readPages(ctx, tree)
	if err != nil {
		return err
	}
	files, err := tree.Files(ctx, func(checkout.File) bool { return true })
	if err != nil {
		return err
	}
	const remedy = "mend the link"
	count, leadsTo := 0, map[string][]string{}
	for _, p := range pages {
		for _, link := range p.links {
			address, err := url.Parse(link.text)
			if err != nil {
				report.Add(link.at, remedy, "%v", err)
				continue
			}
			if address.Scheme != "" || address.Host != "" {
				continue
			}
			count++
			target := p.Name
			if address.Path != "" {
				target = path.Join(path.Dir(p.Name), address.Path)
			}
			leadsTo[p.Name] = append(leadsTo[p.Name], target)
			i := slices.IndexFunc(pages, func(other *page) bool { return other.Name == target })
			if target != "." && !slices.ContainsFunc(files, func(f checkout.File) bool { return f.Name == target || f.Under(target) }) {
				report.Add(link.at, remedy, "%s is not in the repository", link.text)
			} else if i >= 0 && address.Fragment != "" && !slices.Contains(pages[i].anchors, address.Fragment) {
				report.Add(link.at, remedy, "%s has no heading #%s", target, address.Fragment)
			}
		}
	}
	for _, p := range unreached(pages, leadsTo) {
		if p.Under("docs") {
			report.Add(p.Name, "link to it from "+frontPage+" or from a page that it leads to", "no link leads to it")
		}
	}
	report.Detail = fmt.Sprintf("%d in %d pages", count, len(pages))
	return nil
}

// unreached follows links from the front page. A link to a folder below docs
// leads to each page in it.
func unreached(pages []*page, leadsTo map[string][]string) []*page {
	pages = slices.Clone(pages)
	for queue := []string{frontPage}; len(queue) > 0; queue = queue[1:] {
		pages = slices.DeleteFunc(pages, func(p *page) bool {
			reached := p.Name == queue[0] || path.Dir(p.Name) == queue[0] && queue[0] != "docs"
			if reached {
				queue = append(queue, leadsTo[p.Name]...)
			}
			return reached
		})
	}
	return pages
}
