package store

import (
	"bytes"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/judge/judge/lib/internal/verdict/people"
)

// These hold hashes and times, and no name or address.
const (
	contactsBucket = "contacts" // people.Key → people.Contact
	threadsBucket  = "threads"  // people.Key → people.Thread
)

func peopleKey(key people.Key) []byte { return binary.BigEndian.AppendUint64(nil, uint64(key)) }

// Contact returns what has passed between the user and an address.
func (tx *Tx) Contact(key people.Key) people.Contact {
	return getCoded(tx.bucket(contactsBucket), peopleKey(key), (*codec).contact)
}

// Thread returns what is known of a message or a thread.
func (tx *Tx) Thread(key people.Key) people.Thread {
	return getCoded(tx.bucket(threadsBucket), peopleKey(key), (*codec).thread)
}

// Remember adds a memory to the stored one.
func (tx *Tx) Remember(mem *people.Memory) {
	for _, key := range slices.Sorted(maps.Keys(mem.Contacts)) {
		putCoded(tx.bucket(contactsBucket), peopleKey(key), tx.Contact(key).With(mem.Contacts[key]), (*codec).contact)
	}
	for _, key := range slices.Sorted(maps.Keys(mem.Threads)) {
		putCoded(tx.bucket(threadsBucket), peopleKey(key), tx.Thread(key).With(mem.Threads[key]), (*codec).thread)
	}
}

func (c *codec) contact(contact *people.Contact) {
	c.optionalTimes(&contact.FirstWritten)
	codeList(c, &contact.Heard, (*codec).stamp)
	codeList(c, &contact.Answered, (*codec).stamp)
}

func (c *codec) stamp(s *people.Stamp) {
	s.Message = people.Key(c.number(uint64(s.Message)))
	s.At = int64(c.number(uint64(s.At)))
}

func (c *codec) thread(t *people.Thread) {
	c.flags(&t.Mine)
	c.optionalTimes(&t.FirstMine, &t.LastOther)
}

// getCoded reads a value that putCoded wrote. One that is not there is zero.
func getCoded[T any](b *bucket, key []byte, code func(*codec, *T)) T {
	return decodeCoded(b, b.get(key), code)
}

func decodeCoded[T any](b *bucket, data []byte, code func(*codec, *T)) (value T) {
	if data == nil {
		return value
	}
	c := codec{data: data, reading: true}
	code(&c, &value)
	if c.short {
		b.damaged()
	}
	return value
}

func putCoded[T any](b *bucket, key []byte, value T, code func(*codec, *T)) {
	var c codec
	code(&c, &value)
	if !bytes.Equal(c.data, b.get(key)) {
		b.put(key, c.data)
	}
}
