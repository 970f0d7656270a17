package disk

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/judge/judge/lib/internal/intake/format"
)

const dateLen = len("-20270114")

// hasCounter reports whether name is the log's with a number or a date after it, as
// logrotate gives: chat.log.1 or chat.log-20270114.
func hasCounter(log, name string) bool {
	suffix, found := strings.CutPrefix(name, log)
	return found && isCounter(suffix)
}

func isCounter(s string) bool {
	return len(s) >= len(".1") && strings.ContainsAny(s[:1], ".-_") && strings.Trim(s, "0123456789.-_:TZ") == ""
}

// isRotationOf reports whether name is one that only rotation gives to a file of
// the log: chat.log.1, chat.1.log or chat-2027-01-14.log, with or without ".gz". A
// name such as chat-2.log may be another live log.
func isRotationOf(log, name string) bool {
	name = strings.TrimSuffix(name, ".gz")
	extension := filepath.Ext(log)
	counter, found := strings.CutPrefix(name, log)
	if !found {
		counter, found = strings.CutPrefix(name, strings.TrimSuffix(log, extension))
		found = found && strings.HasSuffix(counter, extension)
		counter = strings.TrimSuffix(counter, extension)
	}
	return found && isCounter(counter) && (counter[0] == '.' || len(counter) >= dateLen)
}

// mayBeLive reports whether name is a rotation's that another live log may have too:
// worker.2.log, beside worker.log.
func mayBeLive(log, name string) bool {
	counter := strings.TrimSuffix(strings.TrimPrefix(name, strings.TrimSuffix(log, filepath.Ext(log))), filepath.Ext(log))
	return isRotationOf(log, name) && !strings.HasPrefix(name, log) && isCounter(counter) && len(counter) < dateLen
}

// isPackedRotationOf is isRotationOf for a file in a compression that is not read.
func isPackedRotationOf(log, name string) bool {
	extension := filepath.Ext(name)
	isPacked := slices.Contains([]string{".xz", ".zst", ".bz2", ".lz4", ".lzma", ".zip", ".Z"}, extension)
	return isPacked && isRotationOf(log, strings.TrimSuffix(name, extension))
}

// Owns reports whether the file at path is an earlier file of the log at another
// absolute path, which may be missing. That log's Disk then reads it, and it must
// have none of its own.
func Owns(log, path string, opts format.Options) bool {
	if filepath.Dir(log) != filepath.Dir(path) {
		return false
	}
	if isPackedRotationOf(filepath.Base(log), filepath.Base(path)) {
		return true
	}
	return isRotationOf(filepath.Base(log), filepath.Base(path)) && mayBeLog(log, opts) && mayBeLog(path, opts)
}

func mayBeLog(path string, opts format.Options) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return os.IsNotExist(err)
	}
	f, err := openRotated(path)
	if err != nil {
		return false
	}
	defer f.Close()
	return opts.Resumable(path, f.head)
}
