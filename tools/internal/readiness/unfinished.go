package readiness

import "regexp"

var marker = regexp.MustCompile(`\b(TODO|FIXME|XXX|TBD)\b`)

// unfinishedWork finds markers in prose; the linter finds those in comments.
// Nothing can tell a stale one from a live one, so none may ship.
func unfinishedWork(c *checkout, r *report) {
	for _, p := range c.pages {
		for _, prose := range p.prose {
			if found := marker.FindString(prose.text); found != "" {
				r.add(prose.at, "do the work, or state the limit in the docs", "has a %s", found)
			}
		}
	}
	r.counted(len(c.pages), "pages")
}
