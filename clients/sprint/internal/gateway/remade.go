package gateway

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
)

// A stamping is when each file was last written, before a run of the checks. An
// agent that ran them first has left their by-products, which the run then
// writes again with the same bytes, so only their times give them away.
type stamping struct {
	root string
	// added lists the files and folders that are new since the baseline.
	added []string
	// candidates holds those that git does not track.
	candidates pathSet
	written    map[string]time.Time
}

// stamp takes a stamping of the work tree, which is as in tree.
func (o *observer) stamp(ctx context.Context, tree string) (*stamping, error) {
	added, err := o.view.Added(ctx, o.state.Baseline, tree)
	if err != nil {
		return nil, err
	}
	s := &stamping{root: o.gateway.Root, added: added, candidates: setOf(added), written: map[string]time.Time{}}
	for _, name := range o.view.Tracked() {
		delete(s.candidates, name)
	}
	if len(s.candidates) == 0 {
		return s, nil
	}
	files, err := o.view.Files(ctx, tree)
	for _, name := range files {
		s.written[name] = s.timeOf(name)
	}
	return s, err
}

func (s *stamping) timeOf(name string) time.Time {
	info, err := os.Lstat(filepath.Join(s.root, name))
	if err != nil || !info.Mode().IsRegular() {
		return time.Time{}
	}
	return info.ModTime()
}

// remade returns the new files that the run wrote but did not change, and the
// folders that hold nothing else, each before what it holds. It returns none if
// the run did so to other files too, as a formatter may.
func (s *stamping) remade(changed []string) []string {
	isChanged, others := setOf(changed), pathSet{}
	for name, before := range s.written {
		if !isChanged[name] && !s.timeOf(name).Equal(before) {
			if !s.candidates[name] {
				return nil
			}
			continue
		}
		for ; name != "." && !others[name]; name = path.Dir(name) {
			others[name] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(s.added), func(name string) bool { return others[name] || !s.candidates[name] })
}

func (o *observer) noteRemade(op *machine.Op, paths []string) {
	known := len(op.Generated)
	o.noteGenerated(op, withoutSmallFolders(paths))
	o.remade = append(o.remade, op.Generated[known:]...)
}

// doubtRemade leaves the remade files to the next check if no work is left
// without them. They may be the work, under a formatter of changed files.
func (o *observer) doubtRemade(op *machine.Op) {
	if i := o.notEmpty(); i >= 0 && op.Run.Results[i].Verdict == machine.Fail {
		remade := setOf(o.remade)
		op.Generated = slices.DeleteFunc(op.Generated, func(name string) bool { return remade[name] })
	}
}
