// Command lifeloop-ccd carries work across context resets, as a Lifeloop client.
package main

import (
	"os"

	"github.com/lifeloop-dev/lifeloop/clients/ccd/internal/command"
)

func main() {
	os.Exit(command.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
