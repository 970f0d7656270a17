package store

import (
	"bytes"
	"slices"
	"time"
)

// Forget removes what is remembered about messages only to make sense of later ones,
// once nothing has touched it since a time. What the user did stays: their own threads,
// whom they wrote to, and what they muted. It follows the pruning of items and entries.
func (tx *Tx) Forget(before time.Time) {
	isPruned := func(seq uint64) bool {
		it, found := tx.Item(seq)
		return !found || it.Pruned
	}
	tx.bucket(questionsBucket).deleteWhere(func(key, _ []byte) bool { return isPruned(seqOf(key)) })
	tx.bucket(turnsBucket).dropNumbers(isPruned)
	tx.forgetMatters(before, isPruned)
	tx.forgetStrangers(before)

	keys := tx.bucket(entryKeysBucket)
	hasEntry := func(key string) bool {
		_, found := tx.Entry(key)
		return found
	}
	keys.deleteWhere(func(_, value []byte) bool {
		return !slices.ContainsFunc(decodeJSON[[]string](keys, value), hasEntry)
	})
}

func (tx *Tx) forgetMatters(before time.Time, isPruned func(seq uint64) bool) {
	matters := tx.bucket(mattersBucket)
	matters.deleteWhere(func(_, value []byte) bool {
		m := decodeCoded(matters, value, (*codec).matter)
		hasText := slices.ContainsFunc(m.Asks, func(seq uint64) bool { return !isPruned(seq) })
		hasNewReply := slices.ContainsFunc(m.Replies, func(r Reply) bool { return r.At.After(before) })
		return !m.Muted && !hasText && !hasNewReply && !m.LastAt.After(before) && !m.EndedAt.After(before)
	})
	tx.bucket(matterKeysBucket).dropNumbers(func(id uint64) bool { return matters.get(seqKey(id)) == nil })
}

func (tx *Tx) forgetStrangers(before time.Time) {
	threads := tx.bucket(threadsBucket)
	threads.deleteWhere(func(_, value []byte) bool {
		t := decodeCoded(threads, value, (*codec).thread)
		return t.FirstMine.IsZero() && !t.LastOther.After(before)
	})
	contacts := tx.bucket(contactsBucket)
	contacts.deleteWhere(func(_, value []byte) bool {
		c := decodeCoded(contacts, value, (*codec).contact)
		wasHeard := len(c.Heard) > 0 && c.Heard[len(c.Heard)-1].At > before.Unix()
		return c.FirstWritten.IsZero() && !wasHeard
	})
}

func (b *bucket) deleteWhere(unwanted func(key, value []byte) bool) {
	var keys [][]byte
	for key, value := range b.scan(nil, nil) {
		if unwanted(key, value) {
			keys = append(keys, bytes.Clone(key))
		}
	}
	for _, key := range keys {
		b.delete(key)
	}
}

// dropNumbers takes numbers out of the lists that are a bucket's values, and deletes a list
// that has none left.
func (b *bucket) dropNumbers(unwanted func(uint64) bool) {
	shortened := map[string][]uint64{}
	b.deleteWhere(func(key, value []byte) bool {
		all := decodeCoded(b, value, (*codec).numbers)
		kept := slices.DeleteFunc(slices.Clone(all), unwanted)
		if len(kept) > 0 && len(kept) < len(all) {
			shortened[string(key)] = kept
		}
		return len(kept) == 0
	})
	for key, kept := range shortened {
		putCoded(b, []byte(key), kept, (*codec).numbers)
	}
}
