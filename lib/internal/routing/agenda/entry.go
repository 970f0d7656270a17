package agenda

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/routing/recur"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// This file makes an event of an entry's notices. That depends only on which notices
// there have been, and not on their order.

// compareNotices orders two notices as RFC 5546 does, and then by the times of their mails.
func compareNotices(a, b *store.Notice) int {
	stamp := func(n *store.Notice) time.Time { return cmp.Or(n.Stamp, n.Sent) }
	return cmp.Or(cmp.Compare(a.Sequence, b.Sequence), stamp(a).Compare(stamp(b)), a.Sent.Compare(b.Sent))
}

// take keeps a notice unless the entry has a later one for the same occurrence. Of two
// that nothing tells apart, a cancellation holds.
func take(e *store.Entry, n store.Notice) {
	i := slices.IndexFunc(e.Notices, func(old store.Notice) bool { return old.Occurrence.Equal(n.Occurrence) })
	if i < 0 {
		e.Notices = append(e.Notices, n)
		slices.SortFunc(e.Notices, func(a, b store.Notice) int { return a.Occurrence.Compare(b.Occurrence) })
		return
	}
	order := compareNotices(&n, &e.Notices[i])
	if order > 0 || (order == 0 && !e.Notices[i].Cancelled) {
		e.Notices[i] = n
	}
}

// leading returns the notice for the whole event or, until there is one, for its first occurrence.
func leading(e *store.Entry) *store.Notice { return &e.Notices[0] }

func isOff(n *store.Notice) bool { return n.Cancelled || n.Doubtful }

// eventOf returns an entry's event as it now stands, or nil if it is off or was never wanted.
func eventOf(e *store.Entry) *triage.Event {
	if !e.Wanted || len(e.Notices) == 0 {
		return nil
	}
	var event *triage.Event
	if leading(e).Occurrence.IsZero() {
		event = withExceptions(leading(e), e.Notices[1:])
	} else {
		event = looseOccurrences(e.Notices)
	}
	if event == nil {
		return nil
	}
	event.Key = e.Key
	event.UID = e.UID
	const usualLength = time.Hour
	if !event.End.After(event.Start) && !event.AllDay {
		event.End = event.Start.Add(usualLength)
	}
	return event
}

func withExceptions(series *store.Notice, occurrences []store.Notice) *triage.Event {
	if isOff(series) {
		return nil
	}
	event := series.Event
	event.Added = slices.Clone(event.Added)
	event.Skipped = slices.Clone(event.Skipped)
	event.Exceptions = nil
	for _, n := range occurrences {
		isIt := func(t time.Time) bool { return recur.Same(&event, t, n.Occurrence) }
		isStale := compareNotices(&n, series) < 0
		switch {
		case isStale && (n.Onward || slices.ContainsFunc(event.Skipped, isIt)):
		case !recur.Has(&event, n.Occurrence) && (isStale || (isOff(&n) && !n.Onward)):
			// The series has been moved since, and its exceptions went with the old times.
		case isOff(&n) && !n.Occurrence.After(event.Start) && (n.Onward || !event.Recurs()):
			return nil
		case isOff(&n) && n.Onward:
			event.Rule = recur.EndBefore(&event, n.Occurrence)
			isLater := func(t time.Time) bool { return !t.Before(n.Occurrence) }
			event.Added = slices.DeleteFunc(event.Added, isLater)
			return tidy(&event) // the later occurrences are off, whatever was said of them
		case isOff(&n):
			event.Skipped = append(event.Skipped, n.Occurrence)
		case !event.Recurs() && isIt(event.Start):
			event = n.Event
			event.Occurrence = time.Time{}
		default:
			event.Skipped = slices.DeleteFunc(event.Skipped, isIt)
			if !recur.Has(&event, n.Occurrence) {
				event.Added = append(event.Added, n.Occurrence)
			}
			event.Exceptions = append(event.Exceptions, exception(n.Event, &event))
		}
	}
	return tidy(&event)
}

// exception makes one occurrence of a notice's event. What that leaves out is the series'.
func exception(e triage.Event, series *triage.Event) triage.Event {
	e.Rule = ""
	e.Added = nil
	e.Skipped = nil
	e.Title = cmp.Or(e.Title, series.Title)
	if e.End.IsZero() && !series.End.IsZero() {
		e.End = e.Start.Add(series.End.Sub(series.Start))
	}
	return e
}

func tidy(event *triage.Event) *triage.Event {
	slices.SortStableFunc(event.Skipped, time.Time.Compare)
	event.Skipped = slices.CompactFunc(event.Skipped, time.Time.Equal)
	return event
}

// looseOccurrences is for a user who was invited to single occurrences of a series.
// Calendars want a series to hang exceptions on, so the first stands in for it.
func looseOccurrences(notices []store.Notice) *triage.Event {
	var event *triage.Event
	for _, n := range notices {
		if isOff(&n) && n.Onward {
			break
		}
		if isOff(&n) {
			continue
		}
		one := exception(n.Event, &n.Event)
		one.Onward = false
		if event == nil {
			one.Occurrence = time.Time{}
			event = &one
			continue
		}
		one.Occurrence = one.Start
		event.Added = append(event.Added, one.Start)
		event.Exceptions = append(event.Exceptions, one)
	}
	return event
}

// isPlain reports whether any Calendar can take an event.
func isPlain(e *triage.Event) bool { return !e.AllDay && !e.Recurs() }

// isUnwritten reports whether the calendar surely has nothing of an entry.
func isUnwritten(e *store.Entry) bool { return e.Written == nil && len(e.Tried) == 0 }

// sameEvent goes by the stored form, in which a time has only an offset.
func sameEvent(a, b *triage.Event) bool {
	textA, _ := json.Marshal(a)
	textB, _ := json.Marshal(b)
	return bytes.Equal(textA, textB)
}
