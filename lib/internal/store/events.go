package store

import (
	"crypto/sha256"
	"strconv"
	"time"
)

// eventsBucket remembers what went to the calendar: a hash of the sender and
// start, or of the item's identity → seq. It outlives pruning.
const eventsBucket = "events"

// An EventKey is one of the ways to recognise a registered event.
type EventKey [16]byte

// BySender recognises a reminder of the same event.
func BySender(sender string, start time.Time) EventKey {
	return eventKey("sender", sender, strconv.FormatInt(start.Unix(), 10))
}

// ByIdentity recognises an edit of a registered message.
func ByIdentity(source, id string) EventKey { return eventKey("identity", source, id) }

func eventKey(kind, a, b string) EventKey {
	sum := sha256.Sum256([]byte(kind + strconv.Itoa(len(a)) + ":" + a + b))
	return EventKey(sum[:16])
}

// Event returns the item that registered an event, unless the calendar never
// got it and never will.
func (tx *Tx) Event(key EventKey) (Item, bool) {
	seq := tx.bucket(eventsBucket).get(key[:])
	if seq == nil {
		return Item{}, false
	}
	it, _ := tx.Item(seqOf(seq))
	for _, d := range it.Deliveries {
		if d.Calendar && (d.Open() || d.MaybeRepeat) {
			return it, true
		}
	}
	return it, it.EventID != ""
}

// PutEvent records which item registers an event.
func (tx *Tx) PutEvent(key EventKey, seq uint64) { tx.bucket(eventsBucket).put(key[:], seqKey(seq)) }
