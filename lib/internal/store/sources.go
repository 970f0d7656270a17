package store

import "time"

const sourcesBucket = "sources" // a hash of the name → Heard

// Heard is when a source last had a new message.
type Heard struct {
	Source string    `json:"source"`
	At     time.Time `json:"last_message"`
}

// Hear records that a source had a new message.
func (tx *Tx) Hear(h Heard) {
	b := tx.bucket(sourcesBucket)
	key := hashKey(h.Source)
	if old, found := getJSON[Heard](b, key); !found || !h.At.Equal(old.At) {
		putJSON(b, key, h)
	}
}

// Sources lists every source that was ever heard.
func (tx *Tx) Sources() []Heard { return allJSON[Heard](tx.bucket(sourcesBucket)) }
