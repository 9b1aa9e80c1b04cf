package corpus

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles"
	"github.com/lifeloop-dev/lifeloop/tools/internal/scratch"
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
	fixity, err := box.Run(t.Context(), "", "lifeloop-fixity", "profile")
	require.NoError(t, err)
	require.NoError(t, box.Write("fixity.json", fixity))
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
	preview := func(flags string) string {
		return "lifeloop asset preview --host " + host + " --scope " + all[0].Scope + " --profile fixity.json " + flags
	}
	t.Run("nothing written", func(t *testing.T) {
		tryForms(t, box, preview)
		assert.Equal(t, before, tree(t, box.Root))
		// A removal has work to do only once the profile is installed.
		_, err := box.Run(t.Context(), "", "sh", "-c", preview("--script | sh"))
		require.NoError(t, err)
		installed := tree(t, box.Root)
		tryForms(t, box, func(form string) string { return preview("--remove " + form) })
		assert.Equal(t, installed, tree(t, box.Root))
	})
	t.Run("Fixity", func(t *testing.T) {
		box := sandbox(t, bin)
		require.NoError(t, box.Write("fixity.json", fixity))
		files, err := box.Run(t.Context(), "", "sh", "-c", preview(""))
		require.NoError(t, err)
		assert.Contains(t, files, "fixity.json")
		assert.NotContains(t, strings.ToLower(files), "lifeloop-ccd")
	})
	// Each harness has its own names for instruction files, but all are prose.
	t.Run("no prose", func(t *testing.T) {
		assert.Contains(t, string(compact(t, all)), `"relative_path":"`)
		assert.Empty(t, prose.FindAllString(string(compact(t, all)), -1))
	})
	return listing(t, assetsHead{host, profile}, "scopes", all)
}

// tryForms runs a preview that has something to change, in each form of output.
func tryForms(t *testing.T, box *scratch.Space, preview func(flags string) string) {
	for form, code := range map[string]int{"": 0, "--diff": 0, "--script": 0, "--check": 1} {
		result, err := box.Try(t.Context(), nil, "lifeloop", strings.Fields(preview(form))[1:]...)
		require.NoError(t, err)
		assert.Equal(t, code, result.Code, "%s: %s", preview(form), result.Stderr)
	}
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
