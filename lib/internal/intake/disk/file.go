package disk

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/judge/judge/lib/internal/intake/format"
)

// stamp changes whenever a file does.
func stamp(info fs.FileInfo) string {
	return fmt.Sprintf("%d.%d.%d", inode(info), info.Size(), info.ModTime().UnixNano())
}

// stampOf is the stamp of what is at a path, or empty.
func stampOf(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return stamp(info)
}

// A file is an open file as it was at one moment.
type file struct {
	*os.File
	info fs.FileInfo
	head []byte // its first bytes
	// content, if set, is what it holds compressed. Its head, size and ReadAt are then those of that.
	content *gunzip
	window  []byte // space for sumBefore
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

// openRotated is openFile for a file that may be compressed. That goes by content,
// since logrotate can be told to leave off ".gz".
func openRotated(path string) (*file, error) {
	f, err := openFile(path)
	if err != nil || !bytes.HasPrefix(f.head, []byte(gzipMagic)) {
		return f, err
	}
	f.content = &gunzip{compressed: f.File}
	f.head, _ = io.ReadAll(io.NewSectionReader(f, 0, format.HeadLen)) // a gunzip only ever ends
	return f, nil
}

func (f *file) isCompressed() bool { return f.content != nil }

// ReadAt implements io.ReaderAt.
func (f *file) ReadAt(p []byte, offset int64) (int, error) {
	if f.isCompressed() {
		return f.content.ReadAt(p, offset)
	}
	return f.File.ReadAt(p, offset)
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

func (f *file) size() int64 {
	if f.isCompressed() {
		return f.content.size()
	}
	return f.info.Size()
}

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

// isBlankFrom reports whether at most a little white space follows an offset.
func (f *file) isBlankFrom(offset int64) bool {
	rest := make([]byte, logWindow)
	n, err := f.ReadAt(rest, offset)
	return errors.Is(err, io.EOF) && len(bytes.TrimSpace(rest[:n])) == 0
}

// sumBefore is the checksum of up to n bytes that end at offset, and false if
// they are not all there.
func (f *file) sumBefore(offset, n int64) (uint32, bool) {
	size := int(max(min(n, offset), 0))
	f.window = slices.Grow(f.window[:0], size)
	data := f.window[:size]
	_, err := f.ReadAt(data, offset-int64(len(data)))
	return crc32.ChecksumIEEE(data), err == nil
}
