// Package pages reads a bbolt file without trusting it.
//
// bbolt follows whatever a page says, so damage makes it panic, loop or skip
// entries in silence. This reader checks each page against all that bbolt's layout
// implies, goes on past a bad one, and finds the leaves that a bad one has cut off.
package pages

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"iter"
)

// A page starts with its own number (8 bytes), its kind (2), a count of elements (2),
// and how many more pages it runs on for (4). All numbers are in the machine's order.
const (
	headerSize = 16

	branchKind   = 0x01
	leafKind     = 0x02
	freelistKind = 0x10
)

func uint16At(data []byte, at int) int   { return int(binary.NativeEndian.Uint16(data[at:])) }
func uint32At(data []byte, at int) int64 { return int64(binary.NativeEndian.Uint32(data[at:])) }
func numberAt(data []byte, at int) uint64 {
	return binary.NativeEndian.Uint64(data[at:])
}

func kindOf(page []byte) int       { return uint16At(page, 8) }
func countOf(page []byte) int      { return uint16At(page, 10) }
func overflowOf(page []byte) int64 { return uint32At(page, 12) }

// The first two pages are meta pages. Commits write them in turn, so each describes
// the file as one of the last two commits left it.
const metaPages = 2

type meta struct {
	pageSize int64
	root     uint64
	freelist uint64
	pages    uint64 // how many are in use; the file may be longer
	commit   uint64
}

// bbolt takes its page size from the system that made the file.
const (
	usualPageSize   = 4 << 10
	largestPageSize = 64 << 10
)

// A File is a bbolt file, and what has been found out about it so far.
type File struct {
	r    io.ReaderAt
	size int64
	meta meta // with no root if neither meta page can be read

	// free has the pages that the freelist names. It is nil if that cannot be read.
	free    pageSet
	reached pageSet
	spoiled [][]byte // the inline leaves that a walk refused
	faults  []error
}

// ErrNoMeta is the fault of a file that is no bbolt file, or has lost its start.
var ErrNoMeta = errors.New("its first two pages cannot be read")

// ErrOneMeta is the fault of a file that may be read as it was before its last commit.
var ErrOneMeta = errors.New("one of its first two pages cannot be read")

// Open reads the meta pages and the freelist.
func Open(r io.ReaderAt, size int64) *File {
	f := &File{r: r, size: size}
	f.readMetas()
	f.reached = newPageSet(f.pageCount())
	if f.meta.root == 0 {
		return f
	}
	if f.size < f.Used() {
		f.faultf("it is cut short, to %d of %d bytes", f.size, f.Used())
	}
	if err := f.readFreelist(); err != nil {
		f.faultf("page %d, the list of free pages, %w", f.meta.freelist, err)
	}
	return f
}

// Faults lists what has been found wrong.
func (f *File) Faults() []error { return f.faults }

// Used is how many bytes a copy of the file needs.
func (f *File) Used() int64 { return int64(f.meta.pages) * f.meta.pageSize }

func (f *File) faultf(format string, args ...any) {
	f.faults = append(f.faults, fmt.Errorf(format, args...))
}

func (f *File) pageCount() uint64 { return uint64(f.size / f.meta.pageSize) }

func (f *File) readMetas() {
	first, hasFirst := f.metaAt(0)
	var second meta
	hasSecond := false
	for size := int64(usualPageSize); size <= largestPageSize && !hasSecond; size *= 2 {
		second, hasSecond = f.metaAt(size)
	}
	f.meta = first
	if second.commit >= first.commit && hasSecond {
		f.meta = second
	}
	switch {
	case !hasFirst && !hasSecond:
		f.meta.pageSize = usualPageSize
		f.faults = append(f.faults, ErrNoMeta)
	case !hasFirst || !hasSecond:
		// bbolt would use the other without a word.
		f.faults = append(f.faults, ErrOneMeta)
	}
}

func (f *File) metaAt(offset int64) (meta, bool) {
	const (
		magic      = 0xED0CDAED
		checksumAt = 56
	)
	data, err := f.read(offset+headerSize, checksumAt+8)
	if err != nil {
		return meta{}, false
	}
	sum := fnv.New64a()
	sum.Write(data[:checksumAt])
	if uint32At(data, 0) != magic || numberAt(data, checksumAt) != sum.Sum64() || uint32At(data, 8) < usualPageSize {
		return meta{}, false
	}
	return meta{
		pageSize: uint32At(data, 8),
		root:     numberAt(data, 16),
		freelist: numberAt(data, 32),
		pages:    numberAt(data, 40),
		commit:   numberAt(data, 48),
	}, true
}

var (
	errPastEnd   = errors.New("lies past the end of the file")
	errMalformed = errors.New("is malformed")
)

func (f *File) read(offset, length int64) ([]byte, error) {
	if offset+length > f.size {
		return nil, errPastEnd
	}
	data := make([]byte, length)
	if _, err := f.r.ReadAt(data, offset); err != nil {
		return nil, fmt.Errorf("cannot be read: %w", err)
	}
	return data, nil
}

// page reads a page, with those that it runs on into.
func (f *File) page(id uint64) ([]byte, error) {
	if id >= f.pageCount() {
		return nil, errPastEnd
	}
	size := f.meta.pageSize
	page, err := f.read(int64(id)*size, size)
	if err != nil {
		return nil, err
	}
	if numberAt(page, 0) != id || id+uint64(overflowOf(page)) >= f.meta.pages {
		return nil, errMalformed
	}
	if overflowOf(page) == 0 {
		return page, nil
	}
	return f.read(int64(id)*size, (1+overflowOf(page))*size)
}

// reach notes that a page is in use, with those that it runs on into.
func (f *File) reach(id uint64, page []byte) {
	for i := range uint64(len(page)) / uint64(f.meta.pageSize) {
		f.reached.add(id + i)
	}
}

func (f *File) readFreelist() error {
	const (
		none      = 1<<64 - 1 // of a program that has bbolt keep no list
		longCount = 0xFFFF    // the real count is then the first number
		idSize    = 8
	)
	if f.meta.freelist == none {
		return nil
	}
	page, err := f.page(f.meta.freelist)
	if err != nil {
		return err
	}
	ids := page[headerSize:]
	count := uint64(countOf(page))
	if count == longCount {
		count = numberAt(ids, 0)
		ids = ids[idSize:]
	}
	if kindOf(page) != freelistKind || count > uint64(len(ids)/idSize) {
		return errMalformed
	}
	free := newPageSet(f.pageCount())
	previous := uint64(metaPages - 1)
	for i := range int(count) {
		id := numberAt(ids, i*idSize)
		if id <= previous || id >= f.meta.pages {
			return errMalformed
		}
		free.add(id)
		previous = id
	}
	f.free = free
	f.reach(f.meta.freelist, page)
	return nil
}

// CheckAccounts follows a walk of every bucket. Each page must then have turned out
// to be either in use or free.
func (f *File) CheckAccounts() {
	if len(f.faults) > 0 || f.free == nil {
		return
	}
	for id := uint64(metaPages); id < f.meta.pages; id++ {
		if f.reached.has(id) == f.free.has(id) {
			f.faultf("page %d does not agree with the list of free pages", id)
			return
		}
	}
}

// Free yields the offset and the length of each stretch of free pages.
func (f *File) Free() iter.Seq2[int64, int64] {
	return func(yield func(offset, length int64) bool) {
		for id := uint64(metaPages); id < f.meta.pages; id++ {
			first := id
			for f.free.has(id) {
				id++
			}
			if id > first && !yield(int64(first)*f.meta.pageSize, int64(id-first)*f.meta.pageSize) {
				return
			}
		}
	}
}

// A pageSet has a bit for each page of the file. It holds no page past the end.
type pageSet []byte

func newPageSet(pages uint64) pageSet { return make(pageSet, pages/8+1) }

func (s pageSet) has(id uint64) bool { return id/8 < uint64(len(s)) && s[id/8]&(1<<(id%8)) != 0 }

func (s pageSet) add(id uint64) {
	if id/8 < uint64(len(s)) {
		s[id/8] |= 1 << (id % 8)
	}
}
