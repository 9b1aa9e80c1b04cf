package corpus

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles"
)

type assetsHead struct {
	AdapterID string           `json:"adapter_id"`
	Profile   profiles.Profile `json:"profile"`
}

type scopedAssets struct {
	Scope string          `json:"scope"`
	Files json.RawMessage `json:"files"`
}

// assets renders a profile that needs every hook, at each scope that the harness has.
func assets(t *testing.T, bin, host string) []byte {
	profile := profiles.Profile{
		SchemaVersion: profiles.SchemaVersion, ID: "notes", Protocol: profiles.ProtocolText,
		Command: []string{"cat", "NOTES.md"}, Events: contract.Event("").Values(),
	}
	box := sandbox(t, bin)
	require.NoError(t, box.Write("notes.json", string(compact(t, profile))))
	var all []scopedAssets
	for _, scope := range []string{"project", "local", "user"} {
		files, err := box.Run(t.Context(), "", "lifeloop", "asset", "preview", "--host", host, "--profile", "notes.json", "--scope", scope)
		if err != nil {
			require.ErrorContains(t, err, "unknown "+host+" scope")
			continue
		}
		all = append(all, scopedAssets{scope, json.RawMessage(box.Neutral(files))})
	}
	require.NotEmpty(t, all)
	return listing(t, assetsHead{host, profile}, "scopes", all)
}
