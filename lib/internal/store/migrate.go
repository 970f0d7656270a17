package store

import "github.com/judge/judge/lib/internal/routing/item"

// A migration rewrites a file of the format before it.
type migration func(*Tx)

// migrations lists them in order: the first one makes format 2 of format 1.
func migrations() []migration {
	return []migration{toFormat2}
}

// migrateOnce brings an outdated file one format forward. The new number is
// written in the same transaction as the changes, so a kill leaves the file
// wholly in the old format or wholly in the new. The number is read under the
// lock, so of two processes only the first migrates.
func (tx *Tx) migrateOnce() error {
	migrate := migrations()[tx.format-1]
	migrate(tx)
	tx.setFormat(tx.format + 1)
	return nil
}

// toFormat2 rebuilds the pending index. In format 1 it was read backwards, and
// knew a status by its first letter.
func toFormat2(tx *Tx) {
	const pendingBucketOfFormat1 = "pending"
	for it := range tx.indexed(pendingBucketOfFormat1, nil, nil) {
		key, value := pendingEntry(&it)
		tx.bucket(pendingBucket).put(key, value)
	}
	tx.bucket(pendingBucketOfFormat1).drop()
	for it := range tx.indexed(outboxBucket, nil, nil) {
		tx.indexKinds(&item.Item{}, &it)
	}
	ledgerToFormat2(tx)
	// It knew an event by its sender and start. Entries are made as their items are filed.
	const eventsBucketOfFormat1 = "events"
	tx.bucket(eventsBucketOfFormat1).drop()

	// Making matters and contacts of them takes the config, which only a stage has.
	for key := range tx.bucket(recordsBucket).scan(nil, nil) {
		tx.MarkUnfiled(seqOf(key))
	}
}
