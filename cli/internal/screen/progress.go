package screen

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// ClearLine erases the line that the cursor is on.
const ClearLine = "\r\x1b[K"

// A Progress keeps a line on a terminal up to date while work takes long. It writes
// nothing to anything else, and nothing for work that ends within a second.
type Progress struct {
	out   io.Writer
	label string
	began time.Time

	mutex       sync.Mutex
	timer       *time.Timer // nil where nothing is to be shown
	done, total int
	shown       bool
}

// StartProgress starts the clock for work on sessions. The caller stops it.
func StartProgress(out io.Writer, label string) *Progress {
	p := &Progress{out: out, label: label, began: time.Now()}
	if IsTerminal(out) && !dumb() {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.timer = time.AfterFunc(time.Second, p.draw)
	}
	return p
}

// Set records how many sessions are done.
func (p *Progress) Set(done, total int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.done, p.total = done, total
}

// Aside runs write with the line out of its way.
func (p *Progress) Aside(write func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.shown {
		fmt.Fprint(p.out, ClearLine)
		p.shown = false
	}
	write()
}

// Stop erases the line for good.
func (p *Progress) Stop() { p.Aside(func() { p.timer = nil }) }

func (p *Progress) draw() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.timer == nil {
		return
	}
	fmt.Fprintf(p.out, "%s%s: %d of %s, %d s", ClearLine, p.label, p.done, Count(p.total, "session"), time.Since(p.began)/time.Second)
	p.shown = true
	p.timer.Reset(200 * time.Millisecond)
}
