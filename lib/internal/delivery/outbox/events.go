package outbox

import (
	"cmp"
	"slices"

	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/item"
	"github.com/judge/judge/lib/internal/language/me"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// Events remembers which item last said what about the calendar. It is a
// store.Tx, or what a dry run lays over one.
type Events interface {
	Event(store.EventKey) (item.Item, bool)
	PutEvent(store.EventKey, *item.Item)
}

func byIdentity(r *triage.Record) store.EventKey {
	return store.NewEventKey("identity", r.Source, r.ItemID)
}

func byChanger(r *triage.Record) store.EventKey {
	return store.NewEventKey("change", me.Sender(r.From))
}

// byStart is what reminders of one event share. With no sender, the title has
// to agree instead, or two appointments at one hour would become one.
func byStart(kind string, r *triage.Record) store.EventKey {
	return store.NewEventKey(kind, cmp.Or(me.Sender(r.From), "\x00"+wording.Title(r)), r.Verdict.Event.Start.UTC().String())
}

// onCalendar reports whether the calendar has an item's event, or may yet.
func onCalendar(it *item.Item) bool {
	return it.EventID != "" || it.Status == triage.Registered ||
		slices.ContainsFunc(it.Deliveries, func(d item.Delivery) bool { return d.Calendar && (d.Open() || d.MaybeRepeat) })
}

// Recall adds to facts what the calendar already has of r. Known says that some
// revision of it is stored.
func Recall(events Events, r *triage.Record, known bool, facts triage.Facts) triage.Facts {
	if known {
		it, _ := events.Event(byIdentity(r))
		facts.Registered = onCalendar(&it)
	}
	if !facts.Calendar || r.Verdict.Event == nil || !r.Verdict.Event.Clear {
		return facts
	}
	first, _ := events.Event(byStart("registered", r))
	if facts.KnownEvent = onCalendar(&first); facts.KnownEvent {
		// After a cancellation the same hour is news again, since the user may have
		// deleted the entry. They are told, and the calendar is left to them.
		change, _ := events.Event(byChanger(r))
		told, _ := events.Event(byStart("told", r))
		facts.Registered = facts.Registered || r.Verdict.Action && change.Seq > max(first.Seq, told.Seq)
	}
	return facts
}

// Remember notes what a stored item means for later messages about its event.
func Remember(events Events, r *triage.Record, it *item.Item) {
	timed := r.Verdict.Event != nil && r.Verdict.Event.Clear
	switch {
	case onCalendar(it):
		if events.PutEvent(byIdentity(r), it); timed {
			events.PutEvent(byStart("registered", r), it)
		}
	case it.Why != triage.WhyCalendarUnchanged:
	case r.Verdict.Category == triage.EventChange:
		events.PutEvent(byChanger(r), it)
	case timed:
		events.PutEvent(byStart("told", r), it)
	}
}
