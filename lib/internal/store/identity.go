package store

import (
	"cmp"
	"crypto/sha256"
	"iter"
	"slices"

	"github.com/judge/judge/lib/internal/item"
)

// The identity index has keys of hashes of item id, source and revision, then
// seq. They arrive in random order, and in one large tree each would rewrite a
// page of its own. So new keys go to a small tree, whose overflow moves to the
// large one a run of neighbours at a time.
const (
	recentBucket   = "identity_recent"
	identityBucket = "identity"
	recentCounter  = "identity_recent"
	spillFromKey   = "identity_spill_from" // in metaBucket
)

// The widths of the parts of a key. The hashes are short because they only
// narrow a search: the items found are compared in full.
const (
	idHashLen       = 6
	sourceHashLen   = 3
	revisionHashLen = 3
)

func appendHash(key []byte, s string, n int) []byte {
	sum := sha256.Sum256([]byte(s))
	return append(key, sum[:n]...)
}

func identityKey(source, id, revision string) []byte {
	key := make([]byte, 0, idHashLen+sourceHashLen+revisionHashLen+seqLen)
	return appendHash(appendHash(appendHash(key, id, idHashLen), source, sourceHashLen), revision, revisionHashLen)
}

func (tx *Tx) indexIdentity(it *item.Item) {
	tx.bucket(recentBucket).put(appendSeq(identityKey(it.Source, it.ItemID, it.Revision), it.Seq), nil)
	tx.add(recentCounter, 1)
}

// spillIdentities brings the small tree back to its size, going round and round
// the key space so that it always takes from where keys are densest.
func (tx *Tx) spillIdentities() {
	if tx.counts[recentCounter] <= 0 {
		return
	}
	excess := tx.count(recentCounter) - tx.store.recentKeys
	if excess <= 0 {
		return
	}
	recent, meta := tx.bucket(recentBucket), tx.bucket(metaBucket)
	var run [][]byte
	next := []byte{0} // the start, if the run reaches the end
	for key := range recent.scan(nil, meta.get([]byte(spillFromKey))) {
		if int64(len(run)) == excess {
			next = slices.Clone(key)
			break
		}
		run = append(run, key)
	}
	for _, key := range run {
		tx.bucket(identityBucket).put(key, nil)
	}
	for _, key := range slices.Backward(run) { // from the back of each page, which moves least
		recent.delete(key)
	}
	meta.put([]byte(spillFromKey), next)
	tx.add(recentCounter, -int64(len(run)))
}

// identified yields the items whose identity key has a prefix.
func (tx *Tx) identified(prefix []byte) iter.Seq[item.Item] {
	return func(yield func(item.Item) bool) {
		for _, index := range [...]string{recentBucket, identityBucket} {
			for it := range tx.indexed(index, prefix, nil) {
				if !yield(it) {
					return
				}
			}
		}
	}
}

// A Match is what the file knows of a message.
type Match int

// The matches.
const (
	Unknown Match = iota
	Edit          // another revision is stored
	Repeat        // this revision is stored
)

// Find looks for a message. The item is set for a Repeat.
func (tx *Tx) Find(source, id, revision string) (item.Item, Match) {
	key, match := identityKey(source, id, revision), Unknown
	for it := range tx.identified(key[:idHashLen+sourceHashLen]) {
		if it.Source == source && it.ItemID == id {
			if it.Revision == revision {
				return it, Repeat
			}
			match = Edit
			break
		}
	}
	if match == Edit {
		for it := range tx.identified(key) {
			if it.Source == source && it.ItemID == id && it.Revision == revision {
				return it, Repeat
			}
		}
	}
	return item.Item{}, match
}

// WithID returns every revision that has this item id, in any source, oldest first.
func (tx *Tx) WithID(id string) []item.Item {
	items := slices.Collect(tx.identified(appendHash(nil, id, idHashLen)))
	items = slices.DeleteFunc(items, func(it item.Item) bool { return it.ItemID != id })
	slices.SortFunc(items, func(a, b item.Item) int { return cmp.Compare(a.Seq, b.Seq) })
	return items
}
