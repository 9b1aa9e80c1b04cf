// Lifeloop is installed as a coding harness's hook. It calls client programs
// with neutral lifecycle events, carries their payloads into the model's
// context, and keeps receipts. Run "lifeloop help" for its commands.
package main

import (
	"os"

	"github.com/lifeloop-dev/lifeloop/cli/internal/command"
)

func main() {
	os.Exit(command.Main())
}
