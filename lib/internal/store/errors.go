package store

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"strings"
	"syscall"

	berrors "go.etcd.io/bbolt/errors"
)

var (
	errState   = errors.New("state file")
	errBusy    = errors.New("gave up waiting")
	errDamaged = errors.New("it is damaged")
	errForeign = errors.New("it is not a judge state file")
	// errUnrecognised is for a file whose start is not that of any bbolt file.
	errUnrecognised = errors.New("it is not a judge state file, or is damaged")
	errEmptied      = errors.New("it held data and is now empty")
	errRemoved      = errors.New("it was removed while this program ran")
)

// IsFault reports whether err is about the state file.
func IsFault(err error) bool { return errors.Is(err, errState) }

// IsDamage reports whether err says that the state file is damaged, or may be.
func IsDamage(err error) bool { return errors.Is(err, errDamaged) || errors.Is(err, errUnrecognised) }

// IsReadOnly reports whether err says that this user cannot write there.
func IsReadOnly(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

// IsFullDisk reports whether err says that the disk is full.
func IsFullDisk(err error) bool {
	// bbolt does not wrap every cause.
	mentions := func(cause error) bool { return err != nil && strings.Contains(err.Error(), cause.Error()) }
	return mentions(syscall.ENOSPC) || mentions(syscall.EDQUOT) || mentions(syscall.EFBIG)
}

// damaged returns errDamaged with a word on where.
func damaged(format string, args ...any) error {
	return fmt.Errorf("%w (%s)", errDamaged, fmt.Sprintf(format, args...))
}

// The ways out of a lost or damaged file.
const (
	bySalvage = "keep what can be read with judge-route salvage NEW and then judge-route restore NEW"
	byRestore = "put a backup back with judge-route restore FILE"
	markSeen  = "run once with judge-route --mark-seen, or old messages are notified again"
)

// explain adds the file's name and a remedy to an error of bbolt or the disk.
func (s *Store) explain(err error) error {
	if err == nil || IsFault(err) {
		return err
	}
	var remedy string
	switch {
	case errors.Is(err, errBusy), errors.Is(err, berrors.ErrTimeout):
		remedy = "; if that process is stopped or hangs, continue it or end it"
	case errors.Is(err, errDamaged):
		remedy = "; " + bySalvage + ", or " + byRestore + ", or move it away to start afresh and " + markSeen
	case errors.Is(err, errUnrecognised):
		remedy = ", and was left untouched; pass another --db, or " + byRestore + ", or " + bySalvage
	case errors.Is(err, errForeign):
		remedy = ", and was left untouched; pass another --db"
	case errors.Is(err, errEmptied):
		remedy = "; " + byRestore + ", or remove it to start afresh, with no contact ledger, and " + markSeen
	case errors.Is(err, errRemoved):
		remedy = "; " + byRestore + ", or to start afresh " + markSeen
	case IsFullDisk(err):
		remedy = "; the disk is full: free some space and run again, nothing that was stored is lost"
	case IsReadOnly(err):
		remedy = "; make it and its directory writable, or pass another --db"
	}
	return fmt.Errorf("%w %s: %w%s", errState, s.path, err, remedy)
}

// isMemoryFault reports whether a panic is a read outside mapped memory, which
// only bytes from a damaged file can cause. A nil dereference has no address.
func isMemoryFault(cause any) bool {
	_, hasAddress := cause.(interface{ Addr() uintptr })
	return hasAddress
}

// panicBeganInBolt reports whether bbolt raised the panic that the calling
// deferred function is handling. The frames of the panic are still on the stack,
// and the innermost one that is not the standard library's is to blame.
func panicBeganInBolt() bool {
	var callers [64]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers[:])])
	inPanic := false
	for {
		frame, more := frames.Next()
		if inPanic && !isStandardLibrary(frame.Function) {
			return strings.HasPrefix(frame.Function, "go.etcd.io/bbolt")
		}
		if frame.Function == "runtime.gopanic" {
			inPanic = true
		}
		if !more {
			return false
		}
	}
}

// isStandardLibrary goes by the rule that any other import path starts with a host name.
func isStandardLibrary(function string) bool {
	host, _, hasPath := strings.Cut(function, "/")
	if !hasPath {
		return !strings.HasPrefix(function, "main.")
	}
	return !strings.Contains(host, ".")
}
