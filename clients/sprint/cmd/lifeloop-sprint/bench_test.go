package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/gateway"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/hook"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/packet/packettest"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// BenchmarkCallback times the built client in turn with the floor, a Go program
// that runs cat, and reports the ratio of their medians. The turn's end is that
// of an interrupted turn, which is counted without the git check.
func BenchmarkCallback(b *testing.B) {
	bin := b.TempDir()
	build := exec.Command("go", "build", "-o", bin, ".", "./testdata/floor")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	output, err := build.CombinedOutput()
	require.NoError(b, err, "%s", output)
	b.Setenv("LIFELOOP_STATE_DIR", b.TempDir())

	for _, operations := range []int{10, 10_000} {
		project := fill(b, operations)
		for _, event := range []contract.Event{contract.EventSessionStarted, contract.EventFrameOpening, contract.EventFrameEnding} {
			b.Run(fmt.Sprintf("operations=%d/%s", operations, event), func(b *testing.B) {
				var client, floor []time.Duration
				for b.Loop() {
					input := envelope(b, event, project)
					client = append(client, timed(b, input, filepath.Join(bin, "lifeloop-sprint"), "callback"))
					floor = append(floor, timed(b, input, filepath.Join(bin, "floor")))
				}
				b.ReportMetric(median(client), "ns/op")
				b.ReportMetric(median(client)/median(floor), "floors/op")
			})
		}
	}
}

// fill returns a project whose sprint has logged so many operations.
func fill(b *testing.B, operations int) string {
	g, err := gateway.Open(b.TempDir())
	require.NoError(b, err)
	p := packettest.New("bench")
	p.Budget.Turns = 1 << 30
	root, host := machine.Actor{Role: machine.Root}, machine.Actor{Role: machine.Host}
	ops := []machine.Op{
		{Kind: machine.Freeze, Actor: root, Packet: p, Tree: "base"},
		{Kind: machine.PrepareRoute, Actor: root, Target: "executor"},
		{Kind: machine.RecordRouteSent, Actor: root, Dispatch: "s1-d1", Text: "sent"},
	}
	for len(ops) < operations {
		ops = append(ops, machine.Op{Kind: machine.RecordTurn, Actor: host, Event: fmt.Sprintf("%016d", len(ops))})
	}
	for _, op := range ops {
		_, changed, err := g.Store.Commit(b.Context(), op, "")
		require.NoError(b, err)
		require.True(b, changed)
	}
	return g.Root
}

func envelope(b *testing.B, event contract.Event, project string) []byte {
	adapter, _ := contract.LookupAdapter("claude")
	envelope := hook.NewTick(adapter.Manifest, project, "")
	envelope.Request.Event = event
	envelope.Request.FrameContext = &contract.FrameContext{FrameID: "frame", FrameClass: contract.FrameTopLevel}
	require.NoError(b, envelope.Request.SetFacts(contract.Facts{ProjectDir: project, BudgetBytes: 9000, Outcome: contract.OutcomeInterrupted}))
	data, err := contract.Encode(envelope)
	require.NoError(b, err)
	return data
}

func timed(b *testing.B, input []byte, program string, args ...string) time.Duration {
	cmd := exec.Command(program, args...)
	cmd.Stdin = bytes.NewReader(input)
	start := time.Now()
	output, err := cmd.Output()
	elapsed := time.Since(start)
	require.NoError(b, err)
	require.NotContains(b, string(output), `"failed"`)
	return elapsed
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2])
}
