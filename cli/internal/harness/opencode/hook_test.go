package opencode

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/bridge/bridgetest"
)

func TestStoredBridgeInput(t *testing.T) {
	assert.Equal(t, []string{
		"session.started ses_1 startup at chat.message",
		"frame.opened msg_1 user Hello.",
		"frame.opened msg_2 msg_1 harness Look around.",
		"skip: a subagent's own session raises only frames",
		"frame.ended msg_2 completed Looked.",
		"context.compacted ses_1 at experimental.compaction.autocontinue",
		"usage {m1 12000 100000}",
		"frame.ended msg_1 completed Done.",
		"session.ended ses_1 at dispose",
		"session.started ses_1 resume at chat.message",
		"frame.opened msg_3 user Again.",
		"frame.ended msg_3 failed",
		"context.compacted ses_1 at chat.message",
		"frame.opened msg_4 harness A task ended.",
		"frame.ended msg_4 interrupted",
		"session.ended ses_1 at session.deleted",
	}, bridgetest.Replay(t, Adapter()))
}

func FuzzDecode(f *testing.F) { bridgetest.Fuzz(f, Adapter()) }
