// Package history reads the logs that Claude Code and Codex keep of a project's
// sessions, and finds in them what the user may want agents to be told.
package history

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// maxLine bounds a record. A longer one, which holds an image or a whole file, is skipped.
const maxLine = 8 << 20

// A Source is one harness's folder of logs.
type Source struct {
	Harness, Dir string
	newParser    func() parser
}

// A parser takes each record of one log in turn. One that it does not know has no steps.
type parser func(line []byte) record

// A record is what one line of a log says.
type record struct {
	// cwd is the session's folder, if the line gives it.
	cwd      string
	subagent bool
	at       time.Time
	steps    []step
}

// A step is a prompt, a command whose end is known, or, with neither, a change to the project.
type step struct {
	prompt, command string
	failed          bool
}

// Sources returns where each harness keeps its logs.
func Sources() ([]Source, error) {
	claude, claudeErr := configDir("CLAUDE_CONFIG_DIR", ".claude")
	codex, codexErr := configDir("CODEX_HOME", ".codex")
	return []Source{
		{"claude", filepath.Join(claude, "projects"), newClaudeParser},
		{"codex", filepath.Join(codex, "sessions"), newCodexParser},
		{"codex", filepath.Join(codex, "archived_sessions"), newCodexParser},
	}, errors.Join(claudeErr, codexErr)
}

func configDir(variable, name string) (string, error) {
	if dir := os.Getenv(variable); dir != "" {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, name), err
}

// Read reads the sessions of the project that holds dir, in any of its worktrees.
// With an error, it has still read the other logs.
func Read(sources []Source, dir string) (*Findings, error) {
	found, project := newFindings(), repoOf(dir)
	var faults []error
	for _, source := range sources {
		// The separator makes the walk follow a folder that is a link.
		_ = filepath.WalkDir(source.Dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && strings.HasSuffix(path, ".jsonl") {
				err = found.readLog(source, path, project)
			}
			if !errors.Is(err, fs.ErrNotExist) {
				faults = append(faults, err)
			}
			return nil
		})
	}
	return found, errors.Join(faults...)
}

// repoOf names a project as its store does.
func repoOf(dir string) string {
	_, repo := clientkit.Locate(dir)
	if resolved, err := filepath.EvalSymlinks(repo); err == nil {
		return resolved
	}
	return repo
}

// readLog stops at the first record that shows a log to be another project's, or a subagent's.
func (f *Findings) readLog(source Source, path, project string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var current *session
	parse, lines := source.newParser(), bufio.NewReader(file)
	for {
		line, err := readLine(lines)
		r := parse(bytes.TrimPrefix(line, []byte("\ufeff")))
		if current == nil && r.cwd != "" {
			if r.subagent || !filepath.IsAbs(r.cwd) || repoOf(r.cwd) != project {
				return nil
			}
			f.Sessions++
			current = &session{harness: source.Harness, id: strings.TrimSuffix(filepath.Base(path), ".jsonl")}
		}
		if current != nil && !r.subagent {
			f.take(current, r)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// readLine returns the next line, or nothing for one over the limit.
func readLine(lines *bufio.Reader) ([]byte, error) {
	var line []byte
	for {
		part, err := lines.ReadSlice('\n')
		if len(line) <= maxLine {
			line = append(line, part...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if len(line) > maxLine {
			return nil, err
		}
		return line, err
	}
}
