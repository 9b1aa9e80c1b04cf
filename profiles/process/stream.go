package process

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// A stream gathers what comes from one pipe. Read its data once it is finished.
type stream struct {
	pipe   *os.File
	buffer [8 << 10]byte
	tail   int // if set, how much of the end is kept
	abort  func(error)

	done       chan struct{}
	err        error // why reading stopped
	data       []byte
	overflowed bool
}

func collect(pipe *os.File, tail int, abort func(error)) *stream {
	s := &stream{pipe: pipe, tail: tail, abort: abort, done: make(chan struct{})}
	go func() {
		defer close(s.done)
		for s.err == nil && !s.overflowed {
			var n int
			n, s.err = pipe.Read(s.buffer[:])
			s.keep(s.buffer[:n])
		}
	}()
	return s
}

func (s *stream) keep(p []byte) {
	if s.tail > 0 {
		s.data = append(s.data, p[max(0, len(p)-s.tail):]...)
		s.data = s.data[max(0, len(s.data)-s.tail):]
		return
	}
	if room := contract.MaxDocumentBytes - len(s.data); len(p) > room {
		p, s.overflowed = p[:room], true
		s.abort(ErrOverflow)
	}
	// The small steps of append would leave four times a flood's size as garbage.
	// Pages that are never written cost nothing.
	if size := len(s.data) + len(p); size > cap(s.data) && size > contract.MaxDocumentBytes/64 {
		s.data = append(make([]byte, 0, contract.MaxDocumentBytes), s.data...)
	}
	s.data = append(s.data, p...)
}

func (s *stream) await(ctx context.Context) {
	select {
	case <-s.done:
	case <-ctx.Done():
	}
}

// finish takes what is in the pipe and waits for no more. It reports whether every
// writer had closed it.
func (s *stream) finish() (ended bool) {
	select {
	case <-s.done:
	default:
		s.interrupt()
	}
	return errors.Is(s.err, io.EOF)
}
