// Package parity checks that the docs and the code say the same.
package parity

import "github.com/lifeloop-dev/lifeloop/tools/internal/readiness/checkout"

// Checks are the fifth gate's checks of the docs.
var Checks = []checkout.Check{
	{Name: "command lines", Run: commandLines},
	{Name: "command reference", Run: referenceIsCurrent},
	{Name: "names", Run: names},
	{Name: "vocabulary values", Run: vocabularyValues},
	{Name: "links", Run: links},
	{Name: "unfinished work", Run: unfinishedWork},
	{Name: "decisions", Run: decisions},
}
