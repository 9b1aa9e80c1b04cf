package corpus

import (
	"encoding/json"
	"io/fs"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/fixtures"
)

const indexFile = "index.json"

type indexHead struct {
	SchemaVersion string `json:"schema_version"`
}

type indexEntry struct {
	Path      string               `json:"path"`
	Origin    string               `json:"origin"`
	Kind      string               `json:"kind,omitempty"`
	Expect    fixtures.Expectation `json:"expect,omitempty"`
	AdapterID string               `json:"adapter_id,omitempty"`
	ClientID  string               `json:"client_id,omitempty"`
}

func index(t *testing.T) []byte {
	origins := map[string]string{
		"conformance": "authored", "evidence": "recorded", "constructed": "constructed",
		"manifests": "derived", "answers": "derived", "assets": "derived", "exchanges": "derived",
	}
	var entries []indexEntry
	require.NoError(t, fs.WalkDir(corpus(), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".json" || name == indexFile {
			return err
		}
		parts := strings.Split(strings.TrimSuffix(name, ".json"), "/")
		entry := indexEntry{Path: name, Origin: origins[parts[0]]}
		require.NotEmpty(t, entry.Origin, "%s is in no known folder", name)
		data, err := fs.ReadFile(corpus(), name)
		require.NoError(t, err)
		require.True(t, json.Valid(data), "%s is not JSON", name)
		switch parts[0] {
		case "conformance":
			c, err := fixtures.ParseCase(data)
			require.NoError(t, err, name)
			require.Len(t, parts, 3, "fixtures.Cases would not find %s", name)
			entry.Kind, entry.Expect = c.Kind, c.Expect
		case "exchanges":
			entry.ClientID = parts[1]
		default:
			entry.AdapterID = parts[1]
		}
		entries = append(entries, entry)
		return nil
	}))
	return listing(t, indexHead{"lifeloop.corpus.v1"}, "files", entries)
}
