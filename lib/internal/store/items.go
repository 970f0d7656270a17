package store

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"iter"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/judge/judge/lib/triage"
)

// Items and records are appended under their number, which is what makes bulk
// writes fast; only the small identity index takes keys in random order.
const (
	itemsBucket    = "items"    // seq → Item
	recordsBucket  = "records"  // seq → the record's JSON, compressed with S2
	identityBucket = "identity" // hashes of item id, source and revision, then seq → nothing
	lastSeqCounter = "last_seq"
)

// The widths of the parts of an identity key. The hashes are short because they
// only narrow a search: the items found are compared in full.
const (
	idHashLen       = 6
	sourceHashLen   = 3
	revisionHashLen = 3
	seqLen          = 6
)

func seqKey(seq uint64) []byte { return appendSeq(make([]byte, 0, seqLen), seq) }

func appendSeq(key []byte, seq uint64) []byte {
	var whole [8]byte
	binary.BigEndian.PutUint64(whole[:], seq)
	return append(key, whole[8-seqLen:]...)
}

// seqOf returns the number with which every index key ends.
func seqOf(key []byte) uint64 {
	var whole [8]byte
	copy(whole[8-seqLen:], key[max(len(key)-seqLen, 0):])
	return binary.BigEndian.Uint64(whole[:])
}

func appendHash(key []byte, s string, n int) []byte {
	sum := sha256.Sum256([]byte(s))
	return append(key, sum[:n]...)
}

func identityKey(source, id, revision string) []byte {
	key := make([]byte, 0, idHashLen+sourceHashLen+revisionHashLen+seqLen)
	return appendHash(appendHash(appendHash(key, id, idHashLen), source, sourceHashLen), revision, revisionHashLen)
}

func (tx *Tx) log(name string) *bucket {
	b := tx.bucket(name)
	b.appendOnly = true
	return b
}

// Item returns the item with this number.
func (tx *Tx) Item(seq uint64) (Item, bool) {
	data := tx.bucket(itemsBucket).get(seqKey(seq))
	if data == nil {
		return Item{}, false
	}
	return tx.decode(seq, data), true
}

func (tx *Tx) decode(seq uint64, data []byte) Item {
	it, ok := decodeItem(seq, data)
	if !ok {
		tx.fail(fmt.Errorf("%w (item %d)", errDamaged, seq))
	}
	return it
}

// indexed yields the items that the keys of an index name.
func (tx *Tx) indexed(index string, prefix, from []byte) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		for key := range tx.bucket(index).scan(prefix, from) {
			it, ok := tx.Item(seqOf(key))
			if !ok {
				tx.fail(fmt.Errorf("%w (an entry of %s)", errDamaged, index))
			}
			if !ok || !yield(it) {
				return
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
func (tx *Tx) Find(source, id, revision string) (Item, Match) {
	key, match := identityKey(source, id, revision), Unknown
	for it := range tx.indexed(identityBucket, key[:idHashLen+sourceHashLen], nil) {
		if it.Source == source && it.ItemID == id {
			if it.Revision == revision {
				return it, Repeat
			}
			match = Edit
			break
		}
	}
	if match == Edit {
		for it := range tx.indexed(identityBucket, key, nil) {
			if it.Source == source && it.ItemID == id && it.Revision == revision {
				return it, Repeat
			}
		}
	}
	return Item{}, match
}

// WithID returns every revision that has this item id, in any source, oldest first.
func (tx *Tx) WithID(id string) []Item {
	items := slices.Collect(tx.indexed(identityBucket, appendHash(nil, id, idHashLen), nil))
	items = slices.DeleteFunc(items, func(it Item) bool { return it.ItemID != id })
	slices.SortFunc(items, func(a, b Item) int { return cmp.Compare(a.Seq, b.Seq) })
	return items
}

// Items returns up to limit items that follow the one numbered after.
func (tx *Tx) Items(after uint64, limit int) (items []Item) {
	for key, data := range tx.bucket(itemsBucket).scan(nil, seqKey(after+1)) {
		if items = append(items, tx.decode(seqOf(key), data)); len(items) == limit {
			break
		}
	}
	return items
}

// Put saves an item, and keeps every index true to it. A new item is given the
// next number, unless it asks for one that is free.
func (tx *Tx) Put(it *Item) {
	var old Item
	if it.stored != nil {
		old = tx.decode(it.Seq, it.stored)
	} else {
		tx.number(it)
		tx.bucket(identityBucket).put(appendSeq(identityKey(it.Source, it.ItemID, it.Revision), it.Seq), nil)
	}
	data := it.encode()
	if bytes.Equal(data, it.stored) {
		return
	}
	it.stored = data
	tx.log(itemsBucket).put(seqKey(it.Seq), data)
	if old.Status != it.Status {
		if old.Status != "" {
			tx.add(string(old.Status), -1)
		}
		tx.add(string(it.Status), 1)
	}
	tx.indexPending(&old, it)
	tx.indexOutbox(&old, it)
}

func (tx *Tx) number(it *Item) {
	last := uint64(tx.count(lastSeqCounter))
	if it.Seq == 0 || tx.bucket(itemsBucket).get(seqKey(it.Seq)) != nil {
		it.Seq = last + 1
	}
	if it.Seq > last {
		tx.add(lastSeqCounter, int64(it.Seq-last))
	}
}

// Count returns how many items have a status.
func (tx *Tx) Count(status triage.Status) int { return int(tx.count(string(status))) }

// A Packed is a record in the form that the file keeps. Packing is apart from
// PutRecord so that it can happen outside a lease.
type Packed []byte

// Pack compresses a record's JSON.
func Pack(record []byte) Packed { return s2.Encode(nil, record) }

// PutRecord saves the record of an item.
func (tx *Tx) PutRecord(seq uint64, record Packed) { tx.log(recordsBucket).put(seqKey(seq), record) }

// Record returns the JSON of an item's record, or nil once it is pruned.
func (tx *Tx) Record(seq uint64) []byte {
	packed := tx.bucket(recordsBucket).get(seqKey(seq))
	if packed == nil {
		return nil
	}
	record, err := s2.Decode(nil, packed)
	if err != nil {
		tx.fail(fmt.Errorf("%w (record %d)", errDamaged, seq))
	}
	return record
}

// Prune drops an item's record and receipts.
func (tx *Tx) Prune(it *Item) {
	it.Pruned, it.Deliveries = true, nil
	tx.Put(it)
	tx.log(recordsBucket).delete(seqKey(it.Seq))
}
