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
	errBusy    = errors.New("gave up waiting for it")
	errDamaged = errors.New("it is damaged")
	errForeign = errors.New("it is not a judge state file")
)

// IsFault reports whether err is about the state file.
func IsFault(err error) bool { return errors.Is(err, errState) }

// damaged returns errDamaged with a word on where.
func damaged(format string, args ...any) error {
	return fmt.Errorf("%w (%s)", errDamaged, fmt.Sprintf(format, args...))
}

// explain adds the file's name and a remedy to an error of bbolt or the disk.
func (s *Store) explain(err error) error {
	if err == nil {
		return nil
	}
	var remedy string
	switch {
	case errors.Is(err, errBusy), errors.Is(err, berrors.ErrTimeout):
		remedy = "; stop the process that holds it, or pass another --db"
	case errors.Is(err, errDamaged), errors.Is(err, berrors.ErrChecksum):
		remedy = "; restore a backup, or move it away to start afresh"
	case errors.Is(err, errForeign):
		remedy = ", and was left untouched; pass another --db"
	case isNoDatabase(err):
		err = errForeign
		remedy = ", or is damaged, and was left untouched; pass another --db, or restore a backup"
	case isFullDisk(err):
		remedy = "; the disk is full: free some space and run again, nothing that was stored is lost"
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		remedy = "; make it and its directory writable, or pass another --db"
	}
	return fmt.Errorf("%w %s: %w%s", errState, s.path, err, remedy)
}

func isNoDatabase(err error) bool {
	return errors.Is(err, berrors.ErrInvalid) ||
		errors.Is(err, berrors.ErrVersionMismatch) ||
		mentions(err, "file size too small")
}

func isFullDisk(err error) bool {
	return mentions(err, syscall.ENOSPC.Error()) ||
		mentions(err, syscall.EDQUOT.Error()) ||
		mentions(err, syscall.EFBIG.Error())
}

// mentions looks at an error's text, because bbolt does not wrap every cause.
func mentions(err error, text string) bool { return strings.Contains(err.Error(), text) }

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
