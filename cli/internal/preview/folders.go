package preview

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
)

// watch returns the place with each folder that a harness's variable names noted as the operator's.
func (p *Plan) watch(place harness.Place) harness.Place {
	getenv := place.Getenv
	place.Getenv = func(name string) string {
		value := getenv(name)
		if value != "" {
			p.named = append(p.named, harness.Absolute(place.WorkDir, value))
		}
		return value
	}
	return place
}

// folders lists those that go with a deleted file if they are empty, innermost
// first. They are below the project, the home or a folder that a variable names.
func (p *Plan) folders(file File) []string {
	roots := append([]string{file.Place.Project, file.Place.Home}, p.named...)
	var dirs []string
	for dir := filepath.Dir(file.Path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		// A link or a junction is the operator's too.
		info, err := os.Lstat(dir)
		if err != nil || !info.IsDir() || slices.ContainsFunc(roots, func(root string) bool { return SameFile(root, dir) }) {
			return dirs
		}
		dirs = append(dirs, dir)
	}
	return dirs[:min(1, len(dirs))] // below no root, only the file's own
}
