package receipts

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/cli/internal/ledger"
	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// A Cost is what one client has cost on one harness.
type Cost struct {
	ClientID      string `json:"client_id"`
	AdapterID     string `json:"adapter_id"`
	Calls         uint64 `json:"calls"`
	Failed        uint64 `json:"failed"`
	Degraded      uint64 `json:"degraded"`
	LatencyP50US  int64  `json:"latency_p50_us"`
	LatencyP95US  int64  `json:"latency_p95_us"`
	BytesInjected uint64 `json:"bytes_injected"`

	// latencies counts calls by rounded latency, so it stays small.
	latencies map[int64]uint64
	// invocation is the last hook call counted, whose receipts share its bytes.
	invocation string
}

// Costs sums a query's receipts, in memory that does not grow with them.
func Costs(query *Query) ([]*Cost, error) {
	type key struct{ client, adapter string }
	byKey := map[key]*Cost{}
	costs := []*Cost{}
	err := query.Each(func(entry *ledger.Entry) error {
		k := key{entry.Receipt.ClientID, entry.Receipt.AdapterID}
		if byKey[k] == nil {
			byKey[k] = &Cost{ClientID: k.client, AdapterID: k.adapter, latencies: map[int64]uint64{}}
			costs = append(costs, byKey[k])
		}
		byKey[k].add(entry)
		return nil
	})
	for _, cost := range costs {
		cost.LatencyP50US, cost.LatencyP95US = cost.percentile(50), cost.percentile(95)
	}
	slices.SortFunc(costs, func(a, b *Cost) int {
		return cmp.Or(strings.Compare(a.ClientID, b.ClientID), strings.Compare(a.AdapterID, b.AdapterID))
	})
	return costs, err
}

func (c *Cost) add(entry *ledger.Entry) {
	c.Calls++
	switch entry.Receipt.Status {
	case contract.StatusFailed:
		c.Failed++
	case contract.StatusDegraded:
		c.Degraded++
	}
	if entry.RenderedBytes > 0 && entry.Receipt.InvocationID != c.invocation {
		c.BytesInjected += uint64(entry.RenderedBytes)
		c.invocation = entry.Receipt.InvocationID
	}
	unit := int64(1)
	for entry.LatencyUS/unit >= 1000 {
		unit *= 10
	}
	c.latencies[entry.LatencyUS/unit*unit]++
}

// percentile is by nearest rank, to three significant digits.
func (c *Cost) percentile(pct uint64) (latency int64) {
	var seen uint64
	for _, latency = range slices.Sorted(maps.Keys(c.latencies)) {
		if seen += c.latencies[latency]; seen*100 >= c.Calls*pct {
			break
		}
	}
	return latency
}

// PrintCosts writes costs as a table.
func PrintCosts(out io.Writer, costs []*Cost) error {
	const row = "%-20s %-9s %8v %7v %8v %6s %6s %9s"
	var table strings.Builder
	table.WriteString(screen.PaletteFor(out).Dim(fmt.Sprintf(row, "CLIENT", "HARNESS", "CALLS", "FAILED", "DEGRADED", "P50", "P95", "INJECTED")) + "\n")
	for _, c := range costs {
		fmt.Fprintf(&table, row+"\n", clip(c.ClientID, 20), clip(c.AdapterID, 9), c.Calls, c.Failed, c.Degraded,
			duration(c.LatencyP50US), duration(c.LatencyP95US), count(c.BytesInjected)+"B")
	}
	_, err := io.WriteString(out, table.String())
	return err
}
