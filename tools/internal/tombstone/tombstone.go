// Package tombstone reads docs/tombstones, where each removal is announced.
package tombstone

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/mod/semver"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
	"github.com/lifeloop-dev/lifeloop/tools/internal/surface"
)

// Folder holds one Markdown file for each tombstone, and a README.
const Folder = "docs/tombstones"

const guide = Folder + "/README.md"

var sections = []string{"Readers and writers", "Migration", "Rollback", "Approval", "Removal criterion"}

// A Tombstone is a file's front matter.
type Tombstone struct {
	File   string `yaml:"-"`
	Module string `yaml:"module"`
	// Covers names each thing that is to go, as the freeze gate names it.
	Covers []string `yaml:"covers"`
	// Redirect is the command that the covered commands point to. Without one,
	// they must work until they may be removed.
	Redirect string `yaml:"redirect"`
	// RemovableAfter is the removal criterion: the things may go once a release
	// at or after this version has carried the tombstone.
	RemovableAfter string `yaml:"removable_after"`
}

// Read returns a tree's tombstones, and a finding for each file that is not one.
func Read(root string) ([]Tombstone, []check.Finding) {
	names, _ := fs.Glob(os.DirFS(root), Folder+"/*.md") // the pattern is valid
	var tombstones []Tombstone
	var findings []check.Finding
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == guide }) {
		t := Tombstone{File: name}
		text, err := os.ReadFile(filepath.Join(root, name))
		if err := cmp.Or(err, t.parse(string(text))); err != nil {
			findings = append(findings, check.Finding{Subject: t.File, Problem: err.Error(), Remedy: "write it as " + guide + " describes"})
			continue
		}
		tombstones = append(tombstones, t)
	}
	return tombstones, findings
}

func (t *Tombstone) parse(text string) error {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	front, body, closed := strings.Cut(text, "\n---\n")
	if !strings.HasPrefix(text, "---\n") || !closed {
		return errors.New("it does not begin with front matter between two lines of ---")
	}
	decoder := yaml.NewDecoder(strings.NewReader(front))
	decoder.KnownFields(true)
	if err := decoder.Decode(t); err != nil {
		return err
	}
	switch {
	case t.Module == "":
		return errors.New("module is missing")
	case len(t.Covers) == 0 || slices.Contains(t.Covers, ""):
		return errors.New("covers must name each thing that is to go")
	case !semver.IsValid(t.RemovableAfter):
		return fmt.Errorf("removable_after is %q, and must be a version such as v0.3.0", t.RemovableAfter)
	}
	for _, section := range sections {
		_, rest, _ := strings.Cut("\n"+body, "\n## "+section+"\n")
		if content, _, _ := strings.Cut("\n"+rest, "\n## "); strings.TrimSpace(content) == "" {
			return fmt.Errorf("the section %q is missing or empty", section)
		}
	}
	return nil
}

// Names reports whether the tombstone covers a subject.
func (t Tombstone) Names(subject string) bool {
	return slices.ContainsFunc(t.Covers, func(whole string) bool { return surface.Within(subject, whole) })
}

// Met reports whether the criterion holds, for a tombstone that was read from
// the release with this version.
func (t Tombstone) Met(version string) bool {
	return semver.Compare(version, t.RemovableAfter) >= 0
}
