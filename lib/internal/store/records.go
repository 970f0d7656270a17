package store

import (
	"github.com/klauspost/compress/s2"

	"github.com/judge/judge/lib/internal/routing/item"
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

// RecordJSON returns the JSON of an item's record, or nil once it is pruned.
// record.Of decodes it: that is not done here, as judge-score would then link the decoder.
func (tx *Tx) RecordJSON(seq uint64) []byte {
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
