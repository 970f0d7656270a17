//go:build unix

package store

import (
	"os"
	"syscall"
)

const noFollow = syscall.O_NOFOLLOW

// leastMapped is the bytes of address space that a file gets however small it is. Each
// time that a commit outgrows its map, bbolt doubles that and copies all that is unwritten.
const leastMapped = 32 << 20

// ownLike gives files the owner and group of model, so that a command run by root takes
// nothing from the user whose state it is. It does what this user is allowed to.
func ownLike(model string, paths ...string) {
	info, err := os.Stat(model)
	if err != nil {
		return
	}
	owner, ok := info.Sys().(*syscall.Stat_t)
	isOwn := ok && int(owner.Uid) == os.Geteuid() && int(owner.Gid) == os.Getegid()
	if !ok || isOwn {
		return
	}
	for _, path := range paths {
		if os.Lchown(path, int(owner.Uid), int(owner.Gid)) != nil {
			_ = os.Lchown(path, -1, int(owner.Gid)) // a member of the group may still give it that
		}
	}
}

// dropLock frees bbolt's lock on a file. Closing is not enough while the file is mapped.
func dropLock(file *os.File) { _ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN) }
