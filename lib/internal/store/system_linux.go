package store

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// holderOf describes the process that has the lock on a file.
func holderOf(path string) holder {
	var file syscall.Stat_t
	locks, err := os.ReadFile("/proc/locks")
	if err != nil || syscall.Stat(path, &file) != nil {
		return unknownHolder(path)
	}
	// A line is "1: FLOCK ADVISORY WRITE pid major:minor:inode 0 EOF". A waiter's has "->" first.
	const (
		kind  = 1
		pid   = 4
		place = 5
	)
	inode := ":" + strconv.FormatUint(file.Ino, 10)
	for line := range strings.Lines(string(locks)) {
		fields := strings.Fields(line)
		if len(fields) > place && fields[kind] == "FLOCK" && strings.HasSuffix(fields[place], inode) {
			return describeProcess(fields[pid])
		}
	}
	return unknownHolder(path)
}

func describeProcess(pid string) holder {
	// It begins "pid (name) state". Its arguments are left out, as they may hold a secret.
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	_, rest, _ := strings.Cut(string(stat), "(")
	name, state, found := strings.Cut(rest, ") ")
	switch {
	case !found:
		return holder{name: "process " + pid, mayBeAtWork: true}
	case strings.HasPrefix(state, "T"):
		return holder{name: fmt.Sprintf("process %s (%s, stopped)", pid, name)}
	}
	return holder{name: fmt.Sprintf("process %s (%s)", pid, name), mayBeAtWork: strings.HasPrefix(name, "judge-")}
}

// punchHole gives a stretch of a file back to the disk. It then reads as zeros.
func punchHole(file *os.File, offset, length int64) error {
	const keepSize, punch = 0x1, 0x2
	return syscall.Fallocate(int(file.Fd()), keepSize|punch, offset, length)
}
