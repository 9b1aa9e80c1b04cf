// Command lifeloop-sprint holds an agent's work to a frozen packet and to
// evidence, as a Lifeloop client.
package main

import (
	"os"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/command"
)

func main() {
	os.Exit(command.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
