// Package recur finds the occurrences of an event that repeats by a rule of RFC 5545.
package recur

import (
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // a host may have no zone database

	"github.com/teambition/rrule-go"

	"github.com/judge/judge/lib/triage"
)

// How a date and a time in UTC are written in a rule.
const (
	DateLayout = "20060102"
	UTCLayout  = "20060102T150405Z"
)

// A stranger writes the rule, and the library searches until the year 9999 for a day
// that never comes. The calendar repeats every 400 years, so it is shown the same
// days in the last such cycle, where the search is short.
const (
	yearsAhead = 7600
	firstYear  = 1900
	lastYear   = 2300
)

// Zone returns the zone by whose clocks an event repeats.
func Zone(e *triage.Event) *time.Location {
	if e.AllDay {
		_, offset := e.Start.Zone()
		return time.FixedZone("", offset)
	}
	zone, err := time.LoadLocation(e.Zone)
	if err != nil || e.Zone == "Local" {
		return time.UTC
	}
	return zone
}

// Valid reports whether a rule can be followed: it is well formed, and gives at most
// one occurrence a day.
func Valid(rule string) bool {
	_, ok := parse(rule, time.UTC)
	return ok
}

func parse(rule string, zone *time.Location) (*rrule.ROption, bool) {
	const weeksInMonth = 5 // the library panics at far larger numbers
	o, err := rrule.StrToROptionInLocation(rule, zone)
	if err != nil || strings.ContainsAny(rule, "\r\n: ") || o.Freq > rrule.DAILY || len(o.Byeaster) > 0 {
		return nil, false
	}
	severalADay := len(o.Byhour) > 1 || len(o.Byminute) > 1 || len(o.Bysecond) > 1
	farWeekday := slices.ContainsFunc(o.Byweekday, func(day rrule.Weekday) bool { return max(day.N(), -day.N()) > weeksInMonth })
	const longestInterval = 1000
	_, err = rrule.NewRRule(*o)
	return o, err == nil && !severalADay && !farWeekday && o.Interval <= longestInterval
}

// ByRule returns the first start that the event's rule gives at or after t, or zero.
func ByRule(e *triage.Event, t time.Time) time.Time {
	if !t.After(e.Start) {
		return e.Start
	}
	zone := Zone(e)
	o, ok := parse(e.Rule, zone)
	if !ok || e.Start.Year() < firstYear || t.Year() > lastYear {
		return time.Time{}
	}
	until := o.Until
	o.Until = time.Time{}
	o.Dtstart = shift(e.Start.In(zone), yearsAhead, time.UTC)
	rule, err := rrule.NewRRule(*o)
	if err != nil {
		return time.Time{}
	}
	found := rule.After(shift(t.In(zone), yearsAhead, time.UTC), true)
	next := shift(found, -yearsAhead, zone)
	if found.IsZero() || (!until.IsZero() && next.After(until)) {
		return time.Time{}
	}
	return next
}

// shift returns the same day and time on the wall, some years away and in another zone.
func shift(t time.Time, years int, zone *time.Location) time.Time {
	return time.Date(t.Year()+years, t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
}

// Same reports whether two starts name one occurrence of the event.
func Same(e *triage.Event, a, b time.Time) bool {
	if e.AllDay {
		return a.Format(DateLayout) == b.Format(DateLayout)
	}
	return a.Equal(b)
}

// Has reports whether the series has an occurrence that starts at t.
func Has(e *triage.Event, t time.Time) bool {
	if e.AllDay {
		t = time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, Zone(e))
	}
	isIt := func(start time.Time) bool { return Same(e, start, t) }
	return isIt(ByRule(e, t)) || slices.ContainsFunc(e.Added, isIt)
}

// IsAhead reports whether any of the event is still to start. A whole day is ahead
// until it is over.
func IsAhead(e *triage.Event, now time.Time) bool {
	if e.AllDay {
		now = now.AddDate(0, 0, -1)
	}
	isLater := func(t time.Time) bool { return t.After(now) }
	movedAhead := slices.ContainsFunc(e.Exceptions, func(x triage.Event) bool { return isLater(x.Start) })
	return isLater(e.Start) || movedAhead || slices.ContainsFunc(e.Added, isLater) || (e.Rule != "" && isLater(ByRule(e, now)))
}

// EndBefore returns the event's rule, cut short so that it gives nothing from t on.
func EndBefore(e *triage.Event, t time.Time) string {
	if e.Rule == "" || ByRule(e, t).IsZero() {
		return e.Rule
	}
	parts := slices.DeleteFunc(strings.Split(e.Rule, ";"), func(part string) bool {
		return strings.HasPrefix(part, "COUNT=") || strings.HasPrefix(part, "UNTIL=")
	})
	until := t.Add(-time.Second).UTC().Format(UTCLayout)
	if e.AllDay {
		until = t.AddDate(0, 0, -1).Format(DateLayout)
	}
	return strings.Join(append(parts, "UNTIL="+until), ";")
}
