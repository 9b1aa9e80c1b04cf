package store

import (
	"context"
	"errors"
	"slices"
)

var errCrash = errors.New("crashed")

// A memory is a disk that can crash. Its contents are strings, so that copying
// the map is a snapshot of every byte.
type memory struct {
	files map[string]string
	// crashAt is the number of the write, from 1, that the process dies in, after
	// tornPct percent of its bytes. No later write happens.
	crashAt, tornPct, writes int
}

func (m *memory) lock(context.Context, string) (func(), error) { return func() {}, nil }

func (m *memory) exists(name string) bool {
	_, ok := m.files[name]
	return ok
}

func (m *memory) read(name string, offset int64) ([]byte, error) {
	if int64(len(m.files[name])) < offset {
		return nil, errShort
	}
	return []byte(m.files[name][offset:]), nil
}

// survives returns the part of a write that reaches the disk.
func (m *memory) survives(data []byte) ([]byte, error) {
	m.writes++
	switch {
	case m.crashAt == 0 || m.writes < m.crashAt:
		return data, nil
	case m.writes == m.crashAt:
		return slices.Clip(data[:len(data)*m.tornPct/100]), errCrash
	}
	return nil, errCrash
}

func (m *memory) writeAt(name string, offset int64, data []byte, _ bool) error {
	kept, err := m.survives(data)
	if kept != nil {
		m.files[name] = m.files[name][:offset] + string(kept)
	}
	return err
}

func (m *memory) replace(name string, data []byte) error {
	kept, err := m.survives(data)
	if len(kept) == len(data) {
		m.files[name] = string(data)
	}
	return err
}

func (m *memory) adopt(from, name string) error {
	if file := name + "/evidence/" + from; !m.exists(file) {
		return m.replace(file, []byte(from))
	}
	return nil
}
