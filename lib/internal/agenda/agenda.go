// Package agenda remembers which item last said what about the calendar, so that
// a reminder of an event does not put it there twice.
package agenda

import (
	"cmp"

	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/item"
	"github.com/judge/judge/lib/internal/people"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// registeredKey finds the registered revision of a message.
func registeredKey(r *triage.Record) store.EventKey {
	return store.NewEventKey("identity", r.Source, r.ItemID)
}

// changeKey finds a sender's latest message that moved or cancelled something.
func changeKey(r *triage.Record) store.EventKey {
	return store.NewEventKey("change", people.One(r.From).ID())
}

// What can have been done about an event. They are part of stored keys.
const (
	registered = "registered"
	told       = "told"
)

// eventKey is what the reminders of one event share. With no sender, the title
// has to agree instead, or two appointments at one hour would become one.
func eventKey(done string, r *triage.Record) store.EventKey {
	who := cmp.Or(people.One(r.From).ID(), "\x00"+wording.Title(r))
	return store.NewEventKey(done, who, r.Verdict.Event.Start.UTC().String())
}

func hasClearEvent(r *triage.Record) bool { return r.Verdict.Event != nil && r.Verdict.Event.Clear }

// Recall adds to facts what the calendar already has of r.
func Recall(tx *store.Tx, r *triage.Record, match store.Match, facts *triage.Facts) {
	if match != store.Unknown {
		earlier, _ := tx.Event(registeredKey(r))
		facts.Registered = earlier.OnCalendar()
	}
	if !facts.Calendar || !hasClearEvent(r) {
		return
	}
	first, _ := tx.Event(eventKey(registered, r))
	facts.KnownEvent = first.OnCalendar()
	if !facts.KnownEvent {
		return
	}
	// After a cancellation the user may have deleted the entry, so the same hour
	// is news once more. They are told, and the calendar is left to them.
	change, _ := tx.Event(changeKey(r))
	lastTold, _ := tx.Event(eventKey(told, r))
	if r.Verdict.Action && change.Seq > max(first.Seq, lastTold.Seq) {
		facts.Registered = true
	}
}

// Remember notes what a stored item means for later messages about its event.
func Remember(tx *store.Tx, r *triage.Record, it *item.Item) {
	if it.OnCalendar() {
		tx.PutEvent(registeredKey(r), it)
		if hasClearEvent(r) {
			tx.PutEvent(eventKey(registered, r), it)
		}
		return
	}
	if it.Why != triage.WhyCalendarUnchanged {
		return
	}
	if r.Verdict.Category == triage.EventChange {
		tx.PutEvent(changeKey(r), it)
	} else if hasClearEvent(r) {
		tx.PutEvent(eventKey(told, r), it)
	}
}
