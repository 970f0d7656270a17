package agenda

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/internal/verdict/people"
	"github.com/judge/judge/lib/internal/verdict/people/site"
	"github.com/judge/judge/lib/triage"
)

// This file has the keys under which an entry is found again.

// entryKey is the triage.Event.Key of the nth event that a message names.
func entryKey(id store.MessageID, n int) string {
	key := fmt.Sprintf("[%s,%s", jsonl.AppendString(nil, id.Source), jsonl.AppendString(nil, id.ItemID))
	if n > 1 {
		key += "," + strconv.Itoa(n)
	}
	return key + "]"
}

func messageKey(id store.MessageID) store.EventKey {
	return store.NewEventKey("message", id.Source, id.ItemID)
}

// startKey keeps finding an entry at a time that it has been moved from.
func startKey(start time.Time) store.EventKey {
	return store.NewEventKey("start", strconv.FormatInt(start.Unix(), 10))
}

// seriesKey has all the series, whose starts are too many to have keys.
func seriesKey() store.EventKey { return store.NewEventKey("series") }

// identityKey is that of an invitation's UID or a booking's number, or "" for neither.
func identityKey(n *triage.Notice, sender people.Person) store.EventKey {
	const shortestUnique = 5 // any restaurant may have a booking 12
	switch {
	case n.UID != "":
		return store.NewEventKey("uid", n.UID)
	case len(n.Reservation) >= shortestUnique:
		return store.NewEventKey("booking", n.Reservation)
	case n.Reservation != "":
		return store.NewEventKey("booking", n.Reservation, site.Of(sender))
	}
	return ""
}

// threadKeys are those of the message itself and of the conversation that it belongs to.
// A chat's thread may be a whole channel, so it does not count.
func (m *message) threadKeys() []store.EventKey {
	ids := []string{m.ItemID, m.InReplyTo}
	if m.IsMail() {
		ids = append(ids, m.Thread)
	}
	var keys []store.EventKey
	for _, id := range slices.Compact(ids) {
		if id != "" {
			keys = append(keys, store.NewEventKey("thread", people.Scoped(m.Source, id)))
		}
	}
	return keys
}

// partyKeys are those of whoever may be the same sender.
func (m *message) partyKeys() []store.EventKey {
	if m.From == "" || m.isMine() {
		return nil
	}
	keys := []store.EventKey{store.NewEventKey("sender", m.sender.ID())}
	if !site.IsPublicProvider(m.sender) {
		keys = append(keys, store.NewEventKey("site", site.Of(m.sender)))
	}
	return keys
}

// file stores an entry, under the keys of its event and of a message about it.
func file(tx *store.Tx, e *store.Entry, m *message) {
	const mostMessages = 8
	if !slices.Contains(e.Messages, m.id()) {
		e.Messages = append(e.Messages, m.id())
	}
	if len(e.Messages) > mostMessages {
		e.Messages = slices.Delete(e.Messages, 1, 2)
	}
	tx.PutEntry(e)

	keys := append(m.threadKeys(), messageKey(m.id()))
	if e.Wanted {
		keys = append(keys, m.partyKeys()...)
	}
	for _, n := range e.Notices {
		if key := identityKey(&n.Notice, people.One(e.Sender)); key != "" {
			keys = append(keys, key)
		}
		if e.Wanted && n.Recurs() {
			keys = append(keys, seriesKey())
		}
		if e.Wanted && !n.Start.IsZero() {
			keys = append(keys, startKey(n.Start))
		}
	}
	// The bound is on the work for each message. One mail may bring fifty events.
	const mostPerKey = 64
	for _, key := range keys {
		if entries := tx.EntriesUnder(key); !slices.Contains(entries, e.Key) {
			entries = append(entries, e.Key)
			tx.PutEntriesUnder(key, entries[max(len(entries)-mostPerKey, 0):])
		}
	}
}

func entriesUnder(tx *store.Tx, keys ...store.EventKey) []*store.Entry {
	var entries []*store.Entry
	seen := map[string]bool{}
	for _, key := range keys {
		for _, entryKey := range tx.EntriesUnder(key) {
			if seen[entryKey] {
				continue
			}
			seen[entryKey] = true
			if e, found := tx.Entry(entryKey); found {
				entries = append(entries, &e)
			}
		}
	}
	return entries
}
