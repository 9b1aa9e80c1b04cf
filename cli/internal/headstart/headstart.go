// Package headstart has a second core do a hook call's first-use work, which in
// so short a process costs more than the call's own. No result depends on it.
//
// It starts as it is initialized, while the main goroutine has YAML and net/http
// still to initialize. To keep that lead, it must not import either.
package headstart

import (
	"encoding/json"
	"os"

	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles"
)

func init() {
	if len(os.Args) > 1 && os.Args[1] == "hook" {
		Go(studyTypes)
		growStack(false)
	}
}

// studyTypes has encoding/json meet the types that come before the client's
// call, in the order in which they are needed.
func studyTypes() {
	_, _ = json.Marshal((*profiles.Profile)(nil))
	_, _ = json.Marshal((*session.State)(nil))
	_, _ = json.Marshal((*session.Kept)(nil))
	_, _ = json.Marshal((*contract.Facts)(nil))
	_, _ = json.Marshal((*contract.DispatchEnvelope)(nil))
}

// Go starts work that the caller would otherwise do when it came to it.
func Go(work func()) {
	go func() {
		// An escaped panic exits 2, which harnesses read as "block". The caller
		// meets the same fault in its turn, and reports it.
		defer func() { _ = recover() }()
		growStack(false)
		work()
	}()
}

// growStack takes the goroutine's stack to 32 KiB in one step, while there is
// little to copy. Each doubling of a deep stack pages in the tables of every
// function on it. The frame is reserved whether or not it is used.
//
//go:noinline
func growStack(use bool) {
	if use {
		var frame [20 << 10]byte
		hold(frame[:])
	}
}

//go:noinline
func hold([]byte) {}
