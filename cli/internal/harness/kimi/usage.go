package kimi

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/tomlhooks"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
)

const (
	// Kimi compacts at this share of the window, or when only the reserve is left.
	defaultRatio   = 0.85
	defaultReserve = 50_000
	// defaultWindow is for a model that variables define.
	defaultWindow = 262_144
)

// modelOfVariables gives the window of a model that is in no settings file.
func modelOfVariables(getenv func(string) string) *session.Usage {
	if getenv("KIMI_MODEL_NAME") == "" {
		return nil
	}
	window, _ := strconv.ParseUint(getenv("KIMI_MODEL_MAX_CONTEXT_SIZE"), 10, 64) // zero if unset
	return &session.Usage{Window: cmp.Or(window, defaultWindow)}
}

func read(_ harness.Call, t harness.Transcript) (reading session.Reading) {
	var tokens uint64
	settled := false
	for r := range records(t, measured, requested, compacted, cleared, undone, turnEnded) {
		switch {
		case r.Type == compacted && r.end >= t.Seen:
			reading.Compaction = fmt.Sprint(r.end)
			return reading
		case settled, r.Type == turnEnded:
		case r.Type == measured:
			tokens = cmp.Or(tokens, r.Tokens)
		case r.Type != requested:
			settled = true // any figure before this is stale
		case tokens > 0:
			reading.Usage, settled = usageOf(t, r, tokens), true
		}
		if settled && r.end < t.Seen {
			break
		}
	}
	return reading
}

type modelLimits struct {
	Context uint64 `toml:"max_context_size"`
	Input   uint64 `toml:"max_input_size"`
}

func usageOf(t harness.Transcript, request record, tokens uint64) *session.Usage {
	var settings struct {
		Models map[string]struct {
			modelLimits
			Overrides modelLimits `toml:"overrides"`
		} `toml:"models"`
		Loop struct {
			Ratio   float64 `toml:"compaction_trigger_ratio"`
			Reserve uint64  `toml:"reserved_context_size"`
		} `toml:"loop_control"`
	}
	settings.Loop.Ratio, settings.Loop.Reserve = defaultRatio, defaultReserve
	// The transcript is HOME/sessions/PROJECT/SESSION/agents/main/wire.jsonl.
	path := filepath.Join(t.Path, "../../../../../..", configFile)
	file, err := new(harness.Draft).Read(path)
	if err == nil {
		err = tomlhooks.Decode(file, &settings)
	}
	model := settings.Models[request.ModelAlias]
	window := cmp.Or(model.Overrides.Context, model.Context, t.Told.Window)
	room := min(window, cmp.Or(model.Overrides.Input, model.Input, window))
	compactsAt := uint64(float64(room) * settings.Loop.Ratio)
	if settings.Loop.Reserve < room {
		compactsAt = min(compactsAt, room-settings.Loop.Reserve)
	}
	return &session.Usage{Model: request.Model, Tokens: tokens, Window: window, CompactsAt: compactsAt, Unread: session.Unread(path, err)}
}
