//go:build unix

package doctor

import "golang.org/x/sys/unix"

// writable asks the system, since a trial write would not be read-only.
func writable(dir string) error {
	if err := unix.Access(dir, unix.W_OK|unix.X_OK); err != nil {
		return err
	}
	var disk unix.Statfs_t
	if unix.Statfs(dir, &disk) == nil && disk.Blocks > 0 && disk.Bavail == 0 {
		return unix.ENOSPC
	}
	return nil
}
