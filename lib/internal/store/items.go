package store

import (
	"bytes"
	"iter"

	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/triage"
)

// Items are appended under their number, which is what makes bulk writes fast.
// Only the identity index takes keys in random order.
const (
	itemsBucket     = "items" // seq → Item
	lastSeqCounter  = "last_seq"
	draftSeqCounter = "draft_seq" // never in a file
)

// Item returns the item with this number.
func (tx *Tx) Item(seq uint64) (item.Item, bool) {
	data := tx.bucket(itemsBucket).get(seqKey(seq))
	if data == nil {
		return item.Item{}, false
	}
	return tx.decode(seq, data), true
}

func (tx *Tx) decode(seq uint64, data []byte) item.Item {
	it, ok := decodeItem(seq, data)
	if !ok {
		tx.fail(damaged("item %d", seq))
	}
	return it
}

// indexed yields the items that the keys of an index name.
func (tx *Tx) indexed(index string, prefix, from []byte) iter.Seq[item.Item] {
	return func(yield func(item.Item) bool) {
		b := tx.bucket(index)
		for key := range b.scan(prefix, from) {
			it, found := tx.Item(seqOf(key))
			if !found {
				b.damaged()
				return
			}
			if !yield(it) {
				return
			}
		}
	}
}

// Items yields the items that follow the one numbered after, oldest first.
func (tx *Tx) Items(after uint64) iter.Seq[item.Item] {
	return func(yield func(item.Item) bool) {
		for key, data := range tx.bucket(itemsBucket).scan(nil, seqKey(after+1)) {
			if !yield(tx.decode(seqOf(key), data)) {
				return
			}
		}
	}
}

// ItemsBefore yields the items that precede the one with this number, or all for 0,
// newest first. It sees nothing of a dry run.
func (tx *Tx) ItemsBefore(seq uint64) iter.Seq[item.Item] {
	return func(yield func(item.Item) bool) {
		items := tx.bucket(itemsBucket)
		if items.bolt == nil {
			return
		}
		c := items.bolt.Cursor()
		key, data := c.Last()
		if seq != 0 {
			c.Seek(seqKey(seq))
			key, data = c.Prev()
		}
		for key != nil && yield(tx.decode(seqOf(key), items.open(key, data))) {
			key, data = c.Prev()
		}
	}
}

// One lease handles at most so many items, or so many bytes of their records.
const (
	PageItems = 1000
	pageBytes = 8 << 20
)

// Page collects as many items as one lease should handle. The scan behind them
// is then over, so they may be put.
func (tx *Tx) Page(items iter.Seq[item.Item]) []item.Item {
	var page []item.Item
	size := 0
	for it := range items {
		page = append(page, it)
		size += tx.recordSize(it.Seq)
		if len(page) == PageItems || size >= pageBytes {
			break
		}
	}
	return page
}

// Put saves an item, and keeps every index true to it. An item with no number
// is new, and is given the next one.
func (tx *Tx) Put(it *item.Item) {
	if it.Seq == 0 {
		tx.Insert(it, 0)
		return
	}
	stored := tx.bucket(itemsBucket).get(seqKey(it.Seq))
	data := encodeItem(it)
	if bytes.Equal(data, stored) {
		return
	}
	old := tx.decode(it.Seq, stored)
	tx.write(&old, it, data)
}

// Insert saves a new item, under the number wanted if that is free and not 0.
func (tx *Tx) Insert(it *item.Item, wanted uint64) {
	it.Seq = tx.freeSeq(wanted)
	tx.indexIdentity(it)
	tx.write(&item.Item{}, it, encodeItem(it))
}

func (tx *Tx) freeSeq(wanted uint64) uint64 {
	if tx.draft != nil {
		tx.add(draftSeqCounter, 1)
		return item.FirstDraftSeq + uint64(tx.count(draftSeqCounter))
	}
	last := uint64(tx.count(lastSeqCounter))
	seq := wanted
	if seq == 0 || tx.bucket(itemsBucket).get(seqKey(seq)) != nil {
		// A backup that was put back does not know the numbers given since it was made.
		// They stay unused, as a handle or a send in flight may still name them.
		seq = max(last, tx.store.note.LastItem) + 1
	}
	if seq > last {
		tx.add(lastSeqCounter, int64(seq-last))
	}
	return seq
}

// write replaces old, which is blank for a new item, by it.
func (tx *Tx) write(old, it *item.Item, data []byte) {
	tx.appendOnlyBucket(itemsBucket).put(seqKey(it.Seq), data)
	if old.Status != it.Status {
		if old.Status != "" {
			tx.add(string(old.Status), -1)
		}
		tx.add(string(it.Status), 1)
	}
	tx.indexPending(old, it)
	tx.indexFallback(old, it)
	tx.indexOutbox(old, it)
	tx.indexCards(old, it)
	tx.indexCopies(old, it)
}

// Count returns how many items have a status.
func (tx *Tx) Count(status triage.Status) int { return int(tx.count(string(status))) }

// CloseAlert resolves the alert of judge's own that has this item id, if there is one.
func (tx *Tx) CloseAlert(id string) {
	for _, alert := range tx.WithID(id) {
		if alert.Source == item.OwnSource {
			alert.Resolve(triage.ClosedByFinished)
			tx.Put(&alert)
		}
	}
}
