package parity

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/tools/internal/readiness/checkout"
)

// statuses are kept apart, since an accepted decision is easily read as a
// delivered one.
var statuses = []struct {
	label  string
	values []string
}{
	{"Decision status", []string{"proposed", "accepted", "rejected", "superseded"}},
	{"Delivery status", []string{"not started", "partial", "delivered", "withdrawn"}},
}

func decisions(ctx context.Context, tree *checkout.Checkout, report *checkout.Report) error {
	records, err := tree.Files(ctx, func(f checkout.File) bool { return f.Under("docs/decisions") && path.Base(f.Name) != frontPage })
	if err == nil && len(records) == 0 {
		err = errors.New("docs/decisions has no record")
	}
	for _, record := range records {
		for _, status := range statuses {
			remedy := fmt.Sprintf(`give it one line "- %s: VALUE", with one of: %s`, status.label, strings.Join(status.values, ", "))
			stated := field(record.Text, status.label)
			if len(stated) != 1 {
				report.Add(record.Name, remedy, "states its %s %d times", strings.ToLower(status.label), len(stated))
			} else if !slices.Contains(status.values, stated[0]) {
				report.Add(record.Name, remedy, "has the %s %q", strings.ToLower(status.label), stated[0])
			}
		}
		// The check of command lines sees to it that the command exists.
		if slices.Contains(field(record.Text, "Delivery status"), "delivered") && !strings.Contains(strings.Join(field(record.Text, "Shown by"), ""), "`") {
			report.Add(record.Name, "add a line \"- Shown by: `COMMAND`\"", "is delivered, and names no command that shows it")
		}
	}
	report.Detail = fmt.Sprint(len(records), " records")
	return err
}

// field returns the value of each line "- LABEL: VALUE".
func field(text, label string) []string {
	var values []string
	for _, match := range regexp.MustCompile(`(?m)^- `+label+`: *(.*?) *$`).FindAllStringSubmatch(text, -1) {
		values = append(values, match[1])
	}
	return values
}
