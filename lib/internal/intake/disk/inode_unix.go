//go:build unix

package disk

import (
	"io/fs"
	"syscall"
)

// canHold says that a file may be renamed or removed while it is open.
const canHold = true

func inode(info fs.FileInfo) uint64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ino
	}
	return 0
}
