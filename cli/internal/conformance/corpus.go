// Package conformance checks this implementation against a corpus of cases,
// and a client against each harness's recorded session.
package conformance

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/fixtures"
)

const (
	corpusFormat  = "lifeloop.corpus."
	corpusVersion = corpusFormat + "v1"

	// A case may hold a document that is over the limit, to see it refused.
	maxCaseBytes = 2 * contract.MaxDocumentBytes
)

// A CorpusReport is the result of every case in a corpus.
type CorpusReport struct {
	Passed bool         `json:"passed"`
	Cases  []CaseResult `json:"cases"`
}

// A CaseResult says whether one case held. Kind and Expect are empty for a
// file that is not a case.
type CaseResult struct {
	Path    string               `json:"path"`
	Kind    string               `json:"kind,omitempty"`
	Expect  fixtures.Expectation `json:"expect,omitempty"`
	Passed  bool                 `json:"passed"`
	Problem string               `json:"problem,omitempty"`
}

// RunCorpus judges each JSON file of a corpus as a case, hidden ones aside. A
// corpus with no case is an error.
func RunCorpus(corpus fs.FS) (*CorpusReport, error) {
	root, err := casesFolder(corpus)
	if err != nil {
		return nil, err
	}
	report := &CorpusReport{Passed: true}
	err = fs.WalkDir(corpus, root, func(name string, entry fs.DirEntry, err error) error {
		hidden := name != root && strings.HasPrefix(path.Base(name), ".")
		switch {
		case err != nil:
			return fmt.Errorf("%w: %w", contract.ErrUnreadable, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir():
		case strings.EqualFold(path.Ext(name), ".json"), isLinkedFolder(corpus, name, entry):
			result := runCase(corpus, name)
			report.Cases, report.Passed = append(report.Cases, result), report.Passed && result.Passed
		}
		return nil
	})
	if err == nil && len(report.Cases) == 0 {
		err = errors.New("it holds no case; a case is a .json file with kind, expect and data")
	}
	return report, err
}

// isLinkedFolder finds what the walk would pass over in silence.
func isLinkedFolder(corpus fs.FS, name string, entry fs.DirEntry) bool {
	if entry.Type() != fs.ModeSymlink {
		return false
	}
	info, err := fs.Stat(corpus, name)
	return err == nil && info.IsDir()
}

// casesFolder returns where the cases are. A corpus with our index holds other
// files too.
func casesFolder(corpus fs.FS) (string, error) {
	var index struct {
		SchemaVersion string `json:"schema_version"`
	}
	data, err := readText(corpus, "index.json")
	switch {
	case err != nil || json.Unmarshal(data, &index) != nil || !strings.HasPrefix(index.SchemaVersion, corpusFormat):
		return ".", nil
	case index.SchemaVersion != corpusVersion:
		return "", fmt.Errorf("index.json has schema_version %.64q; this Lifeloop reads %q", index.SchemaVersion, corpusVersion)
	}
	return "conformance", nil
}

func runCase(corpus fs.FS, name string) CaseResult {
	var c fixtures.Case
	data, err := readText(corpus, name)
	if err == nil {
		c, err = fixtures.ParseCase(data)
	}
	if err == nil {
		err = check(c)
	}
	result := CaseResult{Path: name, Kind: c.Kind, Expect: c.Expect, Passed: err == nil}
	if err != nil {
		result.Problem = err.Error()
	}
	return result
}

// readText reads a file as people save it, with or without a BOM.
func readText(corpus fs.FS, name string) ([]byte, error) {
	info, err := fs.Stat(corpus, name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file; a link to a folder is not followed")
	case info.Size() > maxCaseBytes:
		return nil, fmt.Errorf("over the limit of %d MiB", maxCaseBytes>>20)
	}
	file, err := corpus.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
}

// check returns why a case does not hold, or nil.
func check(c fixtures.Case) error {
	judge, err := judgeOf(c.Kind)
	if err != nil {
		return err
	}
	switch refusal := judge(c.Data); {
	case c.Expect == fixtures.Valid && refusal != nil:
		return fmt.Errorf("expected valid, but it was refused: %w", refusal)
	case c.Expect == fixtures.Invalid && refusal == nil:
		return errors.New("expected invalid, but it was accepted")
	case c.Expect == fixtures.Invalid && !strings.Contains(refusal.Error(), c.ExpectError):
		return fmt.Errorf("expected an error with %q, but got: %w", c.ExpectError, refusal)
	}
	return nil
}
