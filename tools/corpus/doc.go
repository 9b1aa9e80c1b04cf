// Package corpus tests the fixture corpus against the modules that it
// describes, and writes the part of it that is derived from their code:
//
//	make corpus
package corpus
