package agenda

import (
	"cmp"
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/internal/verdict/people"
	"github.com/judge/judge/lib/internal/verdict/people/site"
	"github.com/judge/judge/lib/triage"
)

// readMarkup takes in the notices of an invitation or a booking.
func (b *Book) readMarkup(m *message) {
	wanted := b.wants(m)
	for _, told := range m.Invitation.Notices {
		n := store.Notice{Notice: told, Sent: m.ReceivedAt}
		n.From = cmp.Or(n.From, m.From)
		n.Title = cmp.Or(n.Title, m.title())
		var drafts []*draft
		if m.Invitation.IsBooking() {
			drafts = b.booked(m, &n)
		} else {
			drafts = []*draft{b.invited(m, &n)}
		}
		for _, d := range drafts {
			b.apply(d, m, n, wanted)
		}
	}
}

func (b *Book) apply(d *draft, m *message, n store.Notice, wanted bool) {
	if !m.mayChange(&d.Entry, &n) {
		isCopy := d.before != nil && !n.Cancelled && startsAt(d.before, n.Start)
		d.effect = max(d.effect, triage.EntryLeft)
		if isCopy {
			d.effect = triage.EntryKnown
		}
		return
	}
	take(&d.Entry, n)
	d.Wanted = d.Wanted || (wanted && b.admits(&n.Notice))
	if !d.Wanted {
		return
	}
	d.effect = max(d.effect, triage.EntryKnown)
	// An invitation repeats its whole description each time, and only its guests are asked.
	if m.Invitation.IsBooking() && d.before != nil && b.asksMore(m, &d.Entry) {
		d.effect = max(d.effect, triage.EntryAsks)
	}
}

// readAnswer takes an event that the user has declined off the calendar, until they answer
// otherwise. Anybody else's answer changes nothing.
func (b *Book) readAnswer(m *message) {
	if !m.signs.Has(triage.FromMe) || m.Invitation.Method != "REPLY" {
		return
	}
	for _, told := range m.Invitation.Notices {
		n := store.Notice{Notice: told, Sent: m.ReceivedAt}
		known := b.under(identityKey(&told, m.sender))
		if n.UID == "" || (len(known) == 0 && (!n.Declined || !n.Occurrence.IsZero())) {
			continue
		}
		n.Cancelled = true
		switch {
		case len(known) == 0: // the invitation is yet to be read, and any will replace this notice
			d := b.newDraft(m)
			d.UID = n.UID
			d.Dropped = triage.ClosedByReply
			n.Sequence = -1
			take(&d.Entry, n)
		case n.Declined && !n.Occurrence.IsZero():
			take(&b.draftOf(known[0]).Entry, n)
		case n.Declined:
			b.draftOf(known[0]).Dropped = triage.ClosedByReply
		case known[0].Dropped == triage.ClosedByReply && n.Occurrence.IsZero():
			b.draftOf(known[0]).Dropped = ""
		}
	}
}

// mayChange reports whether a notice comes from the event's organiser. Anybody can write
// any organiser into an invitation, so it is the sender of the mail who counts.
func (m *message) mayChange(e *store.Entry, n *store.Notice) bool {
	if len(e.Notices) == 0 {
		return true
	}
	organizer := leading(e).Organizer
	if organizer == "" {
		return m.isFrom(e.Sender) || m.From == e.Sender || identityKey(&leading(e).Notice, m.sender) == ""
	}
	isDelegate := m.sender.Address == n.SentBy && site.Of(m.sender) == site.Of(people.One(organizer)) && !site.IsPublicProvider(m.sender)
	speaksForIt := m.sender.Address == organizer || m.sender.ID() == people.One(e.Sender).ID() || isDelegate
	return speaksForIt && (n.Organizer == organizer || n.Organizer == "")
}

// invited returns the draft of the entry that a notice of iCalendar is about.
func (b *Book) invited(m *message, n *store.Notice) *draft {
	isIt := func(d *draft) bool { return n.UID != "" && len(d.Notices) > 0 && leading(&d.Entry).UID == n.UID }
	if i := slices.IndexFunc(b.drafts, isIt); i >= 0 {
		return b.drafts[i]
	}
	if known := b.under(identityKey(&n.Notice, m.sender)); len(known) > 0 {
		d := b.draftOf(known[0])
		// A word that never reached the calendar does not keep the organiser out.
		if !d.Wanted && m.sender.Address == n.Organizer && people.One(d.Sender).Address != n.Organizer {
			d.Notices = nil
			d.Sender = m.From
		}
		n.Organizer = cmp.Or(n.Organizer, organizerOf(&d.Entry))
		return d
	}
	if e := b.unidentified(m, n); e != nil {
		return b.draftOf(e)
	}
	d := b.newDraft(m)
	d.UID = n.UID
	return d
}

func organizerOf(e *store.Entry) string {
	if len(e.Notices) == 0 {
		return ""
	}
	return leading(e).Organizer
}

// unidentified returns the entry that has a notice's event without knowing its UID or
// number: it was made from prose, or by the first release.
func (b *Book) unidentified(m *message, n *store.Notice) *store.Entry {
	isOther := func(e *store.Entry) bool {
		isTaken := slices.ContainsFunc(b.drafts, func(d *draft) bool { return d.Key == e.Key })
		// A booking and a calendar file may be for one event. Two UIDs never are.
		old := leading(e)
		hasOwnIdentity := (old.UID != "" && n.UID != "") || (old.Reservation != "" && n.Reservation != "")
		return isTaken || hasOwnIdentity || eventOf(e) == nil || eventOf(e).Recurs()
	}
	if !n.Occurrence.IsZero() {
		return nil
	}
	for _, e := range slices.DeleteFunc(b.under(startKey(n.Start)), isOther) {
		if leading(e).Start.Equal(n.Start) && b.isAbout(m, n.Title, e) {
			return e
		}
	}
	if n.Sequence == 0 && !n.Cancelled {
		return nil
	}
	namesakes := slices.DeleteFunc(b.under(slices.Concat(m.threadKeys(), m.partyKeys())...), func(e *store.Entry) bool {
		return isOther(e) || !m.isFrom(e.Sender) || !leading(e).Start.After(m.ReceivedAt) || !sameTitle(leading(e).Title, n.Title)
	})
	if len(namesakes) != 1 {
		return nil
	}
	return namesakes[0]
}

// booked returns the drafts of the entries that a booking's notice is about. It completes
// the notice with what earlier mails said, since a reminder says less.
func (b *Book) booked(m *message, n *store.Notice) (drafts []*draft) {
	legs := b.under(identityKey(&n.Notice, m.sender))
	if cancelsAll(n) && len(legs) > 0 {
		for _, e := range legs {
			drafts = append(drafts, b.draftOf(e))
		}
		return drafts
	}
	free := slices.DeleteFunc(slices.Clone(legs), func(e *store.Entry) bool {
		isTaken := slices.ContainsFunc(b.drafts, func(d *draft) bool { return d.Key == e.Key })
		isOnlyOne := len(legs) == 1 && len(m.Invitation.Notices) == 1
		return isTaken || !isSameLeg(leading(e), n, isOnlyOne)
	})
	if len(free) == 0 {
		return b.newlyBooked(m, n, legs)
	}
	distance := func(e *store.Entry) time.Duration { return leading(e).Start.Sub(n.Start).Abs() }
	slices.SortStableFunc(free, func(x, y *store.Entry) int { return cmp.Compare(distance(x), distance(y)) })
	d := b.draftOf(free[0])
	if old := leading(&d.Entry); old.Start.Equal(n.Start) {
		n.End = cmp.Or(n.End, old.End)
		n.Location = cmp.Or(old.Location, n.Location)
	}
	// A journey with a change of planes may have become a direct one.
	for _, e := range free[1:] {
		if isBypassed(leading(e), n) && m.mayChange(e, n) {
			cancel(&b.draftOf(e).Entry, m)
		}
	}
	return []*draft{d}
}

func (b *Book) newlyBooked(m *message, n *store.Notice, legs []*store.Entry) []*draft {
	if n.Cancelled && len(b.drafts) > 0 {
		return nil // it is what the rest of the mail replaces
	}
	if e := b.unidentified(m, n); e != nil {
		return []*draft{b.draftOf(e)}
	}
	d := b.newDraft(m)
	// The whole booking's cancellation may have been read first.
	if i := slices.IndexFunc(legs, func(e *store.Entry) bool { return cancelsAll(leading(e)) && m.isFrom(e.Sender) }); i >= 0 {
		take(&d.Entry, *leading(legs[i]))
	}
	return []*draft{d}
}

func cancelsAll(n *store.Notice) bool { return n.Cancelled && n.Start.IsZero() && n.Origin == "" }

// rebookedWithin is how far a leg may move and still be taken for the same one, by another route.
const rebookedWithin = 2 * clock.Day

func isSameLeg(old, n *store.Notice, isOnlyOne bool) bool {
	if n.Origin == "" || old.Origin == "" {
		return old.Title == n.Title || isOnlyOne
	}
	sameOrigin := old.Origin == n.Origin
	sameDestination := old.Destination == n.Destination
	isNear := old.Start.Sub(n.Start).Abs() < rebookedWithin
	return (sameOrigin && sameDestination) || (isNear && !n.Cancelled && (sameOrigin || sameDestination))
}

func isBypassed(old, n *store.Notice) bool {
	return !n.Cancelled && n.Origin != "" && (old.Origin == n.Origin) != (old.Destination == n.Destination)
}
