package verdict

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/lifeloop-dev/lifeloop/tools/internal/release"
	"github.com/lifeloop-dev/lifeloop/tools/internal/repo"
)

// Tag makes the tags that the releases lack, all or none, and returns their
// commits by name. The newest verdict must be accepted, and for this very tree.
func Tag(ctx context.Context, r *repo.Repo) (map[string]string, error) {
	now, err := Bind(ctx, r)
	if err != nil {
		return nil, err
	}
	verdicts, err := ReadAll(r)
	if err != nil {
		return nil, err
	}
	if err := fresh(verdicts, now); err != nil {
		return nil, err
	}
	history, err := release.ReadHistory(ctx, r)
	if err != nil {
		return nil, err
	}
	tags := map[string]string{}
	for _, module := range history.Modules() {
		for _, rel := range history.Of(module) {
			if rel.Tagged != "" {
				continue
			}
			listed, err := history.Baseline(rel)
			if err != nil {
				return nil, err
			}
			if tags[rel.Tag()], err = verifiedCommit(ctx, r, rel, listed, now.Commit, verdicts); err != nil {
				return nil, err
			}
		}
	}
	maps.DeleteFunc(tags, func(_, commit string) bool { return commit == "" })
	return tags, r.CreateTags(ctx, tags)
}

func fresh(verdicts []*Verdict, now Binding) error {
	if len(verdicts) == 0 {
		return errors.New("no verdict is saved; run gate verdict")
	}
	switch v := verdicts[0]; {
	case now.Dirty:
		return errors.New("the working tree is dirty; commit or discard the changes")
	case v.Dirty:
		return fmt.Errorf("%s is dirty: it was reached with uncommitted changes; run gate verdict", v.File)
	case !v.Accepted():
		return fmt.Errorf("%s is %s; mend what it found, and run gate verdict", v.File, v.Status)
	case v.Tree != now.Tree:
		return fmt.Errorf("%s is stale: the tree has changed; run gate verdict", v.File)
	case !maps.Equal(v.Tools, now.Tools):
		return fmt.Errorf("%s is stale: the tools have changed; run gate verdict", v.File)
	}
	return nil
}

// verifiedCommit returns a commit that has the module as it was listed, and an
// accepted verdict. It returns "" for a release that a newer one overtook
// before any verdict accepted it.
func verifiedCommit(ctx context.Context, r *repo.Repo, rel release.Release, listed, head string, verdicts []*Verdict) (string, error) {
	digest, err := r.Digest(ctx, listed, Folder)
	if err != nil || slices.ContainsFunc(verdicts, func(v *Verdict) bool { return v.Accepted() && v.Tree == digest }) {
		return listed, err
	}
	if changed, err := r.Changed(ctx, listed, rel.Module); err != nil || !changed {
		return head, err
	}
	file, err := release.ReadFile(r.Root)
	if err != nil || file.Latest(rel.Module) != rel.Version {
		return "", err
	}
	return "", fmt.Errorf("%s has changed since %.7s listed %s, and no verdict accepts that commit; release the change with gate bump", rel.Module, listed, rel.Version)
}
