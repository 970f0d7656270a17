package store

import (
	"bytes"
	"encoding/json"
	"iter"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// A bucket reads as empty until the first put makes it. It seals what is put, and
// checks what is read. Slices that it returns die with the transaction, and keys
// that it is given must last as long.
type bucket struct {
	tx    *Tx
	name  string
	tag   tag
	bolt  *bolt.Bucket
	draft *draftBucket
	// finder serves every look-up, as a new cursor would have to grow its stack again.
	finder *bolt.Cursor
	// appendOnly packs pages full, which suits keys that only grow.
	appendOnly bool
	// changed has the keys that were put or deleted.
	changed [][]byte
	// waiting are the changes that setLater has not made yet.
	waiting []change
}

// A change gives a key a value, or deletes it if that is nil.
type change struct{ key, value []byte }

func (tx *Tx) bucket(name string) *bucket {
	if b := tx.buckets[name]; b != nil {
		return b
	}
	b := &bucket{tx: tx, name: name, tag: tagOf(name)}
	if tx.bolt != nil {
		b.bolt = tx.bolt.Bucket([]byte(name))
	}
	if tx.draft != nil {
		b.draft = tx.draft.bucket(name)
	}
	if tx.buckets == nil {
		tx.buckets = map[string]*bucket{}
	}
	tx.buckets[name] = b
	return b
}

// appendOnlyBucket is bucket for one whose new keys always come last.
func (tx *Tx) appendOnlyBucket(name string) *bucket {
	b := tx.bucket(name)
	b.appendOnly = true
	return b
}

func (b *bucket) get(key []byte) []byte {
	b.catchUp()
	if b.draft != nil {
		if value, changed := b.draft.Get(string(key)); changed {
			return value
		}
	}
	if b.bolt == nil {
		return nil
	}
	found, value := b.first(key)
	if !bytes.Equal(found, key) {
		return nil
	}
	return value
}

// mayHave is a quick test for a prefix under which a scan would find nothing.
func (b *bucket) mayHave(prefix []byte) bool {
	b.catchUp()
	if b.draft != nil || b.bolt == nil {
		return b.draft != nil
	}
	found, _ := b.first(prefix)
	return bytes.HasPrefix(found, prefix)
}

// first returns the first stored entry from a key on.
func (b *bucket) first(from []byte) (key, value []byte) {
	if b.finder == nil {
		b.finder = b.bolt.Cursor()
	}
	return b.seek(b.finder, from)
}

// seek returns the first entry from a key on, and leaves the cursor anywhere. A key
// that damage has changed would just not be found, but the search that it misleads
// ends next to it. So on a miss the entries on both sides are checked.
func (b *bucket) seek(c *bolt.Cursor, from []byte) (key, value []byte) {
	key, stored := c.Seek(from)
	value = b.open(key, stored)
	if !bytes.Equal(key, from) {
		b.open(c.Prev())
	}
	return key, value
}

// open returns the value in what is stored under a key, if there is a key. Damage ends
// the lease at once, as it does when bbolt meets it.
func (b *bucket) open(key, stored []byte) []byte {
	if key == nil || !b.tx.sealed || isBare(b.name, key) {
		return stored
	}
	if sealedFor(key, stored) != b.tag {
		panic(brokenSeal(b.name))
	}
	value, _ := unseal(stored)
	return value
}

// A brokenSeal is the panic for an entry of this bucket that fails its checksum.
type brokenSeal string

func (b brokenSeal) String() string { return "an entry of " + string(b) + " fails its checksum" }

// prepareWrite makes the bucket if need be, and reports whether it is there.
func (b *bucket) prepareWrite() bool {
	if b.bolt == nil {
		created, err := b.tx.bolt.CreateBucket([]byte(b.name))
		if err != nil {
			b.tx.fail(err)
			return false
		}
		b.bolt = created
		b.tx.fail(created.SetSequence(uint64(b.tag)))
	}
	if b.appendOnly {
		b.bolt.FillPercent = 1
	}
	b.tx.changed = true
	return true
}

func (b *bucket) put(key, value []byte) {
	if b.draft != nil {
		b.draft.put(key, value)
		return
	}
	if !isBare(b.name, key) {
		value = seal(b.tag, key, value, b.tx.commitNumber())
	}
	b.putSealed(key, value)
}

// putSealed stores a value as it is. That must last as long as the transaction.
func (b *bucket) putSealed(key, sealed []byte) {
	b.catchUp()
	if b.prepareWrite() {
		b.changed = append(b.changed, key)
		b.tx.fail(b.bolt.Put(key, sealed))
	}
}

func (b *bucket) delete(key []byte) {
	b.catchUp()
	if b.draft != nil {
		b.draft.delete(key)
	} else if b.bolt != nil && b.prepareWrite() {
		b.changed = append(b.changed, key)
		b.tx.fail(b.bolt.Delete(key))
	}
}

// setLater is put, or delete for a nil value, in a bucket whose new keys come first.
// bbolt splits a page only at the commit, so each such key would move all that the
// transaction had put before it. The changes wait until the bucket is next used or
// saved, and are then made in the order of their keys.
func (b *bucket) setLater(key, value []byte) {
	if b.draft != nil {
		b.set(change{key: key, value: value})
	} else if b.prepareWrite() {
		b.waiting = append(b.waiting, change{key: key, value: value})
	}
}

func (b *bucket) catchUp() {
	waiting := b.waiting
	if len(waiting) == 0 {
		return
	}
	b.waiting = nil
	slices.SortStableFunc(waiting, func(a, b change) int { return bytes.Compare(a.key, b.key) })
	for _, c := range waiting {
		b.set(c)
	}
}

func (b *bucket) set(c change) {
	if c.value == nil {
		b.delete(c.key)
	} else {
		b.put(c.key, c.value)
	}
}

// drop removes a bucket that is never used again.
func (b *bucket) drop() {
	if b.draft == nil && b.bolt != nil && b.prepareWrite() {
		b.tx.fail(b.tx.bolt.DeleteBucket([]byte(b.name)))
		b.bolt = nil
		b.finder = nil
	}
}

// scan yields the entries that have prefix, in order, starting at from if that
// is given. The bucket must not change meanwhile.
func (b *bucket) scan(prefix, from []byte) iter.Seq2[[]byte, []byte] {
	b.catchUp()
	if bytes.Compare(from, prefix) < 0 {
		from = prefix
	}
	stored := func(yield func(key, value []byte) bool) {
		if b.bolt == nil {
			return
		}
		c := b.bolt.Cursor()
		key, value := b.seek(c, from)
		if key == nil || !bytes.HasPrefix(key, prefix) {
			return
		}
		c.Seek(key)
		for key != nil && bytes.HasPrefix(key, prefix) && yield(key, value) {
			key, value = c.Next()
			value = b.open(key, value)
		}
	}
	if b.draft != nil {
		return b.draft.over(stored, prefix, from)
	}
	return stored
}

// damaged fails the lease for an entry that cannot be read.
func (b *bucket) damaged() { b.tx.fail(damaged("an entry of %s", b.name)) }

// getJSON reads a value that putJSON wrote.
func getJSON[T any](b *bucket, key []byte) (value T, found bool) {
	data := b.get(key)
	if data == nil {
		return value, false
	}
	return decodeJSON[T](b, data), true
}

// allJSON reads every value of a bucket.
func allJSON[T any](b *bucket) []T {
	var all []T
	for _, value := range b.scan(nil, nil) {
		all = append(all, decodeJSON[T](b, value))
	}
	return all
}

func decodeJSON[T any](b *bucket, data []byte) T {
	var value T
	if err := json.Unmarshal(data, &value); err != nil {
		b.damaged()
	}
	return value
}

func putJSON[T any](b *bucket, key []byte, value T) {
	data, err := json.Marshal(value)
	b.tx.fail(err)
	b.put(key, data)
}
