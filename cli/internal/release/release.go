// Package release knows which version of Lifeloop this is.
package release

import "github.com/lifeloop-dev/lifeloop/profiles"

// version is the module's version. A workspace build has no other record of it.
const version = "1.0.0"

// Version returns three numbers, such as 0.3.0.
func Version() string { return version }

// LoadProfile reads a profile, unless it needs a later version.
func LoadProfile(dir, name string) (*profiles.Profile, error) {
	return profiles.LoadAs(version, dir, name)
}
