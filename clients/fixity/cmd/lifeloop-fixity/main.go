// Command lifeloop-fixity notices what a user keeps repeating to coding agents,
// and says it for them, as a Lifeloop client.
package main

import (
	"os"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/command"
)

func main() {
	os.Exit(command.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
