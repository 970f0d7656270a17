package store

import (
	"github.com/judge/judge/lib/internal/item"
	"github.com/judge/judge/lib/triage"
)

// eventsBucket finds the items that concern the calendar: EventKey → seq. It
// outlives pruning.
const eventsBucket = "events"

// An EventKey is a hash of whatever an event is recognised by.
type EventKey string

// NewEventKey returns the key of these parts.
func NewEventKey(parts ...string) EventKey { return EventKey(triage.Hash(parts...)) }

// Event returns the item that was last put under a key.
func (tx *Tx) Event(key EventKey) (item.Item, bool) {
	return tx.Item(seqOf(tx.bucket(eventsBucket).get([]byte(key))))
}

// PutEvent puts a stored item under a key.
func (tx *Tx) PutEvent(key EventKey, it *item.Item) {
	tx.bucket(eventsBucket).put([]byte(key), seqKey(it.Seq))
}
