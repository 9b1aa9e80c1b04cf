package hook

import (
	"cmp"
	"os"
	"slices"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
)

const defaultPressurePct = 80

type transcriptInfo struct {
	size     int64
	readable bool
}

// statTranscript refuses all but a regular file, since opening a pipe can hang.
func statTranscript(path string) transcriptInfo {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return transcriptInfo{}
	}
	return transcriptInfo{size: info.Size(), readable: true}
}

// A gauge is what earlier calls knew of the context's size.
type gauge struct {
	// Seen and Compacted are as in [harness.Transcript].
	Seen      int64 `json:"seen,omitempty"`
	Compacted int64 `json:"compacted,omitempty"`

	// The rest is the latest usage that a hook's input reported.
	Model  string `json:"model,omitempty"`
	Tokens uint64 `json:"tokens,omitempty"`
	Window uint64 `json:"window,omitempty"`
}

// observe takes in a call, and returns a function that reads the context's size.
// Reading is left for later because most calls never need it.
func (g *gauge) observe(c *call, lastCompaction string) func() harness.Reading {
	size := c.transcript.size
	if c.transcript.readable && size < g.Seen {
		g.Seen, g.Compacted = 0, 0 // it is another file
	}
	if slices.ContainsFunc(c.native.Signals, func(s session.Signal) bool {
		return s.Kind == session.Compacted && (s.ID == "" || s.ID != lastCompaction)
	}) {
		g.Compacted, g.Tokens = size, 0
	}
	g.merge(c.native.Usage)
	known := *g
	g.Seen = max(g.Seen, size)
	return func() harness.Reading {
		reading := c.readTranscript(known)
		if reading.Usage == nil && reading.Compaction == "" && known.Tokens > 0 {
			reading.Usage = &harness.Usage{Model: known.Model, Tokens: known.Tokens, Window: known.Window}
		}
		c.trace.log("context", "usage", reading.Usage, "compaction", reading.Compaction)
		return reading
	}
}

// merge joins figures that come in different hooks, unless the model changed.
func (g *gauge) merge(usage *harness.Usage) {
	if usage == nil {
		return
	}
	model := cut(usage.Model, 128)
	if model != "" && g.Model != "" && model != g.Model {
		g.Window = 0
	}
	g.Model, g.Tokens, g.Window = cmp.Or(model, g.Model), cmp.Or(usage.Tokens, g.Tokens), cmp.Or(usage.Window, g.Window)
}

func (c *call) readTranscript(known gauge) harness.Reading {
	if c.Adapter.Read == nil || !c.transcript.readable {
		return harness.Reading{}
	}
	file, err := os.Open(c.native.Transcript)
	if err != nil {
		c.trace.log("transcript", "error", err)
		return harness.Reading{}
	}
	defer file.Close()
	return c.Adapter.Read(c.native, harness.Transcript{ReaderAt: file, Size: c.transcript.size, Seen: known.Seen, Compacted: known.Compacted})
}

func (c *call) underPressure() bool {
	if !c.profile.Subscribes(contract.EventContextPressureObserved) || c.usage() == nil {
		return false
	}
	usage := c.usage()
	if usage.Tokens > 0 && usage.Window == 0 && c.profile.PressureTokens == 0 {
		c.faults = append(c.faults, windowFault(usage.Model))
	}
	pct := cmp.Or(c.profile.PressurePct, c.Adapter.PressurePct, defaultPressurePct)
	return usage.Window > 0 && float64(usage.Tokens)*100 >= float64(pct)*float64(usage.Window) ||
		c.profile.PressureTokens > 0 && usage.Tokens >= c.profile.PressureTokens
}
