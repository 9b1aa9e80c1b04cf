package surface

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"

	"github.com/lifeloop-dev/lifeloop/tools/internal/source"
)

// A corpusCase is a conformance case. Cases are read as plain files, since
// this build's loader knows only the working tree's.
type corpusCase struct {
	Kind        string          `json:"kind"`
	Expect      string          `json:"expect"`
	ExpectError string          `json:"expect_error"`
	Data        json.RawMessage `json:"data"`

	file string
}

// typeName turns a kind such as callback_request into CallbackRequest.
func (c corpusCase) typeName() string {
	return wordStart.ReplaceAllStringFunc(c.Kind, func(start string) string { return strings.ToUpper(strings.TrimPrefix(start, "_")) })
}

var wordStart = regexp.MustCompile(`^.|_.`)

// speaks reports whether the case is a document that names this version for itself.
func (c corpusCase) speaks(version string) bool {
	_, documents := readPrinted("", string(c.Data))
	return len(documents) > 0 && documents[0].spot == spot{version: version}
}

func corpusCases(s *Side) ([]corpusCase, error) {
	return source.Once(s.tree, "cases", func() ([]corpusCase, error) {
		var cases []corpusCase
		files := os.DirFS(s.tree.Root)
		err := fs.WalkDir(files, "fixtures/corpus", func(name string, _ fs.DirEntry, err error) error {
			if err != nil || path.Ext(name) != ".json" {
				return err
			}
			data, err := fs.ReadFile(files, name)
			if c := (corpusCase{file: name}); json.Unmarshal(data, &c) == nil && c.Kind != "" && c.Expect != "" {
				cases = append(cases, c)
			}
			return err
		})
		if err == nil && len(cases) == 0 {
			err = errors.New("fixtures/corpus has no conformance case")
		}
		return cases, err
	})
}
