package store

import (
	"bytes"
	"encoding/binary"

	"github.com/judge/judge/lib/internal/routing/item"
)

// The mail of each open item is looked for at every run, to see whether the user has
// dealt with it. These say where, and lose an item's entries as soon as it is closed.
const (
	locationsBucket = "locations"      // feed, location and seq → nothing
	locatedBucket   = "item_locations" // seq, location and feed → nothing
	departedBucket  = "departed"       // seq of an item that closed because its mail had left → 1
)

// A Location is where a feed keeps a mail. The zero Location is none.
type Location uint64

const locationLen = 8

// NewLocation returns the location of a mail's number. A mailbox that is rebuilt has
// another generation, in which the old numbers mean nothing.
func NewLocation(generation, number uint32) Location {
	return Location(generation)<<32 | Location(number)
}

// Generation returns what NewLocation was given.
func (l Location) Generation() uint32 { return uint32(l >> 32) }

// Number returns what NewLocation was given.
func (l Location) Number() uint32 { return uint32(l) }

// A Copy is an open item's mail in one feed.
type Copy struct {
	Feed     string // its Key
	Location Location
	Seq      uint64
}

func feedPrefix(feed string) []byte { return []byte(feed + ":") }

func (c Copy) byFeed() []byte {
	return appendSeq(binary.BigEndian.AppendUint64(feedPrefix(c.Feed), uint64(c.Location)), c.Seq)
}

func (c Copy) byItem() []byte {
	return append(binary.BigEndian.AppendUint64(seqKey(c.Seq), uint64(c.Location)), c.Feed...)
}

// AddCopy notes where the mail of an item is, which must be open.
func (tx *Tx) AddCopy(c Copy) {
	tx.bucket(locationsBucket).put(c.byFeed(), nil)
	tx.bucket(locatedBucket).put(c.byItem(), nil)
}

// RemoveCopy undoes AddCopy.
func (tx *Tx) RemoveCopy(c Copy) {
	tx.bucket(locationsBucket).delete(c.byFeed())
	tx.bucket(locatedBucket).delete(c.byItem())
}

// CopiesIn lists those in a feed, in the order of their locations.
func (tx *Tx) CopiesIn(feed string) (copies []Copy) {
	b := tx.bucket(locationsBucket)
	prefix := feedPrefix(feed)
	for key := range b.scan(prefix, nil) {
		if len(key) != len(prefix)+locationLen+seqLen {
			b.damaged()
			return nil
		}
		location := Location(binary.BigEndian.Uint64(key[len(prefix):]))
		copies = append(copies, Copy{Feed: feed, Location: location, Seq: seqOf(key)})
	}
	return copies
}

// CopiesOf lists those of an item.
func (tx *Tx) CopiesOf(seq uint64) (copies []Copy) {
	b := tx.bucket(locatedBucket)
	prefix := seqKey(seq)
	for key := range b.scan(prefix, nil) {
		rest := bytes.TrimPrefix(key, prefix)
		if len(rest) < locationLen {
			b.damaged()
			return nil
		}
		location := Location(binary.BigEndian.Uint64(rest))
		copies = append(copies, Copy{Feed: string(rest[locationLen:]), Location: location, Seq: seq})
	}
	return copies
}

// Locate is AddCopy for the mail that a record's cursor names, if its item is open.
func (tx *Tx) Locate(it *item.Item, cursor string) {
	if !it.Open() {
		return
	}
	if c, ok := ParseCursor(cursor); ok && c.Location != 0 && c.FileID == tx.FileID() {
		tx.AddCopy(Copy{Feed: c.Feed, Location: c.Location, Seq: it.Seq})
	}
}

// MarkDeparted notes that an item was closed because its own mail had left.
func (tx *Tx) MarkDeparted(seq uint64) { tx.bucket(departedBucket).put(seqKey(seq), []byte{1}) }

// Departed reports whether MarkDeparted was called since the item was last open.
func (tx *Tx) Departed(seq uint64) bool { return tx.bucket(departedBucket).get(seqKey(seq)) != nil }

func (tx *Tx) indexCopies(old, it *item.Item) {
	if old.Open() && !it.Open() {
		for _, c := range tx.CopiesOf(it.Seq) {
			tx.RemoveCopy(c)
		}
	}
	if old.Seq != 0 && (it.Open() || it.Pruned) && tx.Departed(it.Seq) {
		tx.bucket(departedBucket).delete(seqKey(it.Seq))
	}
}
