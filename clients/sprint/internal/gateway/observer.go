package gateway

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/packet"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/worktree"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// An observer completes one request with what is really there. It works in a
// scratch folder and holds no lock: the store is untouched until the commit,
// where the rules refuse an observation that has gone stale.
type observer struct {
	gateway *Gateway
	request Request
	state   machine.State
	// deadline is when a hook's time for commands ends, or zero.
	deadline time.Time

	scratch string
	view    *worktree.View
	// attachments is the folder of files that join the sprint's on a commit.
	attachments string
}

func (o *observer) close() {
	if o.scratch != "" {
		os.RemoveAll(o.scratch)
	}
}

func (o *observer) observe(ctx context.Context) (op machine.Op, err error) {
	op = o.request.Op
	var look func(context.Context, *machine.Op) error
	switch op.Kind {
	case machine.Freeze, machine.Revise:
		look = o.readPacket
	case machine.CaptureCompleteDiff:
		look = o.capture
	case machine.StageReport, machine.AckRouteResult:
		look = o.readTree
	case machine.Verify:
		look = o.verify
	case machine.Check:
		look = o.check
	case machine.Revalidate:
		look = o.revalidate
	case machine.StripBaseline, machine.StripRun:
		look = o.trial
	default:
		return op, nil
	}
	if o.state, err = o.gateway.Store.State(); err == nil {
		err = look(ctx, &op)
	}
	return op, err
}

func (o *observer) readPacket(ctx context.Context, op *machine.Op) (err error) {
	if op.Packet == nil {
		file := o.gateway.PacketPath(o.request.PacketFile)
		if op.Packet, err = packet.Load(file); err != nil {
			return err
		}
		if op.Packet.WriteBoundary, err = o.gateway.written(ctx, op.Packet.WriteBoundary); err != nil {
			return fmt.Errorf("packet %s: invalid field `write_boundary`: %w", file, err)
		}
		if op.Packet.Protect, err = o.gateway.written(ctx, op.Packet.Protect); err != nil {
			return fmt.Errorf("packet %s: invalid field `protect`: %w", file, err)
		}
		op.Source = o.gateway.relative(file)
	}
	if op.Kind == machine.Revise {
		return nil
	}
	// A new baseline must not lean on the objects of an earlier sprint.
	o.state = machine.State{Frozen: machine.Frozen{Packet: op.Packet}}
	if err := o.readTree(ctx, op); err != nil {
		return err
	}
	if op.Packet.Short() {
		if err := o.requireStateUnseen(ctx); err != nil {
			return err
		}
	}
	if err := o.view.Keep(ctx); err != nil {
		return fmt.Errorf("keep the baseline: %w", err)
	}
	if err := o.prepareAttachments(); err != nil {
		return err
	}
	return clientkit.Rename(o.view.Objects(), filepath.Join(o.attachments, baselineObjects))
}

// requireStateUnseen refuses a work tree in which Lifeloop's own files would count as work.
func (o *observer) requireStateUnseen(ctx context.Context) error {
	dir, err := clientkit.StateDir()
	if err != nil {
		return err
	}
	name, inside := nameIn(o.gateway.Root, resolve(dir))
	if inside && !o.view.Ignores(ctx, name+"/clients") {
		return fmt.Errorf("the state folder %s is in the work tree, where its files would count as work; have git ignore it, or set %s to another",
			dir, clientkit.EnvStateDir)
	}
	return nil
}

const baselineObjects = "objects"

func (o *observer) readTree(ctx context.Context, op *machine.Op) (err error) {
	op.Tree, err = o.tree(ctx)
	return err
}

func (o *observer) tree(ctx context.Context) (string, error) {
	if o.view == nil {
		err := o.prepareScratch()
		if err != nil {
			return "", err
		}
		objects := filepath.Join(o.gateway.Store.SprintDir(o.state.Sprint), baselineObjects)
		if o.view, err = worktree.Open(ctx, o.gateway.Root, o.scratch, objects); err != nil {
			return "", err
		}
		// Only a baseline and a reported diff need the contents of a large file.
		o.view.Quick = o.request.Kind != machine.Freeze && o.request.Kind != machine.CaptureCompleteDiff
		o.view.Cache = o.gateway.Store.CacheFile()
		if p := o.state.Frozen.Packet; p != nil && len(p.Protect) > 0 {
			o.view.Watch = p.Protect.Covers
		}
		// The first release took other packets' baselines without what submodules hold.
		if p := o.state.Frozen.Packet; p == nil || p.Short() {
			if err := o.view.EnterSubmodules(ctx); err != nil {
				return "", err
			}
		}
	}
	return o.view.Tree(ctx)
}

// changes returns the work tree's tree, and the paths in which it differs from another.
func (o *observer) changes(ctx context.Context, since string) (tree string, paths []string, err error) {
	if tree, err = o.tree(ctx); err == nil {
		paths, err = o.view.Changed(ctx, since, tree)
	}
	if err != nil && tree != "" && o.view.Lacks(ctx, since) {
		err = fmt.Errorf("git has pruned the sprint's baseline, so the work cannot be judged; run `lifeloop-sprint finalize --settlement inconclusive`: %w", err)
	}
	return tree, paths, err
}

func (o *observer) capture(ctx context.Context, op *machine.Op) error {
	if err := o.state.RequireCurrent(op); err != nil {
		return err
	}
	tree, paths, err := o.changes(ctx, o.state.Baseline)
	if err != nil {
		return err
	}
	patch, err := o.view.Diff(ctx, o.state.Baseline, tree)
	if err != nil {
		return err
	}
	op.Tree, op.Files, op.Outside = tree, len(paths), o.gateway.outside(o.state, paths)
	op.Artifact, err = o.keep(patch)
	return err
}

// keep attaches evidence to the operation, and returns its digest.
func (o *observer) keep(evidence []byte) (string, error) {
	if err := o.prepareAttachments(); err != nil {
		return "", err
	}
	digest := contract.Digest(string(evidence))
	path := evidencePath(o.attachments, digest)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return digest, os.WriteFile(path, evidence, 0o600)
}

func (o *observer) prepareAttachments() error {
	if err := o.prepareScratch(); err != nil {
		return err
	}
	o.attachments = filepath.Join(o.scratch, "attachments")
	return os.MkdirAll(o.attachments, 0o700)
}

func (o *observer) prepareScratch() (err error) {
	if o.scratch == "" {
		o.scratch, err = makeScratch()
	}
	return err
}
