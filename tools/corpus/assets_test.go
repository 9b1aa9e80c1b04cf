package corpus

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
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

var prose = regexp.MustCompile(`(?i)"relative_path":"[^"]*(\.md|\.mdc|\.txt|rules)"`)

// assets renders a profile that needs every hook, at each scope that the harness has.
func assets(t *testing.T, bin, host string) []byte {
	profile := profiles.Profile{
		SchemaVersion: profiles.SchemaVersion, ID: "notes", Protocol: profiles.ProtocolText,
		Command: []string{"cat", "NOTES.md"}, Events: contract.Event("").Values(),
	}
	box := sandbox(t, bin)
	require.NoError(t, box.Write("notes.json", string(compact(t, profile))))
	before := tree(t, box.Root)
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
	t.Run("nothing written", func(t *testing.T) { assert.Equal(t, before, tree(t, box.Root)) })
	// Each harness has its own names for instruction files, but all are prose.
	t.Run("no prose", func(t *testing.T) {
		assert.Contains(t, string(compact(t, all)), `"relative_path":"`)
		assert.Empty(t, prose.FindAllString(string(compact(t, all)), -1))
	})
	return listing(t, assetsHead{host, profile}, "scopes", all)
}

// tree lists all that is below root, with its mode, size and time.
func tree(t *testing.T, root string) (entries []string) {
	require.NoError(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			entries = append(entries, fmt.Sprint(path, info.Mode(), info.Size(), info.ModTime()))
		}
		return err
	}))
	return entries
}
