package store

import (
	"bytes"
	"encoding/binary"
	"iter"

	"github.com/judge/judge/lib/internal/routing/item"
)

const (
	// pendingBucket lists the pending items in the order in which they are shown.
	// A value is an item.Listing, so that what has lapsed is skipped without being read.
	pendingBucket = "pending_list"
	// fallbackBucket has the numbers of the pending items that await a model.
	fallbackBucket = "fallback"
)

func (c *codec) listing(l *item.Listing) {
	c.words((*string)(&l.Status))
	c.time(&l.DecidedAt)
	c.optionalTimes(&l.Shown, &l.Due, &l.Over, &l.SnoozedUntil, &l.Dated)
}

// PlaceOf returns the place that an item has, or had, in the pending list. The order
// is by priority, then by due date with the undated last, and then the newest first,
// for which time and number are complemented.
func PlaceOf(it *item.Item) Place {
	const undated = 0xff // above the first byte of any real time
	key := append(make([]byte, 0, 1+8+8+2*seqLen), byte(it.Rank()))
	if it.Times.Due.IsZero() {
		key = append(key, undated)
	} else {
		key = appendTime(key, it.Times.Due)
	}
	key = binary.BigEndian.AppendUint64(key, ^sortableTime(it.ReceivedAt))
	key = appendSeq(key, lastSeq-it.Seq)
	return appendSeq(key, it.Seq)
}

// pendingEntry returns an item's entry in the index, or nil if it has none.
func pendingEntry(it *item.Item) (key, value []byte) {
	if !it.Pending() {
		return nil, nil
	}
	c := codec{data: make([]byte, 0, 16)}
	c.listing(new(it.Listing()))
	return PlaceOf(it), c.data
}

func (tx *Tx) indexPending(old, it *item.Item) {
	oldKey, oldValue := pendingEntry(old)
	key, value := pendingEntry(it)
	moved := !bytes.Equal(oldKey, key)
	if oldKey != nil && moved {
		tx.bucket(pendingBucket).setLater(oldKey, nil)
	}
	if key != nil && (moved || !bytes.Equal(oldValue, value)) {
		tx.bucket(pendingBucket).setLater(key, value)
	}
}

// A Place is a place in the pending list. The zero Place is before its start.
type Place []byte

// Pending yields the place and the number of each pending item that follows a
// place. A Place that is kept must be cloned.
func (tx *Tx) Pending(lapse item.Lapse, after Place) iter.Seq2[Place, uint64] {
	return func(yield func(Place, uint64) bool) {
		b := tx.bucket(pendingBucket)
		for key, value := range b.scan(nil, after) {
			var l item.Listing
			c := codec{data: value, reading: true}
			c.listing(&l)
			if c.short {
				b.damaged()
				return
			}
			if bytes.Equal(key, after) || !lapse.Lists(l) {
				continue
			}
			if !yield(key, seqOf(key)) {
				return
			}
		}
	}
}

func (tx *Tx) indexFallback(old, it *item.Item) {
	awaited := old.Open() && old.Verdict.Fallback
	awaits := it.Open() && it.Verdict.Fallback
	switch {
	case awaits && !awaited:
		tx.bucket(fallbackBucket).put(seqKey(it.Seq), nil)
	case awaited && !awaits:
		tx.bucket(fallbackBucket).delete(seqKey(it.Seq))
	}
}

// Fallbacks yields the pending items, after the one numbered after, whose
// verdict stood in for a model's.
func (tx *Tx) Fallbacks(after uint64) iter.Seq[item.Item] {
	return tx.indexed(fallbackBucket, nil, seqKey(after+1))
}
