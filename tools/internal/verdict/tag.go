package verdict

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lifeloop-dev/lifeloop/tools/internal/release"
	"github.com/lifeloop-dev/lifeloop/tools/internal/repo"
)

// Tag makes the missing tag of each release that an accepted verdict covers, and
// returns their commits by name. Left says why each other release is left. The
// working tree and today's tools have no say.
func Tag(ctx context.Context, r *repo.Repo, h *release.History) (made map[string]string, left map[string]error, err error) {
	accepted, err := acceptedCommits(ctx, r)
	if err != nil {
		return nil, nil, err
	}
	made, left = map[string]string{}, map[string]error{}
	for _, module := range h.Modules() {
		for _, version := range h.Releases[module] {
			rel := h.Release(module, version)
			commit, err := h.Baseline(rel)
			// The module and the licence are what its checksum covers.
			i := slices.IndexFunc(accepted, func(c string) bool {
				return r.Descends(ctx, c, rel.Listed) && r.Same(ctx, c, rel.Listed, module, "LICENSE")
			})
			switch {
			case err != nil:
				left[rel.Tag()] = err
			case commit == "":
				left[rel.Tag()] = errors.New("its listing is not committed; commit it, then run gate verdict")
			case rel.Tagged != "" && i >= 0 && !r.Same(ctx, rel.Tagged, accepted[i], module, "LICENSE"):
				left[rel.Tag()] = fmt.Errorf("its tag is on %.7s, whose files are not those of %.7s; to move it, run git tag --delete %s", rel.Tagged, accepted[i], rel.Tag())
			case rel.Tagged != "":
			case i >= 0:
				made[rel.Tag()] = accepted[i]
			default:
				left[rel.Tag()] = fmt.Errorf("no green verdict covers it as %.7s listed it; run gate verdict, or gate bump if the module has changed since", commit)
			}
		}
	}
	return made, left, r.CreateTags(ctx, made)
}

// acceptedCommits finds by their trees, oldest first, the commits that verdicts accept.
func acceptedCommits(ctx context.Context, r *repo.Repo) ([]string, error) {
	verdicts, readErr := ReadAll(r)
	commits, err := r.Revisions(ctx, ".")
	return slices.DeleteFunc(commits, func(commit string) bool {
		digest, _ := r.Digest(ctx, commit, Folder) // no verdict has the digest of a failure
		return !slices.ContainsFunc(verdicts, func(v *Verdict) bool { return v.Accepted() && v.Tree == digest })
	}), errors.Join(readErr, err)
}
