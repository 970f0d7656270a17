package store

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/item"
	"github.com/judge/judge/lib/triage"
)

const (
	// pendingBucket is read backwards: rank, received time, seq → the status's
	// first letter and the decision time.
	pendingBucket  = "pending"
	fallbackBucket = "fallback" // seq → nothing, for pending items that await a model
)

func appendTime(key []byte, t time.Time) []byte {
	return binary.BigEndian.AppendUint64(key, uint64(t.Unix())^1<<63)
}

func pendingEntry(it *item.Item) (key, value []byte) {
	if !it.Pending() {
		return nil, nil
	}
	rank := byte(1)
	if it.Status == triage.InReview {
		rank = 0
	}
	key = appendSeq(appendTime(append(make([]byte, 0, 24), rank), it.ReceivedAt), it.Seq)
	entry := appendTime(append(key, it.Status[0]), it.DecidedAt)
	return key, entry[len(key):]
}

func (tx *Tx) indexPending(old, it *item.Item) {
	oldKey, oldValue := pendingEntry(old)
	key, value := pendingEntry(it)
	if oldKey != nil && !bytes.Equal(oldKey, key) {
		tx.bucket(pendingBucket).delete(oldKey)
	}
	if key != nil && (!bytes.Equal(oldKey, key) || !bytes.Equal(oldValue, value)) {
		tx.bucket(pendingBucket).put(key, value)
	}
	switch was, is := oldKey != nil && old.Verdict.Fallback, key != nil && it.Verdict.Fallback; {
	case is && !was:
		tx.bucket(fallbackBucket).put(seqKey(it.Seq), nil)
	case was && !is:
		tx.bucket(fallbackBucket).delete(seqKey(it.Seq))
	}
}

// A Lapse holds the decision times before which an item no longer counts as
// pending. One that is still queued never lapses.
type Lapse struct{ Review, Notified time.Time }

func (l Lapse) covers(status byte, decided int64) bool {
	return status == triage.InReview[0] && decided < l.Review.Unix() ||
		status == triage.Notified[0] && decided < l.Notified.Unix()
}

// Covers reports whether a pending item has lapsed.
func (l Lapse) Covers(it *item.Item) bool {
	return it.Pending() && l.covers(it.Status[0], it.DecidedAt.Unix())
}

// A Page is where a listing goes on from. The zero Page is its start.
type Page []byte

// Pending yields the numbers of the pending items that follow a page, actions
// first and newest first, each with the page that follows it.
func (tx *Tx) Pending(lapse Lapse, after Page) iter.Seq2[uint64, func() Page] {
	return func(yield func(uint64, func() Page) bool) {
		b := tx.bucket(pendingBucket).bolt
		if b == nil {
			return
		}
		c := b.Cursor()
		key, value := c.Last()
		if after != nil {
			if at, _ := c.Seek(after); at != nil {
				key, value = c.Prev()
			} else {
				key, value = c.Last()
			}
		}
		page := func() Page { return slices.Clone(key) }
		for ; key != nil; key, value = c.Prev() {
			decided := int64(binary.BigEndian.Uint64(value[1:]) ^ 1<<63)
			if !lapse.covers(value[0], decided) && !yield(seqOf(key), page) {
				return
			}
		}
	}
}

// Fallbacks yields the pending items, after the one numbered after, whose
// verdict stood in for a model's.
func (tx *Tx) Fallbacks(after uint64) iter.Seq[item.Item] {
	return tx.indexed(fallbackBucket, nil, seqKey(after+1))
}
