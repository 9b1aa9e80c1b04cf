//go:build release

package releasecheck

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

type member struct {
	mode fs.FileMode
	data []byte
}

// unpack returns an archive's files by name.
func unpack(t *testing.T, path string) map[string]member {
	packed := bytes.NewReader(read(t, path))
	if strings.HasSuffix(path, ".zip") {
		files := map[string]member{}
		archive, err := zip.NewReader(packed, packed.Size())
		require.NoError(t, err, path)
		for _, file := range archive.File {
			data, err := fs.ReadFile(archive, file.Name)
			require.NoError(t, err, path)
			files[file.Name] = member{file.Mode(), data}
		}
		return files
	}
	plain, err := gzip.NewReader(packed)
	require.NoError(t, err, path)
	return untar(t, plain)
}

func untar(t *testing.T, plain io.Reader) map[string]member {
	files := map[string]member{}
	for archive := tar.NewReader(plain); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		require.NoError(t, err)
		data, err := io.ReadAll(archive)
		require.NoError(t, err, header.Name)
		if header.Typeflag != tar.TypeDir {
			files[strings.TrimPrefix(header.Name, "./")] = member{header.FileInfo().Mode(), data}
		}
	}
}

// listing gives each file's mode and digest, which make a short diff.
func listing(files map[string]member) map[string]string {
	lines := map[string]string{}
	for name, file := range files {
		lines[name] = file.mode.String() + " " + digest(file.data)
	}
	return lines
}
