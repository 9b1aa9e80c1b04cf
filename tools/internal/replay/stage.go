package replay

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A Staged is a call whose paths are real.
type Staged struct {
	Dir, Input string
	Env        []string
}

// Stage puts dir in the place of [Root], makes the call's folder, and brings
// its transcript up to date. The calls of a session go in order.
func (c Call) Stage(dir string) (Staged, error) {
	local := func(text string) string { return strings.ReplaceAll(text, Root, filepath.ToSlash(dir)) }
	for _, path := range []string{c.Dir, c.Transcript.Path} {
		if below, ok := strings.CutPrefix(path, Root+"/"); path != "" && (!ok || !filepath.IsLocal(below)) {
			return Staged{}, fmt.Errorf("a recording names the path %q, which is not below %s", path, Root)
		}
	}
	staged := Staged{Dir: local(c.Dir), Input: local(string(c.Input))}
	for name, value := range c.Env {
		staged.Env = append(staged.Env, name+"="+local(value))
	}
	if err := os.MkdirAll(staged.Dir, 0o700); err != nil || len(c.Transcript.Added) == 0 {
		return staged, err
	}
	var lines bytes.Buffer
	for _, record := range c.Transcript.Added {
		if err := json.Compact(&lines, record); err != nil {
			return staged, err
		}
		lines.WriteByte('\n')
	}
	file, err := os.OpenFile(local(c.Transcript.Path), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return staged, err
	}
	_, err = lines.WriteTo(file)
	return staged, errors.Join(err, file.Close())
}
