// Package release keeps the record of each module's releases, finds the
// commits behind them, and raises versions.
package release

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/mod/semver"
	"golang.org/x/text/encoding/unicode"
)

// FileName is the committed file that tags derive from.
const FileName = "releases.json"

const schemaVersion = "lifeloop.releases.v1"

// A File lists the releases.
type File struct {
	SchemaVersion string `json:"schema_version"`
	// Releases maps a module's folder to its versions, oldest first.
	Releases map[string][]string `json:"releases"`
}

// ReadFile reads the file in the root of a source tree.
func ReadFile(root string) (*File, error) {
	data, err := os.ReadFile(filepath.Join(root, FileName))
	file, parseErr := parseFile(data)
	if err := cmp.Or(err, parseErr); err != nil {
		return nil, fmt.Errorf("%s: %w", FileName, err)
	}
	return file, nil
}

func parseFile(data []byte) (*File, error) {
	decoder := json.NewDecoder(unicode.UTF8BOM.NewDecoder().Reader(bytes.NewReader(data)))
	decoder.DisallowUnknownFields()
	var file File
	err := decoder.Decode(&file)
	if file.SchemaVersion != schemaVersion && (err == nil || file.SchemaVersion != "") {
		return nil, fmt.Errorf("schema_version is %q, and this gate reads %q", file.SchemaVersion, schemaVersion)
	}
	if err != nil {
		return nil, err
	}
	for module, versions := range file.Releases {
		for i, version := range versions {
			if err := checkVersion(version); err != nil {
				return nil, fmt.Errorf("%s: %w", module, err)
			}
			if i > 0 && semver.Compare(versions[i-1], version) >= 0 {
				return nil, fmt.Errorf("%s: %s follows %s; list each version once, oldest first", module, version, versions[i-1])
			}
		}
	}
	if file.Releases == nil {
		file.Releases = map[string][]string{}
	}
	return &file, nil
}

func checkVersion(version string) error {
	if version == "" || semver.Canonical(version) != version || semver.Prerelease(version) != "" {
		return fmt.Errorf("%q is not a version such as v0.2.0", version)
	}
	return nil
}

// Latest returns a module's newest version, or "" if it has none.
func (f *File) Latest(module string) string {
	versions := f.Releases[module]
	if len(versions) == 0 {
		return ""
	}
	return versions[len(versions)-1]
}
