//go:build !windows

package clientkit

import "os"

func rename(from, to string) error { return os.Rename(from, to) }
