package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"time"
)

// A Send is one message that went out, or has a slot to. Its text is not kept.
type Send struct {
	ID        string    `json:"id,omitempty"` // unique for one recipient
	Recipient string    `json:"recipient"`
	Channel   string    `json:"channel,omitempty"`
	Topic     string    `json:"topic,omitempty"`
	At        time.Time `json:"at"`
	Reserved  bool      `json:"reserved,omitempty"` // nobody has confirmed it yet
}

const (
	sendsBucket          = "sends"           // time, serial → Send
	recipientSendsBucket = "sends_recipient" // recipient, key in sends → nothing
	sendIDsBucket        = "sends_id"        // recipient, id → key in sends
)

// AddSend puts a send in the ledger, even if its id is known.
func (tx *Tx) AddSend(s Send) {
	sends := tx.bucket(sendsBucket)
	if !sends.prepareWrite() {
		return
	}
	serial, err := sends.bolt.NextSequence()
	tx.fail(err)
	key := binary.BigEndian.AppendUint64(appendTime(nil, s.At), serial)
	putJSON(sends, key, s)
	tx.bucket(recipientSendsBucket).put(append(hashKey(s.Recipient), key...), []byte{})
	if s.ID != "" {
		tx.bucket(sendIDsBucket).put(sendIDKey(s), key)
	}
}

// RecordSend adds a real send once, and returns the ledger's entry for it. One
// with the id of a reservation takes that reservation's place.
func (tx *Tx) RecordSend(s Send) (entry Send, duplicate bool) {
	key := bytes.Clone(tx.bucket(sendIDsBucket).get(sendIDKey(s)))
	if key != nil {
		known, _ := getJSON[Send](tx.bucket(sendsBucket), key)
		if !known.Reserved {
			return known, true
		}
		s.Channel = cmp.Or(s.Channel, known.Channel)
		s.Topic = cmp.Or(s.Topic, known.Topic)
		tx.bucket(sendsBucket).delete(key)
		tx.bucket(recipientSendsBucket).delete(append(hashKey(s.Recipient), key...))
	}
	tx.AddSend(s)
	return s, false
}

// SendsSince lists the sends to a recipient, or to anyone for "", oldest first.
func (tx *Tx) SendsSince(recipient string, since time.Time) (list []Send) {
	sends := tx.bucket(sendsBucket)
	if recipient == "" {
		for _, value := range sends.scan(nil, appendTime(nil, since)) {
			list = append(list, decodeJSON[Send](sends, value))
		}
		return list
	}
	prefix := hashKey(recipient)
	for key := range tx.bucket(recipientSendsBucket).scan(prefix, appendTime(hashKey(recipient), since)) {
		list = append(list, decodeJSON[Send](sends, sends.get(key[len(prefix):])))
	}
	return list
}

// sendIDKey is the key of a send in sendIDsBucket.
func sendIDKey(s Send) []byte { return appendHash(hashKey(s.Recipient), s.ID, uniqueHashLen) }
