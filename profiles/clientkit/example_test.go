package clientkit_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// Keep a project's last prompt, safely beside other sessions.
func Example() {
	// Lifeloop sets this for a client that it runs.
	state, err := os.MkdirTemp("", "state")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(state)
	os.Setenv("LIFELOOP_STATE_DIR", state)

	project, _ := clientkit.Locate(".")
	dir, err := clientkit.Dir("last-prompt", project)
	if err != nil {
		log.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	unlock, err := clientkit.Lock(ctx, filepath.Join(dir, "lock"))
	if err != nil {
		log.Fatal(err)
	}
	defer unlock()

	path := filepath.Join(dir, "prompt")
	if err := clientkit.WriteFile(path, []byte(clientkit.Redact("deploy with API_KEY=12345"))); err != nil {
		log.Fatal(err)
	}
	kept, err := os.ReadFile(path)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(clientkit.Printable(string(kept)))
	// Output: deploy with API_KEY=[redacted]
}
