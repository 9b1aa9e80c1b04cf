// Package purity checks that the kernel knows no client, and that each closed
// vocabulary has one source.
package purity

import "github.com/lifeloop-dev/lifeloop/tools/internal/readiness/checkout"

// Checks are the fifth gate's checks of the code.
var Checks = []checkout.Check{
	{Name: "imports", Run: imports},
	{Name: "client words", Run: clientWords},
	{Name: "vocabulary owners", Run: vocabularyOwners},
	{Name: "copies in schemas", Run: schemaCopies},
	{Name: "copies in bridges", Run: bridgeCopies},
	{Name: "copies in fixtures", Run: fixtureCopies},
}
