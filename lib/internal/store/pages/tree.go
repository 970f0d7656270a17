package pages

import (
	"bytes"
	"errors"
	"slices"
)

// After its header, a page of a tree has an element for each key, and then the keys
// and values, in order and with nothing between them. A leaf's element is its flags,
// the distance to its key, and the lengths of key and value (4 bytes each). A branch's
// is the distance, the length of the key, and the child's page (8 bytes).
const elementSize = 16

// bucketFlag marks an entry whose value is a bucket: its root page and its sequence
// (8 bytes each). A small bucket has no root page, and its one leaf follows inline.
const (
	bucketFlag = 1
	bucketSize = 16
)

// An Entry is a key and its value. They stay valid.
type Entry struct {
	Key, Value []byte

	flags int64
	child uint64 // in a branch
}

// A Bucket is one of the file's own. Buckets within buckets are not read.
type Bucket struct {
	Name     string
	Sequence uint64

	root   uint64
	inline []byte
}

// A Visitor takes a bucket's leaves in order.
type Visitor struct {
	// Sound reports whether an entry is as it was written. If not, its leaf is a gap.
	Sound func(Entry) bool
	Leaf  func([]Entry)
	// Gap, if set, is called in the place of the leaves under a bad page.
	Gap func()
	// Near, if set, limits the walk to the pages that a change of these keys may rewrite:
	// those that hold them, and their siblings. The keys are in order.
	Near [][]byte
}

var (
	errOutOfPlace = errors.New("is out of its place")
	errUnsound    = errors.New("fails its checksum")
)

// Buckets lists those that can be found.
func (f *File) Buckets() (buckets []Bucket, complete bool) {
	if f.meta.root == 0 {
		return nil, false
	}
	complete = true
	f.Walk(Bucket{Name: "the list of buckets", root: f.meta.root}, Visitor{
		Sound: func(e Entry) bool {
			_, ok := e.bucket()
			return ok
		},
		Leaf: func(entries []Entry) {
			for _, e := range entries {
				b, _ := e.bucket()
				buckets = append(buckets, b)
			}
		},
		Gap: func() { complete = false },
	})
	return buckets, complete
}

// Refuse notes that a bucket is not as it was written. It is then not to be walked.
func (f *File) Refuse(b Bucket) {
	f.faultf("the name of the bucket %q %w", b.Name, errUnsound)
	f.spoiled = append(f.spoiled, b.inline)
}

func (e Entry) bucket() (Bucket, bool) {
	if e.flags != bucketFlag || len(e.Value) < bucketSize {
		return Bucket{}, false
	}
	b := Bucket{Name: string(e.Key), root: numberAt(e.Value, 0), Sequence: numberAt(e.Value, 8)}
	b.inline = e.Value[bucketSize:]
	return b, (b.root == 0) == (len(b.inline) >= headerSize)
}

// Walk visits a bucket. It may be called only once for each.
func (f *File) Walk(b Bucket, v Visitor) {
	w := walk{file: f, bucket: b, Visitor: v}
	if b.root != 0 {
		w.descend(b.root, nil, nil, v.Near)
		return
	}
	entries, length, err := parse(b.inline)
	if err == nil && (kindOf(b.inline) != leafKind || length != int64(len(b.inline))) {
		err = errMalformed
	}
	if err == nil {
		err = w.visit(entries)
	}
	if err != nil {
		f.faultf("the page of %s %w", b.Name, err)
		f.spoiled = append(f.spoiled, b.inline)
		w.gap()
	}
}

type walk struct {
	Visitor
	file   *File
	bucket Bucket
}

func (w *walk) gap() {
	if w.Gap != nil {
		w.Gap()
	}
}

// descend visits the tree under a page, whose keys start with first and stay below
// limit. Either is nil if there is no such bound. near is the part of Near that leads there.
func (w *walk) descend(id uint64, first, limit []byte, near [][]byte) {
	children, err := w.enter(id, first, limit)
	if err != nil {
		w.file.faultf("page %d, of %s, %w", id, w.bucket.Name, err)
		w.gap()
	}
	// nearBefore counts the keys that lead to the children before this one.
	nearBefore := func(i int) int {
		switch {
		case i <= 0:
			return 0
		case i >= len(children):
			return len(near)
		}
		n, _ := slices.BinarySearchFunc(near, children[i].Key, bytes.Compare)
		return n
	}
	for i, e := range children {
		isOrHasSiblingNear := nearBefore(i+2) > nearBefore(i-1)
		if w.Near != nil && !isOrHasSiblingNear {
			continue
		}
		next := limit
		if i+1 < len(children) {
			next = children[i+1].Key
		}
		w.descend(e.child, e.Key, next, near[nearBefore(i):nearBefore(i+1)])
	}
}

// enter visits a leaf, or returns the children of a branch.
func (w *walk) enter(id uint64, first, limit []byte) (children []Entry, err error) {
	f := w.file
	if f.reached.has(id) {
		return nil, errOutOfPlace
	}
	page, err := f.page(id)
	if err != nil {
		return nil, err
	}
	entries, length, err := parse(page)
	if err != nil {
		return nil, err
	}
	isEmptyRoot := len(entries) == 0 && first == nil && kindOf(page) == leafKind
	fillsItsPages := int64(len(page))-length < f.meta.pageSize
	if !fillsItsPages || (len(entries) == 0 && !isEmptyRoot) {
		return nil, errMalformed
	}
	if first != nil && !bytes.Equal(entries[0].Key, first) {
		return nil, errOutOfPlace
	}
	if limit != nil && bytes.Compare(entries[len(entries)-1].Key, limit) >= 0 {
		return nil, errOutOfPlace
	}
	if kindOf(page) == branchKind {
		children = entries
	} else if err := w.visit(entries); err != nil {
		return nil, err
	}
	f.reach(id, page)
	return children, nil
}

func (w *walk) visit(entries []Entry) error {
	if slices.ContainsFunc(entries, func(e Entry) bool { return !w.Sound(e) }) {
		return errUnsound
	}
	w.Leaf(entries)
	return nil
}

// IsPlain reports whether the entry holds a value, and not a bucket.
func (e Entry) IsPlain() bool { return e.flags == 0 }

// An element says where in its page an entry lies.
type element struct {
	key, value, end int64
	flags           int64
	child           uint64
}

func elementOf(page []byte, i, kind int) element {
	at := headerSize + i*elementSize
	var e element
	if kind == branchKind {
		e.key = int64(at) + uint32At(page, at)
		e.value = e.key + uint32At(page, at+4)
		e.end = e.value
		e.child = numberAt(page, at+8)
		return e
	}
	e.flags = uint32At(page, at)
	e.key = int64(at) + uint32At(page, at+4)
	e.value = e.key + uint32At(page, at+8)
	e.end = e.value + uint32At(page, at+12)
	return e
}

// parse returns the entries of a leaf or a branch, and how many bytes it takes up.
// Since nothing lies between its parts, a wrong count or length shows.
func parse(page []byte) (entries []Entry, length int64, err error) {
	kind := kindOf(page)
	length = int64(headerSize + countOf(page)*elementSize)
	if (kind != leafKind && kind != branchKind) || length > int64(len(page)) {
		return nil, 0, errMalformed
	}
	entries = make([]Entry, countOf(page))
	var previous []byte
	for i := range entries {
		e := elementOf(page, i, kind)
		if e.key != length || e.end > int64(len(page)) {
			return nil, 0, errMalformed
		}
		key := page[e.key:e.value]
		if bytes.Compare(previous, key) >= 0 {
			return nil, 0, errMalformed
		}
		entries[i] = Entry{Key: key, Value: page[e.value:e.end], flags: e.flags, child: e.child}
		previous = key
		length = e.end
	}
	return entries, length, nil
}
