package codex

func root(_, _ string, _ func(string) string) string { return "" }
