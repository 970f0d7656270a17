package agenda

import (
	"fmt"
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/routing/recur"
	"github.com/judge/judge/lib/triage"
)

// difference says what a person would notice of a change: a time, a place or a
// cancellation, and not a title, a link or a guest. Either event may be nil.
func difference(before, after *triage.Event, now time.Time) triage.Effect {
	switch {
	case before == nil && after == nil:
		return triage.NoEffect
	case before == nil:
		return triage.EntryAdded
	case after == nil:
		return triage.EntryRemoved
	}
	skips := func(e, other *triage.Event) bool {
		return slices.ContainsFunc(e.Skipped, func(t time.Time) bool {
			return t.After(now) && recur.Has(other, t) && !isSkipped(other, t)
		})
	}
	keepsStart := before.Start.Equal(after.Start)
	// A place that is filled in later was no reason to go elsewhere.
	isElsewhere := before.Location != after.Location && before.Location != "" && after.Location != ""
	switch {
	case keepsStart && skips(after, before):
		return triage.EntryRemoved
	case timetable(before) != timetable(after) || skips(before, after) || isElsewhere:
		return triage.EntryMoved
	}
	return triage.EntryKnown
}

// timetable writes down when an event is, but for the occurrences that it skips.
func timetable(e *triage.Event) string {
	text := fmt.Sprint(e.Start.Unix(), e.End.Unix(), e.AllDay, e.Rule)
	for _, t := range e.Added {
		text += fmt.Sprint(" +", t.Unix())
	}
	for _, x := range e.Exceptions {
		keepsTime := x.Start.Equal(x.Occurrence) && x.End.Sub(x.Start) == e.End.Sub(e.Start)
		keepsPlace := x.Location == e.Location || x.Location == "" || e.Location == ""
		if !keepsTime || !keepsPlace {
			text += fmt.Sprint(" ", x.Occurrence.Unix(), x.Start.Unix(), x.End.Unix(), x.Location)
		}
	}
	return text
}

func isSkipped(e *triage.Event, t time.Time) bool {
	return slices.ContainsFunc(e.Skipped, func(skipped time.Time) bool { return recur.Same(e, skipped, t) })
}

// startsAt reports whether an event or one of its occurrences starts at a time that
// prose gives. Prose seldom names the zone of a place far away, so its clock is enough.
func startsAt(e *triage.Event, t time.Time) bool {
	isException := slices.ContainsFunc(e.Exceptions, func(x triage.Event) bool { return x.Start.Equal(t) })
	return isException || recur.Has(e, t) || e.Start.Format(time.DateTime) == t.Format(time.DateTime)
}
