package claude

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSummaryIn(t *testing.T) {
	for reply, want := range map[string]string{
		"<analysis>I will use <summary>.</analysis>\n<summary>a</summary>\n": "a",
		"Here it is.\n<summary>a <summary>b</summary> c</summary>":           "a <summary>b</summary> c",
		"<summary>a </analysis> b</summary> Done.":                           "a </analysis> b",
		"<analysis>a</analysis><summary>cut sho":                             "cut sho",
		"<details><summary>More</summary>text</details>":                     "",
		"run the tests": "",
	} {
		assert.Equal(t, want, summaryIn(reply), reply)
	}
}
