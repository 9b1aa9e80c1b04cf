// Command floor is the least that a hook can do: start, and run one program.
package main

import (
	"os"
	"os/exec"
)

func main() {
	cmd := exec.Command("cat")
	cmd.Stdin, cmd.Stdout = os.Stdin, os.Stdout
	if cmd.Run() != nil {
		os.Exit(1)
	}
}
