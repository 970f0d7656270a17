package disk

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"

	"github.com/judge/judge/lib/internal/intake/format"
)

// stamp changes whenever a file does.
func stamp(info fs.FileInfo) string {
	return fmt.Sprintf("%d.%d.%d", inode(info), info.Size(), info.ModTime().UnixNano())
}

// A file is an open file as it was at one moment.
type file struct {
	*os.File
	info fs.FileInfo
	head []byte // its first bytes
}

var errDirectory = errors.New("it is a directory")

func openFile(path string) (*file, error) {
	if isDir(path) {
		return nil, errDirectory
	}
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &file{File: opened}
	if err := f.refresh(); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// refresh moves f on to the present moment.
func (f *file) refresh() error {
	info, err := f.Stat()
	if err != nil {
		return err
	}
	f.info = info
	f.head, err = io.ReadAll(io.NewSectionReader(f, 0, min(f.size(), format.HeadLen)))
	return err
}

func (f *file) size() int64 { return f.info.Size() }

// now returns the same open file at this moment, or as empty if it cannot be read.
func (f *file) now() *file {
	now := &file{File: f.File}
	if now.refresh() != nil {
		now.info = f.info
		now.head = nil
	}
	return now
}

// isStale reports whether the file has lost something since it was opened or refreshed.
func (f *file) isStale() bool {
	now := f.now()
	return now.size() < f.size() || !bytes.HasPrefix(now.head, f.head)
}

// endsLine reports whether the file is empty or ends with a newline.
func (f *file) endsLine() bool {
	last := []byte{'\n'}
	_, _ = f.ReadAt(last, f.size()-1) // an empty file leaves it as it is
	return last[0] == '\n'
}

// sumBefore is the checksum of up to n bytes that end at offset, and false if
// they are not all there.
func (f *file) sumBefore(offset, n int64) (uint32, bool) {
	data := make([]byte, max(min(n, offset), 0))
	_, err := f.ReadAt(data, offset-int64(len(data)))
	return crc32.ChecksumIEEE(data), err == nil
}
