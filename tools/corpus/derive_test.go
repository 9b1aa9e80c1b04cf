// Package corpus tests the fixture corpus against the modules that it
// describes, and writes the part of it that is derived from their code:
//
//	make corpus
package corpus

import (
	"bytes"
	"encoding/json"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/tools/internal/scratch"
)

var update = flag.Bool("update", false, "write the derived files instead of comparing them")

// The files are read from disk, since an update does not reach the embedded ones.
const corpusDir = "../../fixtures/corpus"

func corpus() fs.FS { return os.DirFS(corpusDir) }

func TestDerivedFilesAreCurrent(t *testing.T) {
	bin := t.TempDir()
	require.NoError(t, scratch.Build(t.Context(), bin, "ccd", "fixity"))
	t.Run("files", func(t *testing.T) {
		derive := func(name string, content func(*testing.T) []byte) {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				keep(t, name, content(t))
			})
		}
		for _, adapter := range contract.Adapters() {
			id := adapter.Manifest.AdapterID
			derive("manifests/"+id+".json", func(t *testing.T) []byte { return indented(t, adapter.Manifest) })
			derive("answers/"+id+".json", func(t *testing.T) []byte { return answers(t, bin, id) })
			derive("assets/"+id+".json", func(t *testing.T) []byte { return assets(t, bin, id) })
		}
		for _, client := range []string{"ccd", "fixity"} {
			derive("exchanges/"+client+".json", func(t *testing.T) []byte { return exchanges(t, bin, client) })
		}
	})
	keep(t, indexFile, index(t))
}

// keep compares a file of the corpus with what it should hold, or updates it.
func keep(t *testing.T, name string, want []byte) {
	t.Helper()
	path := filepath.Join(corpusDir, name)
	if *update {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, want, 0o644))
	}
	got, _ := os.ReadFile(path) // a missing file is stale too
	assert.True(t, bytes.Equal(want, got), "fixtures/corpus/%s is stale; run `make corpus` and review the diff", name)
}

func sandbox(t *testing.T, bin string) *scratch.Space {
	t.Helper()
	box, err := scratch.New(t.Context(), t.TempDir(), bin, os.Getenv("PATH"))
	require.NoError(t, err)
	return box
}

func encode[T any](t *testing.T, value T, indent string) []byte {
	t.Helper()
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	require.NoError(t, encoder.Encode(value))
	return out.Bytes()
}

func indented[T any](t *testing.T, value T) []byte { return encode(t, value, "  ") }

func compact[T any](t *testing.T, value T) []byte { return bytes.TrimSpace(encode(t, value, "")) }

// listing encodes the fields of head, and then a list with one item on each line.
func listing[Head, Item any](t *testing.T, head Head, name string, items []Item) []byte {
	t.Helper()
	lines := make([][]byte, len(items))
	for i, item := range items {
		lines[i] = compact(t, item)
	}
	opening := bytes.TrimSuffix(compact(t, head), []byte("}"))
	return []byte(string(opening) + `,"` + name + "\":[\n" + string(bytes.Join(lines, []byte(",\n"))) + "\n]}\n")
}
