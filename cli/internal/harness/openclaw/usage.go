package openclaw

// OpenClaw keeps 20,000 tokens free, so it compacts a 100,000-token window at
// the usual threshold of 80 percent.
const pressurePct = 70

// tokens is the usage of one assistant message, all zero after an error. The
// usage of a whole turn is no measure: it sums the turn's requests.
type tokens struct {
	Input      uint64 `json:"input"`
	CacheRead  uint64 `json:"cacheRead"`
	CacheWrite uint64 `json:"cacheWrite"`
}

func (t tokens) InContext() uint64 { return t.Input + t.CacheRead + t.CacheWrite }
