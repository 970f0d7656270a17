package store

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"iter"
	"time"

	"github.com/klauspost/compress/s2"

	"github.com/judge/judge/lib/internal/item"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/triage"
)

// Items and records are appended under their number, which is what makes bulk
// writes fast; only the identity index takes keys in random order.
const (
	itemsBucket    = "items"   // seq → item.Item
	recordsBucket  = "records" // seq → the record's JSON, compressed with S2
	lastSeqCounter = "last_seq"
)

// seqLen is the width of an item's number in a key.
const seqLen = 6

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

func (tx *Tx) log(name string) *bucket {
	b := tx.bucket(name)
	b.appendOnly = true
	return b
}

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
		tx.fail(fmt.Errorf("%w (item %d)", errDamaged, seq))
	}
	return it
}

// indexed yields the items that the keys of an index name.
func (tx *Tx) indexed(index string, prefix, from []byte) iter.Seq[item.Item] {
	return func(yield func(item.Item) bool) {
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

// Items returns up to limit items that follow the one numbered after.
func (tx *Tx) Items(after uint64, limit int) (items []item.Item) {
	for key, data := range tx.bucket(itemsBucket).scan(nil, seqKey(after+1)) {
		if items = append(items, tx.decode(seqOf(key), data)); len(items) == limit {
			break
		}
	}
	return items
}

// Put saves an item, and keeps every index true to it. A new item is given the
// next number, unless it asks for one that is free.
func (tx *Tx) Put(it *item.Item) {
	var old item.Item
	var stored []byte
	if it.Seq != 0 {
		stored = tx.bucket(itemsBucket).get(seqKey(it.Seq))
	}
	if stored != nil {
		old = tx.decode(it.Seq, stored)
	}
	if old.Source != it.Source || old.ItemID != it.ItemID || old.Revision != it.Revision {
		old = item.Item{}
		tx.number(it)
		tx.indexIdentity(it)
	}
	data := encodeItem(it)
	if bytes.Equal(data, stored) {
		return
	}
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

func (tx *Tx) number(it *item.Item) {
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

// recordJSON returns the JSON of an item's record, or nil once it is pruned.
func (tx *Tx) recordJSON(seq uint64) []byte {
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

// RecordSize returns the length of what Record would.
func (tx *Tx) RecordSize(seq uint64) int {
	size, _ := s2.DecodedLen(tx.bucket(recordsBucket).get(seqKey(seq))) // 0 if there is none
	return size
}

// Prune drops an item's record and receipts.
func (tx *Tx) Prune(it *item.Item) {
	it.Pruned, it.Deliveries = true, nil
	tx.Put(it)
	tx.log(recordsBucket).delete(seqKey(it.Seq))
}

// Record reads back an item's record, with its route. Raw holds it without the
// route. Of a pruned item, what the item itself knows is left.
func (tx *Tx) Record(it *item.Item) triage.Record {
	r, err := record.Layout{Zone: time.UTC}.Judged(tx.recordJSON(it.Seq), triage.Preset{})
	if err != nil {
		r = triage.Record{
			Message: triage.Message{Source: it.Source, ItemID: it.ItemID, Revision: it.Revision, ReceivedAt: it.ReceivedAt, Raw: []byte(`{"pruned":true}`)},
			Verdict: triage.Verdict{Category: it.Verdict.Category, Action: it.Verdict.Action, Unsure: it.Verdict.Unsure},
		}
		r.Raw = record.Append(nil, &r)
	}
	r.Route = it.Route()
	return r
}
