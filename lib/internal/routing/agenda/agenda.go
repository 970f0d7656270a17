// Package agenda keeps one entry for each event, and has it follow all that is said of
// that event: in invitations, in bookings and in prose, in whatever order they are read.
//
// A Book says what each message means for the entries. The outbox then brings the
// calendar in line with them, through Claim and Settle. A wrong entry is worse than a
// missing one, so an event whose time has become uncertain is taken off.
package agenda

import (
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/language/me"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/routing/recur"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/internal/verdict/people"
	"github.com/judge/judge/lib/triage"
)

// Options are what a Book goes by.
type Options struct {
	Preset triage.Preset
	Me     me.Names
	Zone   *time.Location
	Now    time.Time

	Calendar item.Destination
	// Edits says that the calendar takes whole events, and their changes.
	Edits bool
}

// A Book works on the entries of a state file for one transaction.
type Book struct {
	Options
	tx *store.Tx
	// batch has the messages of the transaction by their scoped ids, stored yet or not.
	batch map[string]*triage.Record
	// drafts are the entries that the message in hand concerns.
	drafts []*draft
}

// A draft is an entry that is being changed.
type draft struct {
	store.Entry
	before *triage.Event
	// wasDropped says that the user had taken it off the calendar.
	wasDropped bool
	// effect is the least that the message means for it, even if nothing changes.
	effect triage.Effect
}

// Open returns the book of a transaction.
func Open(tx *store.Tx, opts Options) *Book {
	return &Book{Options: opts, tx: tx, batch: map[string]*triage.Record{}}
}

// Expect tells of a message that is about to be read, since its answer may come first.
func (b *Book) Expect(r *triage.Record) { b.batch[people.Scoped(r.Source, r.ItemID)] = r }

// An Update is what a message did to the entries.
type Update struct {
	Effect triage.Effect
	// Owed says that the calendar has to follow.
	Owed bool
	// Occasion is set if the message does not give the new time by itself, as a yes does not.
	Occasion *triage.Occasion
}

// Read changes the entries as a message says. isEdit says that an earlier revision of it
// has been read. The caller then stores its item, and calls File.
func (b *Book) Read(r *triage.Record, isEdit bool) (u Update) {
	m := b.newMessage(r)
	b.drafts = nil
	switch {
	case m.isUntrusted():
	case m.Invitation.IsAnswer():
		b.readAnswer(m)
	case m.hasMarkup():
		b.readMarkup(m)
	case isEdit && b.readEdit(m):
	default:
		b.readProse(m)
	}
	for _, d := range b.drafts {
		effect, owed := b.finish(d, m)
		u.Effect = max(u.Effect, effect)
		u.Owed = u.Owed || owed
		if !m.hasMarkup() && (effect == triage.EntryAdded || effect == triage.EntryMoved) {
			u.Occasion = m.unsaid(eventOf(&d.Entry))
		}
	}
	if m.isMine() {
		u.Effect = triage.NoEffect // the user needs no telling
		if u.Owed {
			u.Effect = triage.EntryAgreed
		}
	}
	return u
}

// draftOf returns the one draft of an entry.
func (b *Book) draftOf(e *store.Entry) *draft {
	if i := slices.IndexFunc(b.drafts, func(d *draft) bool { return d.Key == e.Key }); i >= 0 {
		return b.drafts[i]
	}
	d := &draft{Entry: *e, before: eventOf(e), wasDropped: e.Dropped != ""}
	d.Notices = slices.Clone(e.Notices)
	b.drafts = append(b.drafts, d)
	return d
}

// newDraft starts an entry for an event that m is the first to name.
func (b *Book) newDraft(m *message) *draft {
	for n := 1; ; n++ {
		key := entryKey(m.id(), n)
		_, isStored := b.tx.Entry(key)
		if !isStored && !slices.ContainsFunc(b.drafts, func(d *draft) bool { return d.Key == key }) {
			return b.draftOf(&store.Entry{Key: key, Sender: m.From})
		}
	}
}

// finish stores a draft, and returns what its change means.
func (b *Book) finish(d *draft, m *message) (effect triage.Effect, owed bool) {
	after := eventOf(&d.Entry)
	effect = max(d.effect, difference(d.before, after, b.Now))
	if isUnwritten(&d.Entry) {
		d.Calendar = b.Calendar
	}
	isDropped := d.Dropped != ""
	changed := (!isDropped && !sameEvent(d.before, after)) || (after != nil && isDropped != d.wasDropped)
	owed = changed && b.canFollow(&d.Entry, wanted(&d.Entry))
	if !owed && effect >= triage.EntryAdded {
		effect = triage.EntryLeft
	}
	file(b.tx, &d.Entry, m)
	return effect, owed
}

// canFollow reports whether the calendar can be given an entry's new event, which is nil
// for none. Whether the user has edited the entry, only the calendar can tell.
func (b *Book) canFollow(e *store.Entry, event *triage.Event) bool {
	if e.Filed.Found || e.Calendar != b.Calendar {
		return false
	}
	return b.Edits || (isUnwritten(e) && (event == nil || isPlain(event)))
}

// admits reports whether a notice is fit to put its event on the calendar.
func (b *Book) admits(n *triage.Notice) bool {
	isCertain := !n.Cancelled && !n.Tentative && !n.Doubtful
	return isCertain && recur.IsAhead(&n.Event, b.Now) && (b.Edits || isPlain(&n.Event))
}

// under returns the entries under any of the keys, as they now stand.
func (b *Book) under(keys ...store.EventKey) []*store.Entry {
	entries := entriesUnder(b.tx, keys...)
	for _, d := range b.drafts {
		if i := slices.IndexFunc(entries, func(e *store.Entry) bool { return e.Key == d.Key }); i >= 0 {
			entries[i] = &d.Entry
		}
	}
	return entries
}
