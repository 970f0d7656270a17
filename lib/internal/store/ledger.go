package store

import (
	"bytes"
	"encoding/binary"
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/sending/recipient"
	"github.com/judge/judge/lib/rubric"
)

// A Send is one message that went out, has a slot to, or was kept back. Its text
// is not kept.
type Send struct {
	ID        string    `json:"id,omitempty"`
	Recipient string    `json:"recipient"`
	Channel   string    `json:"channel,omitempty"`
	Topic     string    `json:"topic,omitempty"`
	At        time.Time `json:"at"`
	Reserved  bool      `json:"reserved,omitempty"` // nobody has confirmed it yet
	// ExpiresAt, if set, is when a reservation stops counting.
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	// Holdout says that it earned a send, and was kept back for comparison.
	Holdout  bool      `json:"holdout,omitempty"`
	Scoring  *Scoring  `json:"scoring,omitempty"` // nil if the ledger was not told
	Outcomes []Outcome `json:"outcomes,omitempty"`

	key []byte // in sendsBucket; nil until it is there
}

// Scoring is how a send was judged.
type Scoring struct {
	Score   float64             `json:"score"`
	Ratings rubric.PerDimension `json:"ratings"`
	Policy  rubric.PolicyID     `json:"policy"`
	Source  rubric.Source       `json:"assessment_source"`
}

// An Outcome is the first time that an event followed a send.
type Outcome struct {
	Event string    `json:"event"`
	At    time.Time `json:"at"`
}

// A person is the hash of a recipient's key, so every spelling finds the same sends.
const (
	sendsBucket       = "sends"           // time, serial → Send
	personSendsBucket = "sends_person"    // person, key in sends → nothing
	idSendsBucket     = "sends_person_id" // person, id, key in sends → nothing
	lastSendCounter   = "last_send"
)

func personPrefix(spelling string) []byte { return hashKey(recipient.Key(spelling)) }

func idPrefix(spelling, id string) []byte {
	return appendHash(personPrefix(spelling), id, uniqueHashLen)
}

func (s *Send) personKey() []byte { return append(personPrefix(s.Recipient), s.key...) }

func (s *Send) idKey() []byte { return append(idPrefix(s.Recipient, s.ID), s.key...) }

// AddSend puts a send in the ledger, even if its id is known.
func (tx *Tx) AddSend(s *Send) {
	tx.add(lastSendCounter, 1)
	s.key = binary.BigEndian.AppendUint64(appendTime(nil, s.At), uint64(tx.count(lastSendCounter)))
	tx.UpdateSend(s)
	tx.bucket(personSendsBucket).put(s.personKey(), []byte{})
	tx.bucket(idSendsBucket).put(s.idKey(), []byte{})
}

// UpdateSend saves a send that is in the ledger. Its recipient, id and time must
// not have changed, since it is found by them.
func (tx *Tx) UpdateSend(s *Send) { putJSON(tx.bucket(sendsBucket), s.key, s) }

// DeleteSend removes a send, if it is still there.
func (tx *Tx) DeleteSend(s *Send) {
	tx.bucket(sendsBucket).delete(s.key)
	tx.bucket(personSendsBucket).delete(s.personKey())
	tx.bucket(idSendsBucket).delete(s.idKey())
}

// A SendRange selects sends. Its zero value selects all.
type SendRange struct {
	Recipient string
	Since     time.Time
	After     *Send // the last of the page before
	Limit     int
}

// Sends lists sends, oldest first.
func (tx *Tx) Sends(r SendRange) []Send {
	var from []byte
	if !r.Since.IsZero() {
		from = appendTime(nil, r.Since)
	}
	if r.After != nil {
		from = append(bytes.Clone(r.After.key), 0)
	}
	if r.Recipient == "" {
		return tx.sendsIn(sendsBucket, nil, from, r.Limit)
	}
	return tx.sendsIn(personSendsBucket, personPrefix(r.Recipient), from, r.Limit)
}

// SendsWithID lists the sends to one person that have an id, oldest first. The
// id "" finds those that have none.
func (tx *Tx) SendsWithID(spelling, id string) []Send {
	return tx.sendsIn(idSendsBucket, idPrefix(spelling, id), nil, 0)
}

// sendsIn reads the sends whose keys follow prefix in the keys of a bucket.
func (tx *Tx) sendsIn(index string, prefix, from []byte, limit int) (list []Send) {
	sends := tx.bucket(sendsBucket)
	for indexKey := range tx.bucket(index).scan(prefix, slices.Concat(prefix, from)) {
		key := bytes.Clone(indexKey[len(prefix):])
		s := decodeJSON[Send](sends, sends.get(key))
		s.key = key
		list = append(list, s)
		if len(list) == limit {
			break
		}
	}
	return list
}

// indexSends makes the indexes and the counter of a ledger that has none.
func (tx *Tx) indexSends() {
	sends := tx.Sends(SendRange{})
	for _, s := range sends {
		const timeSize = 8
		tx.raise(lastSendCounter, int64(binary.BigEndian.Uint64(s.key[timeSize:])))
	}
	for index, keyOf := range map[string]func(*Send) []byte{
		personSendsBucket: (*Send).personKey,
		idSendsBucket:     (*Send).idKey,
	} {
		keys := make([][]byte, len(sends))
		for i := range sends {
			keys[i] = keyOf(&sends[i])
		}
		// bbolt splits pages only at commit, so keys in random order would take quadratic time.
		slices.SortFunc(keys, bytes.Compare)
		for _, key := range keys {
			tx.bucket(index).put(key, []byte{})
		}
	}
}
