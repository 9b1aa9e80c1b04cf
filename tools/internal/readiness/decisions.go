package readiness

import (
	"path"
	"regexp"
)

// statusLines keeps the two statuses apart, since an accepted decision is easily
// read as a delivered one. The check of command lines sees to it that the command
// that shows a delivery exists.
var statusLines = regexp.MustCompile(`(?m)^- Decision status: (proposed|accepted|rejected|superseded)\n` +
	"- Delivery status: (not started$|partial$|withdrawn$|delivered\n- Shown by: .*`)")

func decisions(c *checkout, r *report) {
	records := c.filesThat(func(f file) bool { return f.under("docs/decisions") && path.Base(f.name) != frontPage })
	for _, record := range records {
		if len(statusLines.FindAllString(record.text, -1)) != 1 {
			r.add(record.name, `give it the lines "- Decision status: proposed|accepted|rejected|superseded", `+
				`"- Delivery status: not started|partial|delivered|withdrawn" and, once delivered, "- Shown by: `+"`COMMAND`\"",
				"does not state its two statuses once")
		}
	}
	r.counted(len(records), "records")
}
