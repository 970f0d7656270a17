package item

import (
	"cmp"
	"time"

	"github.com/judge/judge/lib/triage"
)

// A Listing is the part of a pending item that says whether it is listed at some time.
type Listing struct {
	Status    triage.Status
	DecidedAt time.Time
	// Dated is the message's time if that is after the decision, as when the clock was behind.
	Dated time.Time
	Times
}

// Listing returns that part of the item.
func (it *Item) Listing() Listing {
	l := Listing{Status: it.Status, DecidedAt: it.DecidedAt, Times: it.Times}
	if it.ReceivedAt.Unix() > it.DecidedAt.Unix() && !it.Pruned {
		l.Dated = it.ReceivedAt
	}
	return l
}

// A Lapse is the pending list's view of the clock. Lapsing and snoozing follow
// from the clock alone, and change no status.
type Lapse struct {
	Now time.Time
	// Review and Notified are how long items of these statuses stay listed.
	Review, Notified time.Duration
}

// NewLapse returns the Lapse at a time. A span that is 0 is the usual one.
func NewLapse(now time.Time, review, notified time.Duration) Lapse {
	return Lapse{Now: now, Review: cmp.Or(review, 7*day), Notified: cmp.Or(notified, 30*day)}
}

const day = 24 * time.Hour

// However old it is, an item stays this long after it is first shown, and after it
// falls due, so that the user can act on what they saw.
const (
	afterShown = day
	afterDue   = 7 * day
)

// Covers reports whether an item has left the list for good. One that is still
// queued never does.
func (l Lapse) Covers(item Listing) bool {
	if item.Status == triage.Queued {
		return false
	}
	if !item.Over.IsZero() && l.Now.After(item.Over) {
		return true
	}
	if item.Shown.IsZero() {
		return false
	}
	stays := l.Notified
	if item.Status == triage.InReview {
		stays = l.Review
	}
	isPast := func(t time.Time, span time.Duration) bool { return l.Now.Unix() > t.Add(span).Unix() }
	// Any sender can date a message far ahead, so its date counts only once it has come.
	began := item.DecidedAt
	if !item.Dated.IsZero() && !item.Dated.After(l.Now) {
		began = item.Dated
	}
	return isPast(began, stays) && isPast(item.SnoozedUntil, stays) &&
		isPast(item.Shown, min(stays, afterShown)) && isPast(item.Due, min(stays, afterDue))
}

// Lists reports whether an item is in the pending list now.
func (l Lapse) Lists(item Listing) bool {
	return !l.Now.Before(item.SnoozedUntil) && !l.Covers(item)
}

// Schedule takes from a verdict when the item is due, and when its event is over.
func (it *Item) Schedule(r *triage.Record, zone *time.Location) {
	it.Times.Due = r.Verdict.DueBy(zone)
	it.Times.Over = time.Time{}
	event := r.Verdict.Event
	isEvent := r.Verdict.Category == triage.Appointment || r.Verdict.Category == triage.EventChange
	recurs := r.Invitation != nil && r.Invitation.Recurring && !r.Invitation.Cancelled
	// A person's question still wants its answer when the day that it names has gone.
	asks := r.Verdict.Evidence.Has(triage.AsksSomething) && r.Invitation == nil
	if !isEvent || event == nil || recurs || (asks && !event.Clear) {
		return
	}
	// People say "today" in passing, in a mail that is about something else.
	isPersons := !r.Verdict.Evidence.Has(triage.FromMachine) && r.Invitation == nil
	if isPersons && event.Time == "" && event.Date == r.ReceivedAt.In(zone).Format(time.DateOnly) {
		return
	}
	over := event.End
	if date, err := time.ParseInLocation(time.DateOnly, event.Date, zone); err == nil && over.IsZero() {
		over = date.AddDate(0, 0, 1)
	}
	if event.Clear && event.End.IsZero() {
		over = event.Start.Add(time.Hour)
	}
	// A date that was past when it was written is not that of the event.
	if over.After(r.ReceivedAt) {
		it.Times.Over = over
	}
}
