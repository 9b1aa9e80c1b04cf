package harness

import (
	"net/url"
	"path/filepath"
	"runtime"
	"strings"
)

// Home returns the home folder of a harness that has an environment.
func Home(getenv func(string) string) string { return getenv(homeVariable(runtime.GOOS)) }

// homeVariable is never HOME on Windows, where only some terminals set that.
func homeVariable(system string) string {
	if system == "windows" {
		return "USERPROFILE"
	}
	return "HOME"
}

// Absolute returns a path that a model wrote, as seen from a folder.
func Absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// ExpandHome returns a path with the home folder in place of a leading ~.
func ExpandHome(path, home string) string {
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		return filepath.Join(home, path[1:])
	}
	return path
}

// ExpandPath is like [ExpandHome], and also takes a file URL.
func ExpandPath(path, home string) string {
	address, err := url.Parse(path)
	if err != nil || !strings.HasPrefix(path, "file://") {
		return ExpandHome(path, home)
	}
	if drive := strings.TrimPrefix(address.Path, "/"); filepath.VolumeName(drive) != "" {
		return drive
	}
	return address.Path
}
