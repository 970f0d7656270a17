package store

import (
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/triage"
)

const (
	entriesBucket   = "entries"    // Entry.Key → Entry
	entryKeysBucket = "entry_keys" // EventKey → keys of entries
	turnsBucket     = "turns"      // EventKey of a thread → numbers of its latest items
)

// An Entry is all that is known of one event, and of what the calendar has of it.
type Entry struct {
	// Key and UID are those of its triage.Event. They name it in the calendar, and never change.
	Key string `json:"key"`
	UID string `json:"uid,omitempty"`
	// Notices has the latest word on the event or series, and on each single occurrence.
	Notices []Notice `json:"notices"`
	// Sender is whoever first told the user of it.
	Sender string `json:"sender,omitempty"`
	// Messages are the first and the latest of those about it.
	Messages []MessageID `json:"messages"`
	// Wanted says that one of them was fit for the calendar. Dropped is set once the
	// user has taken it off.
	Wanted  bool          `json:"wanted,omitempty"`
	Dropped triage.Closer `json:"dropped,omitempty"`

	Calendar item.Destination `json:"calendar,omitzero"`
	Filed    triage.Filed     `json:"filed,omitzero"`
	// Written is what the calendar last took, and Tried what it may have taken since.
	Written   *triage.Event  `json:"written,omitempty"`
	Tried     []triage.Event `json:"tried,omitempty"`
	MayBeGone bool           `json:"may_be_gone,omitempty"`
	// Owner is the process that is changing it in the calendar.
	Owner string `json:"owner,omitempty"`
}

// A Notice is a triage.Notice with the time of the message that brought it.
type Notice struct {
	triage.Notice
	Sent time.Time `json:"sent"`
}

// A MessageID names a message, in all its revisions.
type MessageID struct {
	Source string `json:"source"`
	ItemID string `json:"item_id"`
}

// Revisions returns the items of a message, oldest first.
func (tx *Tx) Revisions(id MessageID) []item.Item {
	return slices.DeleteFunc(tx.WithID(id.ItemID), func(it item.Item) bool { return it.Source != id.Source })
}

// Entry returns the entry with this key.
func (tx *Tx) Entry(key string) (Entry, bool) {
	return getJSON[Entry](tx.bucket(entriesBucket), []byte(triage.Hash(key)))
}

// Entries returns them all.
func (tx *Tx) Entries() []Entry { return allJSON[Entry](tx.bucket(entriesBucket)) }

// PutEntry saves an entry.
func (tx *Tx) PutEntry(e *Entry) { putJSON(tx.bucket(entriesBucket), []byte(triage.Hash(e.Key)), e) }

// DeleteEntry forgets an entry. The keys that it is under then find nothing.
func (tx *Tx) DeleteEntry(e *Entry) { tx.bucket(entriesBucket).delete([]byte(triage.Hash(e.Key))) }

// An EventKey is a hash of whatever an event is recognised by.
type EventKey string

// NewEventKey returns the key of these parts.
func NewEventKey(parts ...string) EventKey { return EventKey(triage.Hash(parts...)) }

// EntriesUnder returns the keys of the entries under an EventKey, the latest last.
func (tx *Tx) EntriesUnder(key EventKey) []string {
	keys, _ := getJSON[[]string](tx.bucket(entryKeysBucket), []byte(key))
	return keys
}

// PutEntriesUnder puts entries, by their keys, under an EventKey.
func (tx *Tx) PutEntriesUnder(key EventKey, entries []string) {
	putJSON(tx.bucket(entryKeysBucket), []byte(key), entries)
}

// Turns returns the numbers of the latest replies in a thread.
func (tx *Tx) Turns(thread EventKey) []uint64 {
	return getCoded(tx.bucket(turnsBucket), []byte(thread), (*codec).numbers)
}

// PutTurns saves them.
func (tx *Tx) PutTurns(thread EventKey, seqs []uint64) {
	putCoded(tx.bucket(turnsBucket), []byte(thread), seqs, (*codec).numbers)
}
