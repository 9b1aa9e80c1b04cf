// Stub is the client and the harness of the tests under Wine, which has no sh.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"time"

	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
	"github.com/lifeloop-dev/lifeloop/profiles/process"
)

func main() {
	switch args := os.Args[2:]; os.Args[1] {
	case "say":
		fmt.Printf("%q\n", args)
	case "note": // an observer
		check(os.WriteFile(args[0], nil, 0o600))
	case "harness":
		// It gives its command Windows pipes, and waits for them to close.
		// Wine sets the profile folders itself, so a test gives its own here.
		cmd := exec.Command(args[1], args[2:]...)
		cmd.Env = append(os.Environ(), "USERPROFILE="+args[0], "LOCALAPPDATA="+args[0]+`\Local`, "APPDATA="+args[0]+`\Roaming`)
		cmd.Stdin, cmd.Stderr = os.Stdin, os.Stdout
		output, err := cmd.Output()
		check(err)
		fmt.Printf("%s", output)
	case "contain":
		result, err := process.Run(context.Background(), self(args...), process.Options{Contained: true})
		check(err)
		fmt.Printf("%s", result.Stdout)
	case "replace": // a file that a reader has open for a moment
		reader, err := os.Open(args[0])
		check(err)
		if os.Rename(args[0], "moved") == nil {
			log.Fatal("an open file could be moved, which Windows does not allow")
		}
		time.AfterFunc(100*time.Millisecond, func() { reader.Close() })
		check(clientkit.WriteFile(args[0], []byte("new")))
	case "hang":
		// The child exits, so no walk from parent to child could find the grandchild.
		check(self("leave").Run())
		time.Sleep(time.Minute)
	case "leave":
		cmd := self("linger")
		cmd.Stdout = os.Stdout
		check(cmd.Start())
		for _, err := os.Stat("lingering"); err != nil; _, err = os.Stat("lingering") {
			time.Sleep(20 * time.Millisecond)
		}
		fmt.Println("left one behind")
	case "linger":
		// The lock is free again once this process has ended.
		unlock, err := clientkit.Lock(context.Background(), "lock")
		check(err)
		defer unlock()
		check(os.WriteFile("lingering", nil, 0o600))
		time.Sleep(5 * time.Minute)
	case "status":
		_, err := os.Stat("lingering")
		check(err)
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		_, err = clientkit.Lock(ctx, "lock")
		fmt.Print(map[bool]string{true: "ended", false: "running"}[err == nil])
	}
}

func self(args ...string) *exec.Cmd { return exec.Command("stub", args...) }

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
