package probe

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/lifeloop-dev/lifeloop/cli/internal/evidence"
)

// lateLimit is how long a hook call may run on after its step.
const lateLimit = 20 * time.Second

// A callLog reads what a [Tap] has noted.
type callLog struct {
	dir       string
	recording Recording
	read      map[string]bool
	// excerpted counts the records already taken from each transcript.
	excerpted map[string]int
}

// tapHooks replaces the sandbox's lifeloop with a script that sends hook calls
// through a [Tap]. So the installed entries are the ones that a user gets.
func (r *run) tapHooks() (*callLog, error) {
	log := &callLog{
		dir: filepath.Join(r.box.Root, "calls"), recording: r.Recipe.Recording,
		read: map[string]bool{}, excerpted: map[string]int{},
	}
	var settle time.Duration
	if r.Recording {
		settle = r.Recipe.Recording.Settle
	}
	script := fmt.Sprintf("#!/bin/sh\n[ \"$1\" = hook ] && exec %s \"$@\"\nexec %s \"$@\"\n",
		shellquote.Join(r.Site.Lifeloop, "probe", "tap", r.Host, log.dir, settle.String()), shellquote.Join(r.Site.Lifeloop))
	path := filepath.Join(r.box.Bin, "lifeloop")
	if err := os.Remove(path); err != nil {
		return nil, err
	}
	return log, os.WriteFile(path, []byte(script), 0o700)
}

func (l *callLog) unread() []string {
	dirs, _ := os.ReadDir(l.dir) // it is missing until the first call
	var names []string
	for _, dir := range dirs {
		if !l.read[dir.Name()] {
			names = append(names, dir.Name())
		}
	}
	return names
}

// await waits for the hook calls that a harness does not wait for.
func (l *callLog) await(ctx context.Context) {
	running := func(name string) bool {
		_, err := os.Stat(filepath.Join(l.dir, name, callFile))
		return err != nil
	}
	for deadline := time.Now().Add(lateLimit); time.Now().Before(deadline) && ctx.Err() == nil; {
		before := l.unread()
		busy := slices.ContainsFunc(before, running)
		time.Sleep(max(l.recording.Settle, 10*time.Millisecond))
		if !busy && len(l.unread()) == len(before) {
			return
		}
	}
}

// next returns the calls since the last time, in order.
func (l *callLog) next() ([]evidence.Call, error) {
	calls := []evidence.Call{}
	for _, name := range l.unread() {
		l.read[name] = true
		call, err := l.load(filepath.Join(l.dir, name))
		if err != nil {
			return nil, err
		}
		calls = append(calls, call)
	}
	return calls, nil
}

func (l *callLog) load(dir string) (evidence.Call, error) {
	var call evidence.Call
	data, err := os.ReadFile(filepath.Join(dir, callFile))
	if errors.Is(err, fs.ErrNotExist) {
		return call, errors.New("the harness ended a hook call before it had finished; is this machine overloaded?")
	}
	if err := errors.Join(err, json.Unmarshal(data, &call)); err != nil {
		return call, err
	}
	events, _ := os.ReadFile(filepath.Join(dir, eventsFile)) // a call may raise none
	for line := range bytes.Lines(events) {
		var event evidence.Event
		if err := json.Unmarshal(line, &event); err != nil {
			return call, err
		}
		call.Events = append(call.Events, event)
	}
	if call.Transcript == nil || l.recording.Excerpt == nil {
		return call, nil
	}
	transcript, err := os.ReadFile(filepath.Join(dir, transcriptFile))
	var records []json.RawMessage
	for line := range bytes.Lines(transcript) {
		if record := l.recording.Excerpt(line); record != nil {
			records = append(records, record)
		}
	}
	if taken := l.excerpted[call.Transcript.Path]; len(records) > taken {
		call.Transcript.Added, l.excerpted[call.Transcript.Path] = records[taken:], len(records)
	}
	return call, err
}
