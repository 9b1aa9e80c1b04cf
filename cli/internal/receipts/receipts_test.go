package receipts

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lifeloop-dev/lifeloop/cli/internal/ledger"
)

func TestFiguresFitTheirColumns(t *testing.T) {
	for n, want := range map[uint64]string{999: "999", 1000: "1.0k", 9960: "10k", 999_600: "1.0M", math.MaxUint64: "18E"} {
		assert.Equal(t, want, count(n))
	}
	for us, want := range map[int64]string{420: "0.4ms", 9960: "10ms", 999_600: "1.0s", 600_000_000: "600s"} {
		assert.Equal(t, want, duration(us))
	}
	assert.Equal(t, "████░ 82%", contextBar(json.RawMessage(`{"context_used_pct": 82}`)))
	assert.Equal(t, "12k tok", contextBar(json.RawMessage(`{"total_tokens": 12000}`)))
	assert.Equal(t, `a\x1b…`, clip("a\x1b[2J", 6))
}

func TestCostCountsAnAnswerOnceAndRanksLatency(t *testing.T) {
	cost := Cost{latencies: map[int64]uint64{}}
	for i := range int64(100) {
		entry := ledger.Entry{LatencyUS: (100-i)*1000 + 7, RenderedBytes: 10}
		entry.Receipt.InvocationID = string(rune('a' + i/2))
		cost.add(&entry)
	}
	assert.Equal(t, uint64(500), cost.BytesInjected)
	assert.Equal(t, int64(50_000), cost.percentile(50))
	assert.Equal(t, int64(95_000), cost.percentile(95))
}
