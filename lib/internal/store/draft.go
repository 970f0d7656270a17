package store

import (
	"bytes"
	"iter"
	"os"
	"strings"

	"github.com/tidwall/btree"
)

// A draft holds a dry run's changes in memory, laid over the buckets of the file.
// All that is above the buckets is the same code as in a real run.
type draft struct {
	buckets map[string]*draftBucket
}

// A draftBucket has the changed keys of one bucket. A deleted key has a nil value.
type draftBucket struct {
	btree.Map[string, []byte]
}

// NewDraft returns a Store that reads the file at path and never changes it. What
// Update writes is seen by this Store's later leases, even if the lease failed.
func NewDraft(path string) *Store {
	s := New(path)
	s.draft = newDraft()
	return s
}

func newDraft() *draft { return &draft{buckets: map[string]*draftBucket{}} }

func (s *Store) onDraft(use func(*Tx) error) error {
	if s.IsNew() {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.draft.run(&Tx{store: s, format: Format}, use)
	}
	return s.lease(readOnly, func(file *os.File, im *image) error { return s.beginDraft(s.draft, file, im, use) })
}

func (s *Store) beginDraft(d *draft, file *os.File, im *image, use func(*Tx) error) error {
	return s.begin(readOnly, file, im, func(stored *Tx) error {
		return d.run(&Tx{store: s, bolt: stored.bolt, format: stored.format, sealed: stored.sealed}, use)
	})
}

func (d *draft) run(tx *Tx, use func(*Tx) error) error {
	tx.draft = d
	tx.migrate()
	if err := use(tx); err != nil {
		return err
	}
	tx.flushCounts()
	return tx.store.explain(tx.err)
}

func (d *draft) bucket(name string) *draftBucket {
	b := d.buckets[name]
	if b == nil {
		b = new(draftBucket)
		d.buckets[name] = b
	}
	return b
}

func (b *draftBucket) put(key, value []byte) {
	b.Set(string(key), append([]byte{}, value...))
}

func (b *draftBucket) delete(key []byte) { b.Set(string(key), nil) }

// over merges the changes into a scan of the file's bucket.
func (b *draftBucket) over(stored iter.Seq2[[]byte, []byte], prefix, from []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		changes := b.Iter()
		more := changes.Seek(string(from))
		// yieldChanges yields those before limit, or all if it is nil.
		yieldChanges := func(limit []byte) bool {
			for ; more && strings.HasPrefix(changes.Key(), string(prefix)); more = changes.Next() {
				key := []byte(changes.Key())
				if limit != nil && bytes.Compare(key, limit) >= 0 {
					break
				}
				if changes.Value() != nil && !yield(key, changes.Value()) {
					return false
				}
			}
			return true
		}
		for key, value := range stored {
			if !yieldChanges(key) {
				return
			}
			_, changed := b.Get(string(key))
			if !changed && !yield(key, value) {
				return
			}
		}
		yieldChanges(nil)
	}
}
