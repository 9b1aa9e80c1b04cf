package verdict

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/lifeloop-dev/lifeloop/tools/internal/repo"
)

// Folder holds the saved verdicts, numbered in order.
const Folder = "verdicts"

// Save writes the verdict as a new, read-only file. None is ever rewritten.
func (v *Verdict) Save(r *repo.Repo) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err := errors.Join(err, os.MkdirAll(r.Path(Folder), 0o777)); err != nil {
		return err
	}
	last := 0
	if names := savedFiles(r); len(names) > 0 {
		_, _ = fmt.Sscanf(names[len(names)-1], Folder+"/%d.json", &last) // the pattern admits only digits
	}
	v.File = fmt.Sprintf("%s/%05d.json", Folder, last+1)
	file, err := os.OpenFile(r.Path(v.File), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o444)
	if err != nil {
		return err
	}
	_, err = file.Write(append(data, '\n'))
	return errors.Join(err, file.Close())
}

// ReadAll returns the saved verdicts, newest first.
func ReadAll(r *repo.Repo) ([]*Verdict, error) {
	var verdicts []*Verdict
	for _, name := range slices.Backward(savedFiles(r)) {
		v := &Verdict{File: name}
		data, err := os.ReadFile(r.Path(name))
		err = cmp.Or(err, json.Unmarshal(data, v))
		if err == nil && v.SchemaVersion != schemaVersion {
			err = fmt.Errorf("schema_version is %q, and this gate reads %q", v.SchemaVersion, schemaVersion)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w; restore the file from git, or move it away", name, err)
		}
		verdicts = append(verdicts, v)
	}
	return verdicts, nil
}

// LastAccepted returns the newest accepted verdict.
func LastAccepted(r *repo.Repo) (*Verdict, error) {
	verdicts, err := ReadAll(r)
	if i := slices.IndexFunc(verdicts, (*Verdict).Accepted); i >= 0 {
		return verdicts[i], nil
	}
	return nil, cmp.Or(err, errors.New("no accepted verdict is saved; run gate verdict"))
}

func savedFiles(r *repo.Repo) []string {
	names, _ := fs.Glob(os.DirFS(r.Root), Folder+"/[0-9][0-9][0-9][0-9][0-9].json") // the pattern is valid
	return names
}
