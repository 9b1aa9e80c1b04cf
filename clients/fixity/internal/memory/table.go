package memory

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A table is a hash table on disk, with a file per bucket. Both the number of
// buckets and their size are fixed, which bounds the store and the cost of a
// look-up without ever counting or scanning.
type table[T entry] struct {
	dir      string
	digits   int // of a key's digest, which name its bucket
	capacity int // of a bucket
	loaded   map[string][]T
	dirty    map[string]bool
}

func newTable[T entry](dir string, digits, capacity int) *table[T] {
	return &table[T]{dir, digits, capacity, map[string][]T{}, map[string]bool{}}
}

// find loads the key's bucket, and returns its path and the key's index or -1.
func (t *table[T]) find(key string) (path string, index int, err error) {
	path = filepath.Join(t.dir, Digest(key)[:t.digits]+".json")
	entries, ok := t.loaded[path]
	if !ok {
		if entries, _, err = readFile[T](path); err != nil {
			return "", -1, err
		}
		t.loaded[path] = entries
	}
	return path, slices.IndexFunc(entries, func(e T) bool { return e.key() == key }), nil
}

func (t *table[T]) get(key string) (found T, ok bool, err error) {
	path, index, err := t.find(key)
	if index < 0 {
		return found, false, err
	}
	return t.loaded[path][index], true, nil
}

// put stores an entry, and returns the key of one that it pushed out, or "".
func (t *table[T]) put(e T) (evicted string, err error) {
	if err := t.remove(e.key()); err != nil {
		return "", err
	}
	path, _, _ := t.find(e.key()) // loaded just above
	t.loaded[path], t.dirty[path] = append(t.loaded[path], e), true
	if len(t.loaded[path]) <= t.capacity {
		return "", nil
	}
	evicted = slices.MinFunc(t.loaded[path], func(a, b T) int { return cmp.Compare(a.worth(), b.worth()) }).key()
	return evicted, t.remove(evicted)
}

func (t *table[T]) remove(key string) error {
	path, index, err := t.find(key)
	if index >= 0 {
		t.loaded[path], t.dirty[path] = slices.Delete(t.loaded[path], index, index+1), true
	}
	return err
}

// all reads every bucket. With an error, it still returns the sound ones.
func (t *table[T]) all() ([]T, error) {
	names, err := os.ReadDir(t.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var all []T
	for _, entries := range t.loaded {
		all = append(all, entries...)
	}
	var faults []error
	for _, name := range names {
		path := filepath.Join(t.dir, name.Name())
		if _, loaded := t.loaded[path]; !loaded && strings.HasSuffix(path, ".json") {
			entries, _, err := readFile[T](path)
			all, faults = append(all, entries...), append(faults, err)
		}
	}
	return all, errors.Join(faults...)
}

func (t *table[T]) flush() error {
	for path := range t.dirty {
		if err := writeFile(path, t.loaded[path]); err != nil {
			return err
		}
		delete(t.dirty, path)
	}
	return nil
}
