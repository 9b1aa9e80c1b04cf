package hook

import (
	"log/slog"
	"os"
	"time"
)

// A tracer appends the steps of a call to a file, for a bug report. It is
// given no prompt, reply or body. A nil tracer does nothing.
type tracer struct {
	file    *os.File
	logger  *slog.Logger
	started time.Time
}

func newTracer(path string) *tracer {
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		slog.Warn("lifeloop cannot write the trace", "error", err)
		return nil
	}
	return &tracer{file, slog.New(slog.NewTextHandler(file, nil)).With("pid", os.Getpid()), time.Now()}
}

func (t *tracer) log(step string, attributes ...any) {
	if t != nil {
		t.logger.With("after", time.Since(t.started).Round(time.Microsecond)).Info(step, attributes...)
	}
}

func (t *tracer) close(err error) {
	if t != nil {
		t.log("done", "error", err)
		t.file.Close()
	}
}
