package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// errShort is the error of a read that starts beyond a file's end.
var errShort = errors.New("a log is shorter than it was")

// A disk is each step at which a store can crash. Names are slash-separated.
type disk interface {
	lock(ctx context.Context, name string) (unlock func(), err error)
	exists(name string) bool
	// read returns a file from offset on. A missing file is an empty one.
	read(name string, offset int64) ([]byte, error)
	// writeAt makes data the end of a file, from offset on.
	writeAt(name string, offset int64, data []byte, durable bool) error
	// replace swaps a file's contents atomically.
	replace(name string, data []byte) error
	// adopt copies the files under an outside folder into the named one. Most
	// are named by content, so those already there are left alone. The notes on a
	// baseline are not, and replace those of a freeze that failed.
	adopt(from, name string) error
}

// A folder is the real disk. All that it creates is owner-only.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func (f folder) lock(ctx context.Context, name string) (func(), error) {
	return clientkit.Lock(ctx, f.path(name))
}

func (f folder) exists(name string) bool {
	_, err := os.Stat(f.path(name))
	return err == nil
}

func (f folder) read(name string, offset int64) ([]byte, error) {
	file, err := os.Open(f.path(name))
	switch {
	case errors.Is(err, fs.ErrNotExist) && offset > 0:
		return nil, errShort
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if offset < 0 || info.Size() < offset {
		return nil, errShort
	}
	data := make([]byte, info.Size()-offset)
	n, err := file.ReadAt(data, offset)
	if errors.Is(err, io.EOF) { // a writer cut a torn line meanwhile
		err = nil
	}
	return data[:n], err
}

func (f folder) writeAt(name string, offset int64, data []byte, durable bool) error {
	if offset == 0 {
		if err := os.MkdirAll(filepath.Dir(f.path(name)), 0o700); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(f.path(name), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if err = file.Truncate(offset); err == nil {
		_, err = file.WriteAt(data, offset)
	}
	if err == nil && durable {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

func (f folder) replace(name string, data []byte) error {
	return clientkit.WriteFile(f.path(name), data)
}

func (f folder) adopt(from, name string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(file string, entry fs.DirEntry, err error) error {
		target := filepath.Join(name, file)
		isNote := strings.HasPrefix(file, "objects/info/")
		if err != nil || entry.IsDir() || !isNote && f.exists(target) {
			return err
		}
		return copyFile(filepath.Join(from, file), f.path(target))
	})
}

// copyFile leaves a whole file on the disk, or none.
func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	part, err := os.OpenFile(to+".part", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(part, source)
	if err = errors.Join(err, part.Sync(), part.Close()); err != nil {
		os.Remove(part.Name())
		return err
	}
	return clientkit.Rename(part.Name(), to)
}
