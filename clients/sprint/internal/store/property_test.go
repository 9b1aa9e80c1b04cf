package store

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
)

// TestSequences runs seeded sequences of requests, with crashes in and between
// the steps of a commit.
func TestSequences(t *testing.T) {
	sequences := uint64(5000)
	if testing.Short() {
		sequences = 500
	}
	seen := map[string]int{}
	for seed := range sequences {
		s := sequence{t: t, seed: seed, seen: seen, disk: &memory{files: map[string]string{}}}
		s.run()
	}
	// A generator that stopped reaching these would make the test pass for nothing.
	for _, name := range []string{
		"ACK_ROUTE_RESULT", "ACK_FINALIZATION", "REVISE", "RESUME", "REPORT_RECOVERY", "CREATE_SUCCESSOR", "successor", "crash lost", "crash kept",
		"self_acceptance", "wrong_sender", "wrong_digest", "stale", "not_passed", "unattested", "out_of_boundary",
		"no_heartbeat", "reopened", "not_revalidated", "over_budget", "unsafe",
	} {
		assert.Positive(t, seen[name], name)
	}
	t.Log(seen)
}

type sequence struct {
	t    *testing.T
	seed uint64
	seen map[string]int

	disk   *memory
	state  machine.State
	oracle oracle
	// sealed holds the files of the finalized sprints.
	sealed map[string]string
}

func (s *sequence) store() *Store { return &Store{disk: s.disk} }

func (s *sequence) check(ok bool, claim string, op machine.Op) {
	if !ok {
		s.t.Fatalf("seed %d: %s\noperation: %s\nlog:\n%s", s.seed, claim, encodeLine(op), s.disk.files[logFile(s.state.Sprint)])
	}
}

func (s *sequence) run() {
	g := &generator{Rand: rand.New(rand.NewPCG(s.seed, 0))}
	// Most are short; one in ten goes through several sprints.
	steps := 5 + g.IntN(15)
	if g.chance(10) {
		steps = 60
	}
	for range steps {
		op := g.next(s.state)
		s.disk.writes, s.disk.crashAt = 0, 0
		if g.chance(12) {
			s.disk.crashAt, s.disk.tornPct = 1+g.IntN(3), pick(g, 0, 100, g.IntN(100))
		}
		s.step(op)
	}
	delete(s.disk.files, snapshotFile)
	replayed, err := s.store().State()
	require.NoError(s.t, err)
	s.check(same(replayed, s.state), "the logs alone give the state", machine.Op{})
}

func (s *sequence) step(op machine.Op) {
	before := maps.Clone(s.disk.files)
	next, changed, err := s.store().Commit(context.Background(), op, op.Artifact)
	if s.disk.crashAt != 0 && s.disk.writes >= s.disk.crashAt {
		next, changed = s.recover(op, err == nil)
	} else if !changed {
		refusal, refused := errors.AsType[*machine.Refusal](err)
		s.check(refused || err == nil, "a request fails only by refusal", op)
		s.check(maps.Equal(before, s.disk.files), "a refusal or a repeat changes no byte", op)
		if refused {
			s.seen[string(refusal.Code)]++
		}
	}
	for name, contents := range s.sealed {
		s.check(s.disk.files[name] == contents, "a predecessor stays byte-identical", op)
	}
	s.check(len(s.sealed) == len(s.filesOfFinalized()), "a predecessor gains no file", op)
	if changed {
		s.committed(op, next, before)
	}
}

// recover restarts after a crash, which must leave all of the operation or none.
func (s *sequence) recover(op machine.Op, acknowledged bool) (next machine.State, changed bool) {
	next, err := s.store().State()
	require.NoError(s.t, err)
	if same(next, s.state) {
		s.check(!acknowledged, "an acknowledged operation survives", op)
		s.seen["crash lost"]++
		return next, false
	}
	whole, _, _ := machine.Apply(s.state, op)
	s.check(same(next, whole), "an operation is atomic", op)
	s.seen["crash kept"]++
	return next, true
}

func (s *sequence) committed(op machine.Op, next machine.State, before map[string]string) {
	s.seen[string(op.Kind)]++
	s.check(s.oracle.admit(op), "only a valid request is committed", op)
	_, again, _ := machine.Apply(next, op)
	s.check(!again, "an operation is idempotent", op)

	log := logFile(next.Sprint)
	kept := before[log][:strings.LastIndexByte(before[log], '\n')+1]
	s.check(strings.HasPrefix(s.disk.files[log], kept), "no record is rewritten", op)
	if next.Sprint > 1 && next.Seq == 1 {
		s.seen["successor"]++
		s.check(next.Lease() == "" && reflect.ValueOf(next.Outbox).IsZero(), "a successor starts empty", op)
	}
	s.state = next
	s.sealed = s.filesOfFinalized()
}

func (s *sequence) filesOfFinalized() map[string]string {
	finalized := s.state.Sprint - 1
	if s.state.Status == machine.Finalized {
		finalized++
	}
	files := map[string]string{}
	for sprint := 1; sprint <= finalized; sprint++ {
		for name, contents := range s.disk.files {
			if strings.HasPrefix(name, sprintDir(sprint)+"/") {
				files[name] = contents
			}
		}
	}
	return files
}

// same compares states as they are stored, where an empty list is no list.
func same(a, b machine.State) bool {
	return string(encodeLine(snapshot{State: a})) == string(encodeLine(snapshot{State: b}))
}
