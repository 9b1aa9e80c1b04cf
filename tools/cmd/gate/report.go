package main

import (
	"encoding/json"
	"fmt"
	"os"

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

// report prints the report, and returns its exit code.
func (a *app) report(r report) error {
	err := a.print(r, func() {
		if len(r.Results) > 0 {
			check.Print(os.Stdout, r.Results)
			fmt.Println()
		}
		if r.Note == "" {
			fmt.Println(r.Status)
		} else {
			fmt.Printf("%s: %s\n", r.Status, r.Note)
		}
	})
	if err != nil {
		return err
	}
	return exitFor(r.Status)
}

func exitFor(status check.Status) error {
	switch {
	case status.Passes() || status == verdict.StillGreen:
		return nil
	case status == check.Inconclusive:
		return exitCode(exitInconclusive)
	}
	return exitCode(exitRed)
}

func (a *app) print(value any, forPeople func()) error {
	if !a.asJSON {
		forPeople()
		return nil
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
