package codex

import (
	"bytes"
	"cmp"
	"path/filepath"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
)

// Codex reports the first share of a model's window, and compacts at the second.
const reportedPct, compactionPct = 95, 90

// compactionSettings is what config.toml says of when to compact.
type compactionSettings struct {
	// With model_auto_compact_token_limit_scope, Limit may leave out the start of
	// the context. Codex then compacts later than the point given here.
	Limit uint64 `toml:"model_auto_compact_token_limit"`
	// AfterTurnPct is a share of the reported window, judged at a turn's end.
	AfterTurnPct uint64 `toml:"model_post_turn_compact_threshold_percent"`
	Features     struct {
		// Background is a switch, or a table with a switch and a threshold.
		Background any `toml:"async_compaction"`
	} `toml:"features"`
}

// backgroundPct returns the share of the model's window at which Codex starts to
// compact in the background, or 0 if it does not.
func (s compactionSettings) backgroundPct() uint64 {
	const defaultPct = 65
	table, _ := s.Features.Background.(map[string]any)
	on, _ := s.Features.Background.(bool)
	if enabled, _ := table["enabled"].(bool); !on && !enabled {
		return 0
	}
	if pct, _ := table["model_async_compact_threshold_percent"].(int64); pct > 0 {
		return uint64(pct)
	}
	return defaultPct
}

// compactionPoint returns the earliest size at which Codex compacts by itself,
// or 0 if that is unknown. A setting can only bring it forward. It also
// gives the [session.Usage.Unread] of the settings.
func compactionPoint(system, home, workDir string, window uint64) (point uint64, unread string) {
	set, unread := readCompactionSettings(system, home, workDir)
	for _, at := range []uint64{
		window * compactionPct / reportedPct,
		window * set.backgroundPct() / reportedPct,
		window * set.AfterTurnPct / 100,
		set.Limit,
	} {
		if at > 0 && (point == 0 || at < point) {
			point = at
		}
	}
	return point, unread
}

func readCompactionSettings(system, home, workDir string) (set compactionSettings, unread string) {
	if home == "" {
		return set, ""
	}
	draft, userFile := &harness.Draft{}, filepath.Join(home, "config.toml")
	for _, layer := range layers(system, home, workDir) {
		file, err := draft.Read(layer.path)
		unread = cmp.Or(unread, session.Unread(layer.path, err))
		if !bytes.Contains(file, []byte("_compact")) {
			continue
		}
		var user settings
		if layer.project != "" {
			user, err = readSettings(draft, userFile)
			unread = cmp.Or(unread, session.Unread(userFile, err))
		}
		if layer.counts(user) {
			unread = cmp.Or(unread, session.Unread(layer.path, decodeTOML(file, &set)))
		}
	}
	return set, unread
}
