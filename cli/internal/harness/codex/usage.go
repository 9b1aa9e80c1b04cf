package codex

import "github.com/lifeloop-dev/lifeloop/cli/internal/harness"

func read(harness.Call, harness.Transcript) harness.Reading { return harness.Reading{} }
