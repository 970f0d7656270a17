package store

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"iter"

	bolt "go.etcd.io/bbolt"
)

// A Tx is one lease's transaction. What its methods return stays valid after
// it. They report no storage errors: the first one fails the whole lease.
type Tx struct {
	store   *Store
	bolt    *bolt.Tx // nil when there is no file
	buckets map[string]*bucket
	counts  map[string]int64 // changes to counters, written at commit
	alive   map[string]bool
	changed bool
	err     error
}

func (tx *Tx) fail(err error) { tx.err = cmp.Or(tx.err, err) }

// commit writes the changes. With none it spares the disk.
func (tx *Tx) commit() error {
	tx.spillIdentities()
	tx.flushCounts()
	if tx.err != nil || !tx.changed {
		return tx.err
	}
	// bbolt's default would grow a small file by 16 MiB at a time.
	tx.bolt.DB().AllocSize = int(min(max(tx.bolt.Size()/16, 64<<10), 16<<20))
	return tx.bolt.Commit()
}

// A bucket reads as empty until the first put makes it. Slices that it returns
// die with the transaction, and those given to put must last as long.
type bucket struct {
	tx   *Tx
	name string
	bolt *bolt.Bucket
	// appendOnly packs pages full, which suits keys that only grow.
	appendOnly bool
}

func (tx *Tx) bucket(name string) *bucket {
	b := tx.buckets[name]
	if b == nil {
		b = &bucket{tx: tx, name: name}
		if tx.bolt != nil {
			b.bolt = tx.bolt.Bucket([]byte(name))
		}
		if tx.buckets == nil {
			tx.buckets = map[string]*bucket{}
		}
		tx.buckets[name] = b
	}
	return b
}

func (b *bucket) get(key []byte) []byte {
	if b.bolt == nil {
		return nil
	}
	return b.bolt.Get(key)
}

// writable makes the bucket if need be, and reports whether it is there.
func (b *bucket) writable() bool {
	if b.bolt == nil {
		var err error
		if b.bolt, err = b.tx.bolt.CreateBucket([]byte(b.name)); err != nil {
			b.tx.fail(err)
			return false
		}
	}
	if b.appendOnly {
		b.bolt.FillPercent = 1
	}
	b.tx.changed = true
	return true
}

func (b *bucket) put(key, value []byte) {
	if b.writable() {
		b.tx.fail(b.bolt.Put(key, value))
	}
}

func (b *bucket) delete(key []byte) {
	if b.bolt != nil && b.writable() {
		b.tx.fail(b.bolt.Delete(key))
	}
}

// scan yields the entries that have prefix, in order, starting at from if that
// is given. The bucket must not change meanwhile.
func (b *bucket) scan(prefix, from []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		if b.bolt == nil {
			return
		}
		if bytes.Compare(from, prefix) < 0 {
			from = prefix
		}
		c := b.bolt.Cursor()
		for k, v := c.Seek(from); k != nil && bytes.HasPrefix(k, prefix); k, v = c.Next() {
			if !yield(k, v) {
				return
			}
		}
	}
}

// getJSON reads a value that putJSON wrote.
func getJSON[T any](b *bucket, key []byte) (value T, found bool) {
	data := b.get(key)
	if data == nil {
		return value, false
	}
	return decodeJSON[T](b, data), true
}

func decodeJSON[T any](b *bucket, data []byte) (value T) {
	if err := json.Unmarshal(data, &value); err != nil {
		b.tx.fail(fmt.Errorf("%w (an entry of %s)", errDamaged, b.name))
	}
	return value
}

func putJSON[T any](b *bucket, key []byte, value T) {
	data, err := json.Marshal(value)
	b.tx.fail(err)
	b.put(key, data)
}
