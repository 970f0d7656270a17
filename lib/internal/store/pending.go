package store

import (
	"bytes"
	"encoding/binary"
	"iter"
	"time"

	"github.com/judge/judge/lib/internal/item"
	"github.com/judge/judge/lib/triage"
)

const (
	// pendingBucket lists the pending items in the order in which they are shown.
	// A value is a listing, so that what has lapsed is skipped without being read.
	pendingBucket = "pending_list"
	// fallbackBucket has the numbers of the pending items that await a model.
	fallbackBucket = "fallback"
)

// A listing is the part of an item that says whether it has lapsed.
type listing struct {
	status    triage.Status
	decidedAt time.Time
}

func (c *codec) listing(l *listing) {
	c.words((*string)(&l.status))
	c.time(&l.decidedAt)
}

// pendingEntry returns an item's entry in the index, or nil if it has none.
// Actions come first, and then the newest, so time and number are complemented.
func pendingEntry(it *item.Item) (key, value []byte) {
	if !it.Pending() {
		return nil, nil
	}
	const (
		actionRank = iota
		reviewRank
	)
	key = append(make([]byte, 0, 1+8+2*seqLen), actionRank)
	if it.Status == triage.InReview {
		key[0] = reviewRank
	}
	key = binary.BigEndian.AppendUint64(key, ^sortableTime(it.ReceivedAt))
	key = appendSeq(key, lastSeq-it.Seq)
	key = appendSeq(key, it.Seq)

	var c codec
	c.listing(&listing{status: it.Status, decidedAt: it.DecidedAt})
	return key, c.data
}

func (tx *Tx) indexPending(old, it *item.Item) {
	oldKey, oldValue := pendingEntry(old)
	key, value := pendingEntry(it)
	moved := !bytes.Equal(oldKey, key)
	if oldKey != nil && moved {
		tx.bucket(pendingBucket).delete(oldKey)
	}
	if key != nil && (moved || !bytes.Equal(oldValue, value)) {
		tx.bucket(pendingBucket).put(key, value)
	}
}

// A Place is a place in the pending list. The zero Place is before its start.
type Place []byte

// Pending yields the place and the number of each pending item that follows a
// place, actions first and newest first. A Place that is kept must be cloned.
func (tx *Tx) Pending(lapse item.Lapse, after Place) iter.Seq2[Place, uint64] {
	return func(yield func(Place, uint64) bool) {
		b := tx.bucket(pendingBucket)
		for key, value := range b.scan(nil, after) {
			var l listing
			c := codec{data: value, reading: true}
			c.listing(&l)
			if c.short {
				b.damaged()
				return
			}
			if bytes.Equal(key, after) || lapse.Covers(l.status, l.decidedAt) {
				continue
			}
			if !yield(key, seqOf(key)) {
				return
			}
		}
	}
}

func (tx *Tx) indexFallback(old, it *item.Item) {
	awaited := old.Pending() && old.Verdict.Fallback
	awaits := it.Pending() && it.Verdict.Fallback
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
