package preview

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/kballard/go-shellquote"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
	"github.com/lifeloop-dev/lifeloop/cli/internal/winshell"
)

// An Asset is a file as it should become.
type Asset struct {
	// Root is the home folder at user scope. Otherwise it is left out, and the
	// path is from the project root.
	Root         string `json:"root,omitempty"`
	RelativePath string `json:"relative_path"`
	// Mode is the permission bits in octal.
	Mode string `json:"mode"`
	// Contents is nil for a file to delete, and is otherwise filled in as it is written.
	Contents *string `json:"contents"`
}

// WriteAssets lists the files that change, as JSON.
func (p *Plan) WriteAssets(out *bufio.Writer) {
	assets := []Asset{}
	for _, file := range p.Files {
		asset := Asset{RelativePath: file.relativePath(), Mode: fmt.Sprintf("%04o", file.Mode())}
		if file.Place.Scope == harness.ScopeUser {
			asset.Root = file.Place.Home
		}
		if file.New != nil {
			asset.Contents = new("")
		}
		assets = append(assets, asset)
	}
	var list bytes.Buffer
	encoder := screen.JSON(&list)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(assets) // it holds only strings

	// No string holds this, since its quotes would be escaped.
	const slot = `"contents": "`
	rest := list.Bytes()
	for _, file := range p.Files {
		if file.New != nil {
			at := bytes.Index(rest, []byte(slot)) + len(slot)
			_, _ = out.Write(rest[:at])
			writeJSONText(out, file.New)
			rest = rest[at:]
		}
	}
	_, _ = out.Write(rest)
}

// writeJSONText writes the inside of a JSON string, a piece at a time.
func writeJSONText(out *bufio.Writer, text []byte) {
	var quoted bytes.Buffer
	encoder := screen.JSON(&quoted)
	for len(text) > 0 {
		end := min(pieceBytes, len(text))
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end++
		}
		quoted.Reset()
		_ = encoder.Encode(string(text[:end])) // a string always encodes
		_, _ = out.Write(quoted.Bytes()[len(`"`) : quoted.Len()-len("\"\n")])
		text = text[end:]
	}
}

func (f File) relativePath() string {
	root := f.Place.Project
	if f.Place.Scope == harness.ScopeUser {
		root = f.Place.Home
	}
	if relative, err := filepath.Rel(root, f.Path); err == nil {
		return filepath.ToSlash(relative)
	}
	return f.Path
}

// Mode is the file's own. A new one is private unless a team shares it, since
// people keep keys in their settings.
func (f File) Mode() fs.FileMode {
	if info, err := os.Stat(f.Path); err == nil {
		return info.Mode().Perm()
	}
	if f.Place.Scope == harness.ScopeProject || f.Place.Scope == harness.ScopePlugin {
		return 0o644
	}
	return 0o600
}

// Label is the file's name for people.
func (f File) Label() string { return Label(f.Place, f.Path) }

// Label shortens a path in the project or the home folder.
func Label(place harness.Place, path string) string {
	if relative, err := filepath.Rel(place.Project, path); err == nil && filepath.IsLocal(relative) && place.Scope != harness.ScopeUser {
		return filepath.ToSlash(relative)
	}
	if relative, err := filepath.Rel(place.Home, path); err == nil && filepath.IsLocal(relative) {
		return "~/" + filepath.ToSlash(relative)
	}
	return path
}

// ForShell returns a finding with its command in the shell of a place.
func ForShell(place harness.Place, finding harness.Finding) harness.Finding {
	if place.PowerShell {
		finding.Command = winshell.Advice(finding.Command)
	}
	return finding
}

// Describe lays out a finding after a prefix. Its command is left unwrapped, so
// that it can be copied.
func Describe(prefix string, finding harness.Finding) string {
	out := screen.Wrap(prefix, strings.TrimSpace(finding.Message+" "+finding.Fix))
	pending := ""
	for line := range strings.Lines(finding.Command) {
		pending += line
		// A newline in quotes, such as one in a path, is escaped with the rest.
		if _, err := shellquote.Split(pending); !errors.Is(err, shellquote.UnterminatedSingleQuoteError) || strings.HasSuffix(finding.Command, pending) {
			out += strings.Repeat(" ", len(prefix)+2) + screen.Line(strings.TrimSuffix(pending, "\n")) + "\n"
			pending = ""
		}
	}
	return out
}
