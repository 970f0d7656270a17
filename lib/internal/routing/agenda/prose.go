package agenda

import (
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/language/dates"
	"github.com/judge/judge/lib/internal/routing/recur"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// readProse takes in a message with no markup. Sent and INBOX are read one after the
// other, so the rest of its thread may have come first, and is then read again.
func (b *Book) readProse(m *message) {
	if !b.revise(m) && !b.agree(m) {
		b.announce(m)
	}
	if len(b.drafts) == 0 && m.Verdict.Event == nil {
		return
	}
	for _, later := range b.laterTurns(m) {
		effects := map[*draft]triage.Effect{}
		for _, d := range b.drafts {
			effects[d] = d.effect
		}
		if !b.revise(later) {
			b.agree(later)
		}
		// The user has heard of the later message already. Only what it changes counts now.
		b.drafts = slices.DeleteFunc(b.drafts, func(d *draft) bool {
			effect, wasDrafted := effects[d]
			d.effect = effect
			return !wasDrafted && sameEvent(d.before, eventOf(&d.Entry))
		})
	}
}

// readEdit follows a new revision of a message that made an entry, and reports whether it is one.
func (b *Book) readEdit(m *message) bool {
	made := slices.DeleteFunc(b.under(messageKey(m.id())), func(e *store.Entry) bool {
		return e.Messages[0] != m.id() || eventOf(e) == nil
	})
	if len(made) != 1 {
		return false
	}
	d := b.draftOf(made[0])
	switch {
	case b.wants(m) && m.Verdict.Event.Start.After(b.Now):
		n := m.notice(m.Verdict.Event)
		n.Sequence = leading(&d.Entry).Sequence + 1 // an edit may keep the time of the original
		take(&d.Entry, n)
	case !b.revise(m):
		d.effect = triage.EntryLeft
	}
	return true
}

// announce takes in a message that names an event: a new one, or one that has an entry.
func (b *Book) announce(m *message) {
	o := m.Verdict.Event
	if o == nil || o.Start.IsZero() || m.isMine() {
		return
	}
	wanted := b.wants(m)
	isEvent := m.Verdict.Category == triage.Appointment || wanted
	if !isEvent && (m.Verdict.Category == triage.EventChange || !m.isReminder()) {
		return
	}
	n := m.notice(o)
	if e := b.entryAt(m, &n); e != nil {
		b.repeat(b.draftOf(e), m, n, wanted)
		return
	}
	if !wanted || !b.admits(&n.Notice) {
		return
	}
	// Another time in the thread of an entry may replace it or add to it. The user is told.
	if rivals := b.standingInThread(m); len(rivals) > 0 {
		b.draftOf(rivals[0]).effect = triage.EntryLeft
		return
	}
	b.add(m, n)
}

func (b *Book) add(m *message, n store.Notice) *draft {
	d := b.newDraft(m)
	d.Wanted = true
	d.effect = triage.EntryKnown
	take(&d.Entry, n)
	return d
}

// repeat takes in a message that names an entry's event, at its time or at one that it had.
func (b *Book) repeat(d *draft, m *message, n store.Notice, wanted bool) {
	event := eventOf(&d.Entry)
	isCurrent := event != nil && (startsAt(event, n.Start) || m.namesBooking(&d.Entry))
	isStale := leading(&d.Entry).Sent.After(n.Sent)
	switch {
	case isCurrent && b.asksMore(m, &d.Entry):
		d.effect = triage.EntryAsks
	case isCurrent || isStale:
		d.effect = triage.EntryKnown
	case event == nil && wanted && !m.isReminder() && b.admits(&n.Notice) && m.speaksFor(&d.Entry, false):
		move(&d.Entry, m, n.Start, n.End) // it is on again
	case wanted:
		d.effect = triage.EntryLeft
	}
}

// standingInThread returns the entries of a message's thread that are still to come.
func (b *Book) standingInThread(m *message) []*store.Entry {
	entries := b.under(m.threadKeys()...)
	for _, d := range b.drafts {
		if len(d.Messages) == 0 { // it is new, and under no key yet
			entries = append(entries, &d.Entry)
		}
	}
	return slices.DeleteFunc(entries, func(e *store.Entry) bool { return !stands(e, m.ReceivedAt) })
}

func stands(e *store.Entry, at time.Time) bool {
	event := eventOf(e)
	return event != nil && recur.IsAhead(event, at)
}

// speaksFor reports whether the sender's word can move or cancel an entry's event. A guest
// who cannot come cancels nothing, and the user speaks only for what was agreed in prose.
func (m *message) speaksFor(e *store.Entry, inThread bool) bool {
	if m.isMine() {
		return inThread && leading(e).UID == "" && leading(e).Reservation == ""
	}
	return m.isFrom(e.Sender) || (m.sender.Address != "" && m.sender.Address == leading(e).Organizer)
}

// revise follows a move or a cancellation, and reports whether the message is one. Outside
// its thread it has to say which event it means.
func (b *Book) revise(m *message) bool {
	if m.Invitation != nil {
		return false
	}
	inThread := b.standingInThread(m)
	if (len(inThread) == 0 && !b.hasAny(m.partyKeys())) || !m.mayRevise() {
		return false
	}
	type match struct {
		entry *store.Entry
		dates.Revision
	}
	var matches []match
	seen := map[string]bool{}
	for i, e := range slices.Concat(inThread, b.under(m.partyKeys()...)) {
		isInThread := i < len(inThread)
		if seen[e.Key] || !stands(e, m.ReceivedAt) || eventOf(e).Recurs() || !m.speaksFor(e, isInThread) {
			continue
		}
		seen[e.Key] = true
		revision := dates.Revise(m.read().AsWritten(b.Zone), m.read().Body, b.standing(e, m), b.Zone)
		isMassMail := m.signs.Has(triage.BulkMail | triage.ListMail | triage.Promotion)
		isMeant := isInThread || revision.NamesDate || m.namesBooking(e) || (revision.NamesIt && !isMassMail)
		if revision.Kind != dates.Unchanged && isMeant {
			matches = append(matches, match{entry: e, Revision: revision})
		}
	}
	if slices.ContainsFunc(matches, func(x match) bool { return x.NamesDate }) {
		matches = slices.DeleteFunc(matches, func(x match) bool { return !x.NamesDate })
	}
	endsBooking := !slices.ContainsFunc(matches, func(x match) bool { return x.Kind != dates.Off || !m.namesBooking(x.entry) })
	if len(matches) == 0 || (len(matches) > 1 && !endsBooking) {
		return false
	}
	for _, x := range matches {
		d := b.draftOf(x.entry)
		d.effect = max(d.effect, triage.EntryKnown)
		if x.Kind == dates.Moved {
			move(&d.Entry, m, x.Start, x.End)
		} else {
			cancel(&d.Entry, m)
		}
	}
	return true
}

func (b *Book) hasAny(keys []store.EventKey) bool {
	return slices.ContainsFunc(keys, func(key store.EventKey) bool { return len(b.tx.EntriesUnder(key)) > 0 })
}

// standing describes an entry's event to the reader of dates.
func (b *Book) standing(e *store.Entry, m *message) dates.Standing {
	event := leading(e) // it may be off
	words := []string{event.Title, event.Location, e.Sender}
	for _, old := range b.earlier(e, m) {
		words = append(words, old.gist())
	}
	return dates.Standing{
		Start: event.Start, AllDay: event.AllDay, Words: strings.Join(words, "\n"), IsSaidToChange: m.isChange(),
	}
}

func (m *message) namesBooking(e *store.Entry) bool {
	const shortestTelling = 4 // a shorter number is in any text
	number := leading(e).Reservation
	return len(number) >= shortestTelling && (strings.Contains(m.Subject, number) || strings.Contains(m.Text, number))
}

// amended returns an entry's leading notice as of the time of a message.
func amended(e *store.Entry, m *message) store.Notice {
	n := *leading(e)
	n.Stamp = time.Time{}
	n.Sent = m.ReceivedAt
	return n
}

// move gives an entry a new start. Without an end it keeps its length.
func move(e *store.Entry, m *message, start, end time.Time) {
	n := amended(e, m)
	if end.IsZero() && !n.End.IsZero() {
		end = start.Add(n.End.Sub(n.Start))
	}
	n.Start = start
	n.End = end
	n.Cancelled = false
	take(e, n)
}

func cancel(e *store.Entry, m *message) {
	n := amended(e, m)
	n.Cancelled = true
	take(e, n)
}
