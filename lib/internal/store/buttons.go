package store

import (
	"bytes"
	"crypto/rand"
	"iter"
	"time"

	"github.com/judge/judge/lib/internal/routing/item"
)

const (
	cardsBucket       = "cards"       // destination, seq → nothing, for every item that needs tending there
	collectionsBucket = "collections" // destination → Collection
	buttonKeyKey      = "button_key"  // in metaBucket
)

// ButtonKey returns the key that signs the buttons of this file's notifications. The first
// call makes it, and so must be in an Update.
func (tx *Tx) ButtonKey() []byte {
	meta := tx.bucket(metaBucket)
	key := meta.get([]byte(buttonKeyKey))
	if key == nil {
		key = []byte(rand.Text())
		meta.put([]byte(buttonKeyKey), key)
	}
	return bytes.Clone(key)
}

func (tx *Tx) indexCards(old, it *item.Item) {
	for _, d := range old.Deliveries {
		if to := d.Destination(); d.Card.Dealt && old.NeedsTending(to) && !it.NeedsTending(to) {
			tx.bucket(cardsBucket).delete(appendSeq(queueKey(to), it.Seq))
		}
	}
	for _, d := range it.Deliveries {
		if to := d.Destination(); d.Card.Dealt && it.NeedsTending(to) && !old.NeedsTending(to) {
			tx.bucket(cardsBucket).put(appendSeq(queueKey(to), it.Seq), nil)
		}
	}
}

// Untended yields the items that need tending at a destination, oldest first. Put none of
// them until the loop is over.
func (tx *Tx) Untended(to item.Destination) iter.Seq[item.Item] {
	return tx.indexed(cardsBucket, queueKey(to), nil)
}

// A Collection is how the collecting of a destination's presses stands.
type Collection struct {
	// Owner is the one process that collects.
	Owner     string    `json:"owner,omitempty"`
	ClaimedAt time.Time `json:"claimed_at,omitzero"`
	Cursor    string    `json:"cursor,omitempty"`

	FailingSince time.Time `json:"failing_since,omitzero"`
	LastError    string    `json:"last_error,omitempty"`
	// Alert is the id of the item that told the user of the failure, once one has.
	Alert string `json:"alert,omitempty"`
}

// Collection returns that of a destination.
func (tx *Tx) Collection(to item.Destination) Collection {
	collection, _ := getJSON[Collection](tx.bucket(collectionsBucket), queueKey(to))
	return collection
}

// PutCollection saves that of a destination, if it has changed.
func (tx *Tx) PutCollection(to item.Destination, c Collection) {
	if c != tx.Collection(to) {
		putJSON(tx.bucket(collectionsBucket), queueKey(to), c)
	}
}
