package worktree

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// EnterSubmodules makes v see the files of the checked-out submodules. A tree
// then names one that has uncommitted changes by a tree, in place of a commit.
func (v *View) EnterSubmodules(ctx context.Context) error {
	if !v.has(".gitmodules") {
		return nil
	}
	settings, err := v.output(ctx, "", "config", "-z", "--file", ".gitmodules", "--list")
	if err != nil {
		return err
	}
	v.submodules = map[string]*View{}
	for _, setting := range splitNUL(settings) {
		key, name, _ := strings.Cut(setting, "\n")
		if !strings.HasSuffix(key, ".path") || !slices.Contains(v.tracked, name) || !v.has(name+"/.git") {
			continue
		}
		inner := &View{
			Options: Options{Watch: v.Watch, Quick: v.Quick},
			root:    filepath.Join(v.root, name), prefix: v.prefix + name + "/", objects: v.objects, baselineObjects: v.baselineObjects,
		}
		if inner.scratch, err = os.MkdirTemp(v.scratch, "submodule-"); err != nil {
			return err
		}
		if err := inner.open(ctx); err != nil {
			return err
		}
		if err := inner.EnterSubmodules(ctx); err != nil {
			return err
		}
		v.submodules[name] = inner
		v.tracked = append(v.tracked, within(name, inner.tracked)...)
	}
	return nil
}

// enterNewRepositories makes git take each repository with no commit, which it
// would refuse, as a plain folder. So it does with one that the baseline took as
// a folder, since a first commit changes no file. It reports whether names has one that earlier lacks.
func (v *View) enterNewRepositories(ctx context.Context, names, earlier []string) (bool, error) {
	entered := false
	for _, name := range names {
		if !strings.HasSuffix(name, "/") || slices.Contains(earlier, name) {
			continue
		}
		if _, err := (&View{root: filepath.Join(v.root, name)}).output(ctx, "", "rev-parse", "--verify", "HEAD"); err == nil && !v.wasFolder(ctx, name) {
			continue
		}
		// Git enters a folder that has an entry, and then drops this one as deleted.
		empty, err := v.output(ctx, "", "hash-object", "--stdin")
		if err != nil {
			return false, err
		}
		if _, err := v.output(ctx, "", "update-index", "--add", "--replace", "--cacheinfo", "100644", strings.TrimSpace(empty), name+".lifeloop-sprint"); err != nil {
			return false, err
		}
		entered = true
	}
	return entered, nil
}

// stageSubmodule points the index at what a submodule holds now.
func (v *View) stageSubmodule(ctx context.Context, name string, inner *View) error {
	id, err := inner.Tree(ctx)
	if err != nil {
		return err
	}
	head, err := inner.output(ctx, "", "rev-parse", "HEAD", "HEAD^{tree}")
	if err != nil {
		return err
	}
	if commit, tree, _ := strings.Cut(strings.TrimSpace(head), "\n"); id == tree {
		id = commit
	}
	_, err = v.output(ctx, "", "update-index", "--add", "--cacheinfo", "160000,"+id+","+name)
	return err
}

// list runs a git command that names paths of some trees, here and in each
// submodule, and returns them sorted.
func (v *View) list(ctx context.Context, command []string, trees ...string) ([]string, error) {
	output, err := v.output(ctx, "", slices.Concat(command, trees)...)
	if err != nil {
		return nil, err
	}
	names := splitNUL(output)
	for name, inner := range v.submodules {
		lookUp := []string{"rev-parse"}
		for _, tree := range trees {
			lookUp = append(lookUp, tree+":"+name)
		}
		// A submodule that is new, or lacks its old commit, stays one path.
		ids, err := v.output(ctx, "", lookUp...)
		if err != nil {
			continue
		}
		if inside, err := inner.list(ctx, command, strings.Fields(ids)...); err == nil {
			names = slices.DeleteFunc(names, func(other string) bool { return other == name })
			names = append(names, within(name, inside)...)
		}
	}
	slices.Sort(names)
	return names, ctx.Err()
}

func within(folder string, names []string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = folder + "/" + name
	}
	return paths
}
