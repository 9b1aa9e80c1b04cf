package hermes

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
)

// By default Hermes compacts at half of a large window.
const pressurePct = 40

// requestUsage is what post_api_request says of one model request.
type requestUsage struct {
	Usage struct {
		// Prompt includes cached tokens, which input_tokens does not.
		Prompt uint64 `json:"prompt_tokens"`
	} `json:"usage"`
	// Window is missing in some versions.
	Window uint64 `json:"context_length"`
}

func (r requestUsage) usage(model string, getenv func(string) string) *session.Usage {
	if r.Usage.Prompt == 0 {
		return nil
	}
	var config sizes
	path := settingsFile(harness.Place{Home: harness.Home(getenv), Getenv: getenv})
	unread := session.Unread(path, readConfig(&harness.Draft{}, path, &config))
	window := cmp.Or(r.Window, config.Model.Window)
	return &session.Usage{Model: model, Tokens: r.Usage.Prompt, Window: window, CompactsAt: config.compactsAt(model, window), Unread: unread}
}

// sizes are the settings that bear on when Hermes compacts.
type sizes struct {
	Model struct {
		Window uint64 `yaml:"context_length"`
		Output uint64 `yaml:"max_tokens"`
	} `yaml:"model"`
	Compression struct {
		Enabled string             `yaml:"enabled"`
		Share   float64            `yaml:"threshold"`
		Shares  map[string]float64 `yaml:"model_thresholds"`
		Tokens  uint64             `yaml:"threshold_tokens"`
	} `yaml:"compression"`
}

// Hermes's own bounds on its threshold.
const (
	defaultShare = 0.5
	// A window below smallWindow is filled to smallShare at least.
	smallWindow, smallShare = 512_000, 0.75
	// A threshold is raised to floorTokens, or to floorShare if that is less.
	floorTokens, floorShare = 64_000, 0.85
)

// compactsAt is 0 where Hermes never compacts by itself, or the point is unknown.
func (s *sizes) compactsAt(model string, window uint64) uint64 {
	if enabled := s.Compression.Enabled; enabled != "" && !harness.IsOn(enabled) {
		return 0
	}
	if window == 0 {
		return s.Compression.Tokens
	}
	share := s.share(model)
	if window < smallWindow {
		share = max(share, smallShare)
	}
	if s.Model.Output < window {
		window -= s.Model.Output
	}
	point := uint64(max(float64(window)*share, min(floorTokens, float64(window)*floorShare)))
	return min(point, cmp.Or(s.Compression.Tokens, point))
}

// share goes by the longest key that is part of the model's name.
func (s *sizes) share(model string) float64 {
	share, longest := cmp.Or(s.Compression.Share, defaultShare), 0
	for _, key := range slices.Sorted(maps.Keys(s.Compression.Shares)) {
		if len(key) > longest && strings.Contains(model, key) {
			share, longest = s.Compression.Shares[key], len(key)
		}
	}
	return share
}
