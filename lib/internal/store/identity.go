package store

import (
	"bytes"
	"cmp"
	"iter"
	"slices"

	"github.com/judge/judge/lib/internal/routing/item"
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

// recentIdentities is the size of the small tree: a few hundred pages, which a
// commit can rewrite whole in milliseconds.
const recentIdentities = 50_000

func identityKey(source, id, revision string) []byte {
	key := make([]byte, 0, idHashLen+sourceHashLen+revisionHashLen+seqLen)
	key = appendHash(key, id, idHashLen)
	key = appendHash(key, source, sourceHashLen)
	return appendHash(key, revision, revisionHashLen)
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
	recent := tx.bucket(recentBucket)
	meta := tx.bucket(metaBucket)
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
	key := identityKey(source, id, revision)
	// Most messages are new, and one search shows that. Only if there is some
	// revision is this one looked for, since an id may have thousands.
	anyRevision := key[:idHashLen+sourceHashLen]
	if !tx.bucket(recentBucket).mayHave(anyRevision) && !tx.bucket(identityBucket).mayHave(anyRevision) {
		return item.Item{}, Unknown
	}
	it, found := tx.firstIdentified(anyRevision, func(it *item.Item) bool {
		return it.Source == source && it.ItemID == id
	})
	if !found {
		return item.Item{}, Unknown
	}
	if it.Revision == revision {
		return it, Repeat
	}
	it, found = tx.firstIdentified(key, func(it *item.Item) bool {
		return it.Source == source && it.ItemID == id && it.Revision == revision
	})
	if !found {
		return item.Item{}, Edit
	}
	return it, Repeat
}

func (tx *Tx) firstIdentified(prefix []byte, wanted func(*item.Item) bool) (item.Item, bool) {
	for it := range tx.identified(prefix) {
		if wanted(&it) {
			return it, true
		}
	}
	return item.Item{}, false
}

// Latest returns the newest item that has the same identity and revision as it, since
// an alert may fire more than once. overtaken says that another revision came after that.
func (tx *Tx) Latest(it *item.Item) (latest item.Item, overtaken bool) {
	key := identityKey(it.Source, it.ItemID, it.Revision)
	latestSeq := it.Seq
	var otherSeq uint64
	for _, index := range [...]string{recentBucket, identityBucket} {
		for k := range tx.bucket(index).scan(key[:idHashLen+sourceHashLen], nil) {
			if bytes.HasPrefix(k, key) {
				latestSeq = max(latestSeq, seqOf(k))
			} else {
				otherSeq = max(otherSeq, seqOf(k))
			}
		}
	}
	latest, _ = tx.Item(latestSeq)
	if latest.ItemID != it.ItemID || latest.Revision != it.Revision {
		return *it, false // short hashes collided
	}
	return latest, otherSeq > latestSeq
}

// ItemsOf yields the revisions of one message, in no useful order.
func (tx *Tx) ItemsOf(source, id string) iter.Seq[item.Item] {
	return func(yield func(item.Item) bool) {
		for it := range tx.identified(identityKey(source, id, "")[:idHashLen+sourceHashLen]) {
			if it.Source == source && it.ItemID == id && !yield(it) {
				return
			}
		}
	}
}

// WithID returns every revision that has this item id, in any source, oldest first.
func (tx *Tx) WithID(id string) []item.Item {
	items := slices.Collect(tx.identified(appendHash(nil, id, idHashLen)))
	items = slices.DeleteFunc(items, func(it item.Item) bool { return it.ItemID != id })
	slices.SortFunc(items, func(a, b item.Item) int { return cmp.Compare(a.Seq, b.Seq) })
	return items
}
