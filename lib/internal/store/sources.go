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
	b, key := tx.bucket(sourcesBucket), appendHash(nil, h.Source, 16)
	if old, found := getJSON[Heard](b, key); !found || h.At.After(old.At) {
		putJSON(b, key, h)
	}
}

// Sources lists every source that was ever heard.
func (tx *Tx) Sources() (all []Heard) {
	b := tx.bucket(sourcesBucket)
	for _, value := range b.scan(nil, nil) {
		all = append(all, decodeJSON[Heard](b, value))
	}
	return all
}
