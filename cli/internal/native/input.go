// Package native reads a harness's hook call, puts it in the terms of package
// session, and renders the answer. The hook and package host share it, so it
// writes nothing and starts no program.
package native

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
)

const (
	// MaxInputBytes is large because Hermes sends a session's whole history.
	MaxInputBytes = 64 << 20
	// maxSilence is how long the input may pause before it is whole.
	maxSilence = 1500 * time.Millisecond
	// headBytes is enough of an input to hold the name of its hook.
	headBytes = 4 << 10
	// maxSessionID keeps an absurd id from filling every receipt.
	maxSessionID = 256
)

var errInputTooLarge = fmt.Errorf("it is over the limit of %d MiB", MaxInputBytes>>20)

// These are the errors of an input that may be another harness's.
var (
	ErrNoHook    = errors.New("it names no hook")
	ErrNoSession = errors.New("it has no session id")
)

// An Input is one native hook call, decoded.
type Input struct {
	harness.Call
	// Spec is zero if the adapter has no hook of that name.
	Spec harness.Hook
	Data []byte
	// Head is how the input began, even if it could not be read.
	Head []byte

	adapter *harness.Adapter
	digest  string
}

// Read decodes one JSON value, without waiting for the input to close.
func Read(from io.Reader, adapter *harness.Adapter) (Input, error) {
	watched := &watchedReader{Reader: from}
	var data []byte
	done := make(chan error, 1)
	go func() {
		done <- withoutPanic(func() (err error) {
			data, err = readValue(transform.NewReader(watched, unicode.BOMOverride(transform.Nop)))
			return err
		})
	}()
	var in Input
	err := watched.await(done)
	if err == nil {
		// Decoding needs a deep stack, which this goroutine has already.
		err = withoutPanic(func() (err error) {
			in, err = decodeInput(data, adapter)
			return err
		})
	}
	if err == nil {
		err = in.check()
	}
	if head := watched.head.Load(); head != nil {
		in.Head = *head
	}
	in.adapter = adapter
	if err != nil {
		err = fmt.Errorf("cannot read the %s hook's input: %w", adapter.ID, explainInput(err))
	}
	return in, err
}

func withoutPanic(step func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return step()
}

func (in *Input) check() error {
	switch {
	case in.Skip != "":
	case in.Hook == "":
		return ErrNoHook
	case in.SessionID == "" && in.Spec.Name != "":
		return ErrNoSession
	}
	return nil
}

func explainInput(err error) error {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return fmt.Errorf("field `%s` cannot be a JSON %s", mismatch.Field, mismatch.Value)
	} else if ok {
		return fmt.Errorf("it is a JSON %s, not an object", mismatch.Value)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("it is not JSON at byte %d: %w", syntax.Offset, err)
	}
	switch {
	case errors.Is(err, io.EOF):
		return errors.New("stdin is empty; a harness sends one JSON object there")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("stdin closed in the middle of the JSON")
	}
	return err
}

func decodeInput(data []byte, adapter *harness.Adapter) (Input, error) {
	call, err := adapter.Decode(data, os.Getenv)
	if err != nil {
		return Input{}, err
	}
	if len(call.SessionID) > maxSessionID {
		call.SessionID = session.Fingerprint(call.SessionID)
	}
	hook, _ := adapter.Hook(call.Hook)
	sum := sha256.Sum256(data)
	return Input{Call: call, Spec: hook, Data: data, digest: hex.EncodeToString(sum[:8])}, nil
}

// A watchedReader enforces the input's limit, and shows when a read has stalled.
type watchedReader struct {
	io.Reader
	total   atomic.Int64
	waiting atomic.Bool
	head    atomic.Pointer[[]byte]
}

func (r *watchedReader) Read(p []byte) (int, error) {
	r.waiting.Store(true)
	n, err := r.Reader.Read(p)
	r.waiting.Store(false)
	if r.total.Load() < headBytes {
		var head []byte
		if earlier := r.head.Load(); earlier != nil {
			head = *earlier
		}
		r.head.Store(new(slices.Concat(head, p[:min(n, headBytes)])))
	}
	if r.total.Add(int64(n)) > MaxInputBytes {
		return 0, errInputTooLarge
	}
	return n, err
}

// await returns the reading goroutine's result, unless the input stalls first.
// It counts checks and not time, since this process may be the one that stalled.
func (r *watchedReader) await(done <-chan error) error {
	const checks = 10
	for silent, seen := 0, int64(0); silent < checks; {
		select {
		case err := <-done:
			return err
		case <-time.After(maxSilence / checks):
		}
		silent++
		if total := r.total.Load(); total != seen || !r.waiting.Load() {
			silent, seen = 0, total
		}
	}
	return fmt.Errorf("stdin gave %d bytes and then nothing for %v; a harness sends one whole JSON object there", r.total.Load(), maxSilence)
}
