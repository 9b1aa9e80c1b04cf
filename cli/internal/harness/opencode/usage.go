package opencode

// OpenCode compacts once less than the output allowance is free, which is at
// 75 percent for a common model: 32,000 of 128,000 tokens.
const pressurePct = 70

// tokens is the usage of one assistant message.
type tokens struct {
	// Total is the figure that OpenCode compares with the window. Unlike the
	// input count, it includes what was read from the cache.
	Total uint64 `json:"total"`
}

func (t tokens) InContext() uint64 { return t.Total }
