// Package compact is the file that an installed model is kept in: named arrays that are
// used where they lie, in mapped memory.
//
// The arrays come first, in the machine's byte order. An index in JSON follows, then the
// index's length and the CRC-32 of everything before it, in four bytes each.
package compact

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"os"
	"runtime"
	"unsafe"

	"github.com/edsrzf/mmap-go"
)

const (
	alignment   = 64 // a cache line
	trailerSize = 8
	sumSize     = 4
)

// An Element is what an array can hold.
type Element interface {
	byte | int8 | int16 | int32 | uint32 | float32
}

type index struct {
	Content string           `json:"content"`
	Arrays  map[string]place `json:"arrays"`
}

// A place is in bytes.
type place struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// A Writer writes a file from start to end. Its first error waits for Finish.
type Writer struct {
	out     *bufio.Writer
	sum     hash.Hash32
	written int
	index   index
}

// NewWriter starts a file. content says what it holds, and Open must be told the same.
func NewWriter(out io.Writer, content string) *Writer {
	return &Writer{
		out:   bufio.NewWriterSize(out, 1<<20),
		sum:   crc32.NewIEEE(),
		index: index{Content: content, Arrays: map[string]place{}},
	}
}

func (w *Writer) write(data []byte) {
	_, _ = w.out.Write(data) // Flush returns the error again
	w.sum.Write(data)
	w.written += len(data)
}

// Append starts an array, or goes on with the one that it wrote last.
func Append[T Element](w *Writer, name string, values []T) {
	p, started := w.index.Arrays[name]
	if !started {
		w.write(make([]byte, -w.written&(alignment-1)))
		p.Start = w.written
	}
	w.write(bytesOf(values))
	p.End = w.written
	w.index.Arrays[name] = p
}

// Finish writes the end of the file.
func (w *Writer) Finish() error {
	index, err := json.Marshal(w.index)
	if err != nil {
		return err
	}
	w.write(binary.LittleEndian.AppendUint32(index, uint32(len(index))))
	w.write(binary.LittleEndian.AppendUint32(nil, w.sum.Sum32()))
	return w.out.Flush()
}

// A File is mapped until Close, or until it is unreachable: whoever uses its arrays
// must keep it alive.
type File struct {
	file    *os.File
	data    mmap.MMap
	index   index
	cleanup runtime.Cleanup
}

// ErrDamaged is the error for a file that is not as it was written.
var ErrDamaged = errors.New("it is cut short or damaged")

// Open checks a file and maps it.
func Open(path, content string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := verify(file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	data, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	f := &File{file: file, data: data}
	f.cleanup = runtime.AddCleanup(f, func(data mmap.MMap) { _ = data.Unmap() }, data) // nobody is left to tell

	end := len(data) - trailerSize
	start := end - int(binary.LittleEndian.Uint32(data[end:]))
	if start < 0 || json.Unmarshal(data[start:end], &f.index) != nil {
		return nil, errors.Join(ErrDamaged, f.Close())
	}
	if f.index.Content != content {
		return nil, errors.Join(fmt.Errorf("it holds %s, not %s", f.index.Content, content), f.Close())
	}
	return f, nil
}

// verify reads the file instead of looking at its mapping, which would make all of it
// resident in this process.
func verify(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Size() < trailerSize {
		return ErrDamaged
	}
	sum := crc32.NewIEEE()
	buffer := make([]byte, 128<<10)
	if _, err := io.CopyBuffer(sum, io.LimitReader(file, info.Size()-sumSize), buffer); err != nil {
		return err
	}
	if _, err := io.ReadFull(file, buffer[:sumSize]); err != nil {
		return err
	}
	if binary.LittleEndian.Uint32(buffer) != sum.Sum32() {
		return ErrDamaged
	}
	return nil
}

// Close unmaps the file, after which its arrays must not be used.
func (f *File) Close() error {
	f.cleanup.Stop()
	return errors.Join(f.data.Unmap(), f.file.Close())
}

// Array returns an array, or nil if there is none of that name. It is read-only.
func Array[T Element](f *File, name string) []T {
	p := f.index.Arrays[name]
	if p.Start == p.End {
		return nil
	}
	data := f.data[p.Start:p.End]
	return unsafe.Slice((*T)(unsafe.Pointer(&data[0])), len(data)/int(unsafe.Sizeof(T(0))))
}

// Read copies an array's elements, from the one numbered first. It is for a large array of
// which little is needed: the system maps far more than the page that is touched.
func Read[T Element](f *File, name string, first int, values []T) error {
	start := f.index.Arrays[name].Start + first*int(unsafe.Sizeof(T(0)))
	_, err := f.file.ReadAt(bytesOf(values), int64(start))
	return err
}

func bytesOf[T Element](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(T(0))))
}
