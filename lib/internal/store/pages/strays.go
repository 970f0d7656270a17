package pages

import "iter"

// A Standing is what is known of a page that no walk has reached.
type Standing int

// The standings, from the least to be trusted.
const (
	// Freed is that of a page which a later commit has replaced.
	Freed Standing = iota
	// Unknown is that of every such page, once the list of free pages is lost.
	Unknown
	// Live is that of a page which is in use, and which damage has spoiled or cut off.
	Live
)

// A Stray is what looks like an entry, on a page that no walk has reached. Only a
// checksum can tell whether it is one.
type Stray struct {
	Entry
	Standing Standing
	// Intact says that its page is a well-formed leaf.
	Intact bool
}

// Strays follows a walk of every bucket. It yields the entries of inline buckets too.
func (f *File) Strays() iter.Seq[Stray] {
	return func(yield func(Stray) bool) {
		for _, leaf := range f.spoiled {
			if !yieldAll(guessEntries(leaf), Stray{Standing: Live}, yield) {
				return
			}
		}
		for id := uint64(metaPages); id < f.pageCount(); id++ {
			if f.reached.has(id) {
				continue
			}
			page := f.guessPage(id)
			if page == nil {
				continue
			}
			_, _, err := parse(page)
			isIntact := err == nil && kindOf(page) == leafKind && numberAt(page, 0) == id
			entries := guessEntries(page)
			if isIntact {
				entries = entries[:min(len(entries), countOf(page))]
			}
			if !yieldAll(entries, Stray{Standing: f.standing(id), Intact: isIntact}, yield) {
				return
			}
		}
	}
}

func yieldAll(entries []Entry, like Stray, yield func(Stray) bool) bool {
	for _, e := range entries {
		if b, ok := e.bucket(); ok && b.root == 0 {
			if !yieldAll(guessEntries(b.inline), Stray{Standing: like.Standing}, yield) {
				return false
			}
			continue
		}
		like.Entry = e
		if !yield(like) {
			return false
		}
	}
	return true
}

func (f *File) standing(id uint64) Standing {
	switch {
	case f.free == nil || id >= f.meta.pages:
		return Unknown
	case f.free.has(id):
		return Freed
	}
	return Live
}

// guessPage reads a page as far as its elements reach, whatever its header says. It
// returns nil if the disk cannot give it.
func (f *File) guessPage(id uint64) []byte {
	offset := int64(id) * f.meta.pageSize
	page, err := f.read(offset, f.meta.pageSize)
	if err != nil {
		return nil
	}
	length := f.meta.pageSize
	for e := range guessElements(page, f.size-offset) {
		length = max(length, e.end)
	}
	if length == f.meta.pageSize {
		return page
	}
	whole, err := f.read(offset, length)
	if err != nil {
		return page
	}
	return whole
}

func guessEntries(leaf []byte) (entries []Entry) {
	for e := range guessElements(leaf, int64(len(leaf))) {
		entries = append(entries, Entry{Key: leaf[e.key:e.value], Value: leaf[e.value:e.end], flags: e.flags})
	}
	return entries
}

// guessElements yields what could be the elements of a leaf that is no longer than
// room. Its count is not asked, since that may be what is wrong.
func guessElements(leaf []byte, room int64) iter.Seq[element] {
	const (
		longestKey = 32 << 10 // that bbolt takes
		// mostMisses is how many places in a row may hold no element before the list is taken to be over.
		mostMisses = 8
	)
	return func(yield func(element) bool) {
		misses := 0
		for i := 0; headerSize+(i+1)*elementSize <= len(leaf) && misses < mostMisses; i++ {
			e := elementOf(leaf, i, leafKind)
			keySize := e.value - e.key
			if e.flags > bucketFlag || keySize == 0 || keySize > longestKey || e.end > room {
				misses++
				continue
			}
			misses = 0
			if !yield(e) {
				return
			}
		}
	}
}
