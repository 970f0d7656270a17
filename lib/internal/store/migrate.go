package store

import (
	"encoding/json"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store/pages"
)

// A migration rewrites a file of the format before it.
type migration func(*Tx)

// migrations lists them in order: the first one makes format 2 of format 1.
func migrations() []migration {
	return []migration{toFormat2}
}

// migrate brings an outdated file to the current format. It runs on a copy or a draft,
// so a kill leaves the file wholly in the old format or wholly in the new.
func (tx *Tx) migrate() {
	for tx.format < Format {
		migrations()[tx.format-1](tx)
		tx.setFormat(tx.format + 1)
	}
}

// The indexes that only format 1 has.
const (
	pendingBucketOfFormat1       = "pending"
	spellingSendsBucketOfFormat1 = "sends_recipient"
	idSendsBucketOfFormat1       = "sends_id"
	eventsBucketOfFormat1        = "events"
)

// toFormat2 leaves the checksums to the copying. It rebuilds the pending index, which
// in format 1 was read backwards, and knew a status by its first letter.
func toFormat2(tx *Tx) {
	for it := range tx.indexed(pendingBucketOfFormat1, nil, nil) {
		key, value := pendingEntry(&it)
		tx.bucket(pendingBucket).put(key, value)
	}
	tx.bucket(pendingBucketOfFormat1).drop()
	for it := range tx.indexed(outboxBucket, nil, nil) {
		tx.indexKinds(&item.Item{}, &it)
	}
	// It indexed sends by the recipient's spelling, and knew only the last one with an id.
	tx.indexSends()
	tx.bucket(spellingSendsBucketOfFormat1).drop()
	tx.bucket(idSendsBucketOfFormat1).drop()
	// It knew an event by its sender and start. Entries are made as their items are filed.
	tx.bucket(eventsBucketOfFormat1).drop()

	// Making matters and contacts of them takes the config, which only a stage has.
	for key := range tx.bucket(recordsBucket).scan(nil, nil) {
		tx.MarkUnfiled(seqOf(key))
	}
}

// isReadableInFormat1 stands in for the checksums that it lacks. To seal a value that
// cannot be read would make a file that passes every check, and still fails.
func isReadableInFormat1(bucket string, e pages.Entry) bool {
	if !e.IsPlain() {
		return false
	}
	switch bucket {
	case itemsBucket:
		it, ok := decodeItem(seqOf(e.Key), e.Value)
		return ok && len(e.Key) == seqLen && slices.Contains(item.Statuses(), it.Status)
	case recordsBucket:
		const longest = 256 << 20 // far above that of any record
		if size, err := s2.DecodedLen(e.Value); err != nil || size > longest {
			return false
		}
		record, err := s2.Decode(nil, e.Value)
		return err == nil && json.Valid(record)
	case sendsBucket:
		const keySize = 16
		return len(e.Key) == keySize && json.Unmarshal(e.Value, new(Send)) == nil
	case correctionsBucket, feedsBucket, sourcesBucket, budgetBucket, burstsBucket:
		return json.Valid(e.Value)
	}
	return true
}
