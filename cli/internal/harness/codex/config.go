package codex

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/winshell"
	"github.com/lifeloop-dev/lifeloop/profiles/asset"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// Config returns how Lifeloop is installed in Codex.
func Config() *harness.Config {
	entries := harness.Settings{
		Host: "codex", File: hooksFile, Layout: layout(), Shell: true, NoticeHook: "SessionStart",
		Windows: harness.Windows{Form: harness.SecondCommand, AccountShell: true},
	}
	return &harness.Config{
		Program:   "codex",
		Scopes:    []harness.Scope{harness.ScopeProject, harness.ScopeUser, harness.ScopePlugin},
		Shell:     harness.AccountShell,
		Installer: installer{entries},
		Plugin:    plugin(entries),
		Pins:      true,
		Check:     check,
	}
}

func layout() asset.Layout {
	return asset.Layout{Format: asset.JSON, Positional: true, WindowsKey: "commandWindows"}
}

func userDir(place harness.Place) string { return place.Dir("CODEX_HOME", ".codex") }

func hooksFile(place harness.Place) string {
	if place.Scope == harness.ScopeUser {
		return filepath.Join(userDir(place), "hooks.json")
	}
	return projectHooks(place.Project)
}

func projectHooks(dir string) string { return filepath.Join(dir, ".codex", "hooks.json") }

// root finds the project whose entry is running, which Codex does not name. It
// takes the outermost folder that holds the entry, so that a clone nested in
// the project cannot supply a profile of its own.
func root(workDir, profile string, getenv func(string) string) string {
	if filepath.IsAbs(profile) {
		return ""
	}
	home := filepath.Clean(harness.Home(getenv))
	found := ""
	for dir := workDir; ; dir = filepath.Dir(dir) {
		if dir != home && holdsEntry(dir, profile) {
			found = dir
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	if found == "" {
		return ""
	}
	// A linked worktree runs its main checkout's entries, even from inside it.
	if tree, main := clientkit.Locate(workDir); main == found && tree != main && listsWorktree(main, tree) {
		return tree
	}
	return found
}

// listsWorktree asks the repository, since any folder can claim to be its worktree.
func listsWorktree(main, tree string) bool {
	dir := filepath.Join(main, ".git", "worktrees")
	listed, _ := os.ReadDir(dir) // with no list there are none
	return slices.ContainsFunc(listed, func(entry os.DirEntry) bool {
		link, _ := os.ReadFile(filepath.Join(dir, entry.Name(), "gitdir"))
		path := strings.TrimSpace(string(link))
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, entry.Name(), path)
		}
		return realPath(filepath.Dir(path)) == realPath(tree)
	})
}

func holdsEntry(dir, profile string) bool {
	path := projectHooks(dir)
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || !ownedByUser(info) {
		return false
	}
	file, err := os.ReadFile(path)
	if err != nil {
		return false
	}
	// A rendered entry is found without parsing, since this runs at every hook.
	rendered := asset.Invocation{Bin: "_", Host: "codex", Profile: profile}.String()
	if strings.Contains(string(file), rendered[1:]+" ") {
		return true
	}
	entries, _ := layout().Entries(file) // a broken file holds none
	return slices.ContainsFunc(entries, func(entry asset.Entry) bool {
		invocation, ok := asset.ParseInvocation(entry.Command)
		if !ok {
			invocation, ok = winshell.Parse(entry.Command, nil)
		}
		return ok && invocation.Profile == profile
	})
}
