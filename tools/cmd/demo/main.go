// Demo replays sessions that were recorded from Claude Code and Codex through
// the real binaries, and shows what the model would be given. It works in a
// temporary folder, and fails if a delivery is missing.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/lifeloop-dev/lifeloop/tools/internal/scratch"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// With SIGPIPE ignored, "make demo | head" still removes the temporary folder.
	signal.Ignore(syscall.SIGPIPE)
	err := run(ctx, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer) (err error) {
	temp, err := os.MkdirTemp("", "lifeloop-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(temp)) }()
	fmt.Fprint(out, `This replays hook calls recorded from the real Claude Code and Codex through a
fresh build of lifeloop. Lines marked │ are what the model would be given. Turns
marked > are recorded ones, with the demo's own prompt and reply.
`)
	bin := filepath.Join(temp, "bin")
	if err := scratch.Build(ctx, bin, "ccd", "fixity"); err != nil {
		return err
	}
	for _, scene := range []func(*stage){notes, fixity, ccd} {
		box, err := scratch.New(ctx, temp, bin, os.Getenv("PATH"))
		if err != nil {
			return err
		}
		s := &stage{ctx: ctx, out: out, box: box}
		if scene(s); s.err != nil {
			return s.err
		}
	}
	fmt.Fprint(out, `
Every expected payload was in the hook's answer. To try your own client:
  make install && lifeloop conformance client --profile PROFILE
`)
	return nil
}
