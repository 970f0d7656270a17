package store

import (
	"bytes"
	"cmp"
	"encoding/json"
	"iter"

	bolt "go.etcd.io/bbolt"
)

// A Tx is one lease's transaction. What its methods return stays valid after
// it. They report no storage errors: the first one fails the whole lease.
type Tx struct {
	store   *Store
	bolt    *bolt.Tx // nil when there is no file
	draft   *draft   // nil unless this is a dry run
	format  int
	buckets map[string]*bucket
	counts  map[string]int64 // changes to counters, written at commit
	alive   map[string]bool  // by owner
	changed bool
	err     error
}

func (tx *Tx) fail(err error) { tx.err = cmp.Or(tx.err, err) }

// The file grows by a sixteenth at a time, within these bounds. bbolt's default
// would make the smallest file 16 MiB.
const (
	leastGrowth = 64 << 10
	mostGrowth  = 16 << 20
)

// commit writes the changes. With none it spares the disk.
func (tx *Tx) commit() error {
	tx.spillIdentities()
	tx.flushCounts()
	if tx.err != nil || !tx.changed {
		return tx.err
	}
	tx.bolt.DB().AllocSize = int(min(max(tx.bolt.Size()/16, leastGrowth), mostGrowth))
	return tx.bolt.Commit()
}

// A bucket reads as empty until the first put makes it. Slices that it returns
// die with the transaction, and those given to put must last as long.
type bucket struct {
	tx    *Tx
	name  string
	bolt  *bolt.Bucket
	draft *draftBucket
	// appendOnly packs pages full, which suits keys that only grow.
	appendOnly bool
}

func (tx *Tx) bucket(name string) *bucket {
	if b := tx.buckets[name]; b != nil {
		return b
	}
	b := &bucket{tx: tx, name: name}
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
	if b.draft != nil {
		if value, changed := b.draft.Get(string(key)); changed {
			return value
		}
	}
	if b.bolt == nil {
		return nil
	}
	return b.bolt.Get(key)
}

// prepareWrite makes the bucket if need be, and reports whether it is there.
func (b *bucket) prepareWrite() bool {
	if b.bolt == nil {
		created, err := b.tx.bolt.CreateBucket([]byte(b.name))
		if err != nil {
			b.tx.fail(err)
			return false
		}
		b.bolt = created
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
	} else if b.prepareWrite() {
		b.tx.fail(b.bolt.Put(key, value))
	}
}

func (b *bucket) delete(key []byte) {
	if b.draft != nil {
		b.draft.delete(key)
	} else if b.bolt != nil && b.prepareWrite() {
		b.tx.fail(b.bolt.Delete(key))
	}
}

// drop removes a bucket that is never used again.
func (b *bucket) drop() {
	if b.draft == nil && b.bolt != nil && b.prepareWrite() {
		b.tx.fail(b.tx.bolt.DeleteBucket([]byte(b.name)))
		b.bolt = nil
	}
}

// scan yields the entries that have prefix, in order, starting at from if that
// is given. The bucket must not change meanwhile.
func (b *bucket) scan(prefix, from []byte) iter.Seq2[[]byte, []byte] {
	if bytes.Compare(from, prefix) < 0 {
		from = prefix
	}
	stored := func(yield func(key, value []byte) bool) {
		if b.bolt == nil {
			return
		}
		c := b.bolt.Cursor()
		for key, value := c.Seek(from); key != nil && bytes.HasPrefix(key, prefix); key, value = c.Next() {
			if !yield(key, value) {
				return
			}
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
