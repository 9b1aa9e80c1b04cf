package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
	"github.com/lifeloop-dev/lifeloop/tools/internal/verdict"
)

// A report is what a command that runs gates prints.
type report struct {
	Status check.Status `json:"status"`
	// Verdict is the file that was saved, or revalidated.
	Verdict string `json:"verdict,omitempty"`
	Note    string `json:"note,omitempty"`
	// Bumps maps each module that has changed to the bump that its own changes need.
	Bumps   map[string]string `json:"bumps,omitempty"`
	Results []check.Result    `json:"results"`
}

func (a *app) report(r report) error {
	return a.print(r, r.Status, func() {
		if len(r.Results) > 0 {
			check.Print(os.Stdout, r.Results)
			fmt.Println()
		}
		fmt.Println(strings.TrimSuffix(fmt.Sprintf("%s: %s", r.Status, r.Note), ": "))
	})
}

// print shows a command's outcome, and returns the exit code of its status.
func (a *app) print(value any, status check.Status, forPeople func()) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if !a.asJSON {
		forPeople()
	} else if err := encoder.Encode(value); err != nil {
		return err
	}
	switch {
	case status.Passes() || status == verdict.StillGreen:
		return nil
	case status == check.Inconclusive:
		return exitCode(exitInconclusive)
	}
	return exitCode(exitRed)
}
