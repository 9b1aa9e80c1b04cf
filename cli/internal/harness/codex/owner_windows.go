package codex

import "io/fs"

// Windows has access lists in place of one owner.
func ownedByUser(fs.FileInfo) bool { return true }
