//go:build stress && linux

package stress_test

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/contract"
)

func TestParallelCallersLoseAndMixNothing(t *testing.T) {
	const callers, sessions, profiles = 64, 10, 3
	p, calls := newProject(t), scaled(10_000)
	for i := range profiles {
		p.textClient(fmt.Sprint("p", i), "cat")
	}
	answered := make([]string, calls)
	var group sync.WaitGroup
	for caller := range callers {
		group.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(caller)))
			for turn := caller; turn < calls && !t.Failed(); turn += callers {
				profile, session := fmt.Sprint("p", random.IntN(profiles)), fmt.Sprint("s", random.IntN(sessions))
				answer, err := p.prompt(profile, session, turn, "hello").CombinedOutput()
				assert.NoError(t, err)
				assert.NotContains(t, string(answer), "systemMessage")
				if request, err := echoed(answer); assert.NoError(t, err) {
					assert.Equal(t, session, request.HarnessSessionID)
					assert.Equal(t, fmt.Sprint("turn-", turn), request.FrameContext.FrameID)
					answered[turn] = profile + session + request.EventID
				}
			}
		})
	}
	group.Wait()

	recorded := map[string]int{}
	receipts := p.receipts()
	for _, receipt := range receipts {
		require.Equal(t, contract.StatusDelivered, receipt.Status)
		require.NotNil(t, receipt.Sequence)
		recorded[receipt.ClientID+receipt.HarnessSessionID+receipt.EventID]++
	}
	require.Equal(t, calls, len(receipts))
	for _, call := range answered {
		require.Equal(t, 1, recorded[call], call)
	}
}
