package readiness

import (
	"net/url"
	"path"
	"slices"
)

const frontPage = "README.md"

// links checks that each relative link leads somewhere, and that links lead
// from the README to each page of the manual.
func links(c *checkout, r *report) {
	const remedy = "mend the link"
	count, leadsTo := 0, map[string][]string{}
	for _, p := range c.pages {
		for _, link := range p.links {
			address, err := url.Parse(link.text)
			if err != nil {
				r.add(link.at, remedy, "%v", err)
				continue
			}
			if address.Scheme != "" || address.Host != "" {
				continue
			}
			count++
			target := p.name
			if address.Path != "" {
				target = path.Join(path.Dir(p.name), address.Path)
			}
			leadsTo[p.name] = append(leadsTo[p.name], target)
			i := slices.IndexFunc(c.pages, func(other *page) bool { return other.name == target })
			if target != "." && !slices.ContainsFunc(c.files, func(f file) bool { return f.name == target || f.under(target) }) {
				r.add(link.at, remedy, "%s is not in the repository", link.text)
			} else if i >= 0 && address.Fragment != "" && !slices.Contains(c.pages[i].anchors, address.Fragment) {
				r.add(link.at, remedy, "%s has no heading #%s", target, address.Fragment)
			}
		}
	}
	for _, p := range unreached(c.pages, leadsTo) {
		if p.under("docs") {
			r.add(p.name, "link to it from "+frontPage+" or from a page that it leads to", "no link leads to it")
		}
	}
	r.counted(count, "links")
}

// unreached follows links from the front page. A link to a folder below docs
// leads to each page in it.
func unreached(pages []*page, leadsTo map[string][]string) []*page {
	pages = slices.Clone(pages)
	for queue := []string{frontPage}; len(queue) > 0; queue = queue[1:] {
		pages = slices.DeleteFunc(pages, func(p *page) bool {
			reached := p.name == queue[0] || path.Dir(p.name) == queue[0] && queue[0] != "docs"
			if reached {
				queue = append(queue, leadsTo[p.name]...)
			}
			return reached
		})
	}
	return pages
}
