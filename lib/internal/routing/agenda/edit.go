package agenda

import (
	"cmp"
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/language/me"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/routing/recur"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// This file has what is done to entries by the user's command.

// Drop has an item's entries taken off the calendar for good, and reports whether it has any.
// The caller saves the item.
func Drop(tx *store.Tx, it *item.Item, by triage.Closer) (found bool) {
	for _, e := range entriesOf(tx, it) {
		if wanted(e) == nil && isUnwritten(e) {
			continue
		}
		found = true
		e.Dropped = by
		tx.PutEntry(e)
		it.OweRemoval(e.Calendar)
	}
	return found
}

// Restore undoes what a correction dropped. The caller saves the item.
func Restore(tx *store.Tx, it *item.Item) {
	for _, e := range entriesOf(tx, it) {
		if e.Dropped == triage.ClosedByCorrection {
			e.Dropped = ""
			tx.PutEntry(e)
			it.RegisterAgain()
			it.OweCalendar(e.Calendar)
		}
	}
}

// Adopt makes the entry of an item that the first release registered, or still owes to a
// calendar. That release wrote just the title and the times of the item's verdict.
func Adopt(tx *store.Tx, it *item.Item) {
	row := it.CalendarRow()
	if row == nil || it.Pruned || !it.OnCalendar() || len(tx.EntriesUnder(messageKey(idOf(it)))) > 0 {
		return
	}
	m := newMessage(new(record.Of(tx, it)), me.Names{})
	if m.Verdict.Event == nil {
		return
	}
	n := m.notice(m.Verdict.Event)
	n.From = ""
	e := store.Entry{
		Key: entryKey(m.id(), 1), Notices: []store.Notice{n}, Sender: m.From, Wanted: true, Calendar: row.Destination(),
	}
	switch {
	case it.EventID != "":
		e.Written = eventOf(&e)
		e.Filed.ID = it.EventID
	case row.MaybeRepeat || row.Status == triage.Sending:
		e.Tried = []triage.Event{*eventOf(&e)}
	}
	file(tx, &e, m)
}

// Export returns an item's entries, for Import.
func Export(tx *store.Tx, it *item.Item) (entries []store.Entry) {
	for _, e := range entriesOf(tx, it) {
		e.Owner = ""
		entries = append(entries, *e)
	}
	return entries
}

// Import stores the entries of an imported record, unless the file has them.
func Import(tx *store.Tx, r *triage.Record, entries []store.Entry) {
	for _, e := range entries {
		if stored, found := tx.Entry(e.Key); found {
			e = stored
		}
		if len(e.Notices) > 0 {
			file(tx, &e, newMessage(r, me.Names{}))
		}
	}
}

// Prune forgets the entries of a source, or of all, of which nothing has been said or has
// started since a time.
func Prune(tx *store.Tx, source string, before time.Time) {
	for _, e := range tx.Entries() {
		isRecent := slices.ContainsFunc(e.Notices, func(n store.Notice) bool {
			return n.Sent.After(before) || n.Occurrence.After(before) || recur.IsAhead(&n.Event, before)
		})
		isSource := cmp.Or(source, e.Messages[0].Source) == e.Messages[0].Source
		isOnCalendar := e.Written != nil && recur.IsAhead(e.Written, before) // its removal may be owed
		if !isRecent && !isOnCalendar && isSource && len(e.Tried) == 0 {
			tx.DeleteEntry(&e)
		}
	}
}
