package hook

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/lifeloop-dev/lifeloop/cli/internal/claudehooks"
	"github.com/lifeloop-dev/lifeloop/cli/internal/release"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
	"github.com/lifeloop-dev/lifeloop/profiles"
)

// loadProfile reads the one profile that the command line names. Where it fails,
// the profile that it returns has at least an id, for the receipt.
func loadProfile(opts *Options, root string) (*profiles.Profile, error) {
	profile, err := release.LoadProfile(root, opts.Profile)
	if err != nil {
		// The file's name is the best guess at the id.
		id := strings.TrimSuffix(filepath.Base(opts.Profile), ".json")
		return &profiles.Profile{ID: id}, &router.Error{Class: contract.FailureInvalidRequest, Err: err}
	}
	if err := claudehooks.Resolve(profile); err != nil {
		return profile, &router.Error{Class: contract.FailureInvalidRequest, Err: err}
	}
	profile.Events = claudehooks.EventsOn(opts.Adapter, profile)
	if opts.Pin != "" && opts.Pin != profile.Pin() {
		err = fmt.Errorf("the command or powers of profile %s changed since its hooks were installed; run `lifeloop asset preview --host %s` for it again, and trust the new hooks",
			opts.Profile, opts.Adapter.ID)
		return profile, &router.Error{Class: contract.FailureOperatorRequired, Err: err}
	}
	return profile, nil
}
