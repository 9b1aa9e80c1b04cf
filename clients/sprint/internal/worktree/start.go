package worktree

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// What [View.Keep] notes beside a baseline's objects.
const (
	rulesNote  = "ignored" // every ignore rule, as one file for the root
	absentNote = "absent"  // the files that a sparse checkout left out
	treeNote   = "tree"    // the id of its tree
)

// note returns the file in an objects folder that holds one of this view's notes.
func (v *View) note(objects, name string) string {
	return filepath.Join(objects, "info", name+"-"+contract.Digest(v.prefix)[len("sha256:"):][:16])
}

// Keep makes [View.Objects] a baseline of the latest tree, which holds whatever
// is done to the repository later: to its objects, index or ignore rules.
func (v *View) Keep(ctx context.Context) error {
	for _, inner := range v.submodules {
		if err := inner.Keep(ctx); err != nil {
			return err
		}
	}
	rules, err := v.ignoreRules(ctx)
	if err != nil {
		return err
	}
	tree, err := v.writeTree(ctx)
	if err != nil {
		return err
	}
	return errors.Join(
		os.MkdirAll(filepath.Join(v.objects, "info"), 0o700),
		os.WriteFile(v.note(v.objects, rulesNote), []byte(rules), 0o600),
		os.WriteFile(v.note(v.objects, absentNote), []byte(joinNUL(v.absent)), 0o600),
		os.WriteFile(v.note(v.objects, treeNote), []byte(tree), 0o600),
		v.pack(ctx, tree),
	)
}

// pack copies the objects that `git gc` could come to prune. That is all but
// those of a remote's main branch, since any other commit may be rewritten.
func (v *View) pack(ctx context.Context, tree string) error {
	published, err := v.output(ctx, "", "rev-parse", "--remotes=*/HEAD")
	if err != nil {
		return err
	}
	revisions := []string{tree}
	for commit := range strings.FieldsSeq(published) {
		revisions = append(revisions, "^"+commit+"^{tree}")
	}
	if _, err := v.output(ctx, strings.Join(revisions, "\n")+"\n", "pack-objects", "--quiet", "--revs", "--window=0",
		"--missing=allow-promisor", filepath.Join(v.objects, "pack", "pack")); err != nil {
		return err
	}
	_, err = v.output(ctx, "", "prune-packed", "--quiet")
	return err
}

// ignoreRules returns the rules in force, weakest first.
func (v *View) ignoreRules(ctx context.Context) (string, error) {
	local, err := v.output(ctx, "", "rev-parse", "--git-path", "info/exclude")
	if err != nil {
		return "", err
	}
	home, _ := os.UserHomeDir() // without one there is no such file
	standard := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "ignore")
	global, err := v.output(ctx, "", "config", "--type=path", "--default", standard, "core.excludesFile")
	if err != nil {
		return "", err
	}
	// A tool's cache often has a .gitignore that ignores itself.
	ignored, err := v.output(ctx, "", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return "", err
	}
	seen, err := v.output(ctx, "", "ls-files", "-z")
	if err != nil {
		return "", err
	}
	var folders []string
	for _, name := range splitNUL(seen + ignored) {
		if folder, file := path.Split(name); file == ".gitignore" || file == "" {
			folders = append(folders, folder)
		}
	}
	slices.Sort(folders) // each before those in it
	rules := slices.Concat(v.rulesIn(strings.TrimSuffix(global, "\n"), ""), v.rulesIn(strings.TrimSuffix(local, "\n"), ""))
	for _, folder := range slices.Compact(folders) {
		rules = append(rules, v.rulesIn(folder+".gitignore", folder)...)
	}
	return strings.Join(rules, "\n") + "\n", nil
}

// rulesIn rewrites the rules of a file, which apply in folder, to apply from the root.
func (v *View) rulesIn(file, folder string) []string {
	if !filepath.IsAbs(file) {
		file = filepath.Join(v.root, file)
	}
	data, _ := os.ReadFile(file) // git too goes on without it
	folder = "/" + strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "\n", "?").Replace(folder)
	var rules []string
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		pattern, negated := strings.CutPrefix(strings.TrimRight(line, "\r\n"), "!")
		name := strings.TrimRight(pattern, " /")
		if name == "" || line[0] == '#' {
			continue
		}
		if !strings.Contains(name, "/") {
			pattern = "**/" + pattern
		}
		rule := folder + strings.TrimPrefix(pattern, "/")
		if negated {
			rule = "!" + rule
		}
		rules = append(rules, rule)
	}
	return rules
}

// watchedFiles returns the untracked paths that [View.Watch] covers, but for
// those that were ignored by the baseline's rules.
func (v *View) watchedFiles(ctx context.Context) ([]string, error) {
	rules := v.note(v.baselineObjects, rulesNote)
	if _, err := os.Stat(rules); err != nil || v.Watch == nil {
		return nil, nil //nolint:nilerr // an earlier release noted no rules
	}
	listing, err := v.output(ctx, "", "ls-files", "-z", "--others", "--exclude-from", rules)
	return slices.DeleteFunc(splitNUL(listing), func(name string) bool { return !v.Watch(path.Join(v.prefix, name)) }), err
}

// leftOut returns a test of whether a missing file that is marked as skipped was
// so at the baseline. Any other has been deleted.
func (v *View) leftOut() func(name string) bool {
	data, err := os.ReadFile(v.note(v.baselineObjects, absentNote))
	names := splitNUL(string(data)) // sorted, as the index is
	return func(name string) bool {
		_, found := slices.BinarySearch(names, name)
		return found || err != nil
	}
}

// wasFolder reports whether the baseline holds the files of a folder.
func (v *View) wasFolder(ctx context.Context, name string) bool {
	tree, err := os.ReadFile(v.note(v.baselineObjects, treeNote))
	if err != nil {
		return false // an earlier release noted no tree
	}
	kind, _ := v.output(ctx, "", "cat-file", "-t", string(tree)+":"+name) // it fails for a path that is new
	return kind == "tree\n"
}
