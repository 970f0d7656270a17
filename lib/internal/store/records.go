package store

import (
	"time"

	"github.com/klauspost/compress/s2"

	"github.com/judge/judge/lib/internal/item"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/triage"
)

const recordsBucket = "records" // seq → the record's JSON, compressed with S2

// A Packed is a record in the form that the file keeps. Packing is apart from
// PutRecord so that it can happen outside a lease.
type Packed []byte

// Pack compresses a record's JSON.
func Pack(record []byte) Packed { return s2.Encode(nil, record) }

// PutRecord saves the record of an item.
func (tx *Tx) PutRecord(seq uint64, record Packed) {
	tx.appendOnlyBucket(recordsBucket).put(seqKey(seq), record)
}

// Record reads back an item's record, with its route. Of a pruned item, what
// the item itself knows is left.
func (tx *Tx) Record(it *item.Item) triage.Record {
	r, err := record.Layout{Zone: time.UTC}.Judged(tx.recordJSON(it.Seq), triage.Preset{})
	if err != nil {
		r = prunedRecord(it)
	}
	r.Route = it.Route()
	return r
}

func prunedRecord(it *item.Item) triage.Record {
	r := triage.Record{
		Message: triage.Message{
			Source:     it.Source,
			ItemID:     it.ItemID,
			Revision:   it.Revision,
			ReceivedAt: it.ReceivedAt,
			Raw:        []byte(`{"pruned":true}`),
		},
		Verdict: triage.Verdict{Category: it.Verdict.Category, Action: it.Verdict.Action, Unsure: it.Verdict.Unsure},
	}
	r.Raw = record.Append(nil, &r)
	return r
}

// recordJSON returns the JSON of an item's record, or nil once it is pruned.
func (tx *Tx) recordJSON(seq uint64) []byte {
	packed := tx.bucket(recordsBucket).get(seqKey(seq))
	if packed == nil {
		return nil
	}
	data, err := s2.Decode(nil, packed)
	if err != nil {
		tx.fail(damaged("record %d", seq))
	}
	return data
}

// recordSize returns the length of the JSON of an item's record, or 0 if it has none.
func (tx *Tx) recordSize(seq uint64) int {
	size, _ := s2.DecodedLen(tx.bucket(recordsBucket).get(seqKey(seq)))
	return size
}

// Prune drops an item's record and receipts.
func (tx *Tx) Prune(it *item.Item) {
	it.Prune()
	tx.Put(it)
	tx.appendOnlyBucket(recordsBucket).delete(seqKey(it.Seq))
}
