package dates

import (
	"cmp"
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/routing/recur"
	"github.com/judge/judge/lib/triage"
)

// invited takes the occasion from a mail's markup. The words beside it can only cost it
// its Clear flag.
func invited(m *triage.Message, body string, zone *time.Location) *triage.Occasion {
	in := m.Invitation
	o := &triage.Occasion{Title: shorten(cmp.Or(in.Title, cleanSubject(m.Subject), body))}
	start := in.Start
	// Calendars write UTC for want of a zone; nobody meant to be told the hour in it.
	if start.Location() == time.UTC && !in.AllDay {
		start = start.In(homeZone(m, zone))
	}
	o.Date = start.Format(time.DateOnly)
	if !in.AllDay {
		o.Start = start
		o.Time = start.Format(clockLayout)
	}
	if !in.AllDay && in.End.After(start) {
		o.End = in.End.In(start.Location())
	}

	isAhead := slices.ContainsFunc(in.Notices, func(n triage.Notice) bool { return recur.IsAhead(&n.Event, received(m)) })
	if len(in.Notices) == 0 { // another program's summary does not say how it repeats or ends
		isAhead = !in.Recurring && !in.AllDay && start.After(received(m))
	}
	stands := !in.Tentative && !in.Cancelled && !in.IsAnswer()
	o.Clear = stands && isAhead && !isOnOffer(m, body) && !contradicts(m, body, zone)
	return o
}

// isOnOffer reports whether a calendar file only comes with an advert. An invitation is
// addressed to its guests and a booking has been made, but anybody may attach a file.
func isOnOffer(m *triage.Message, body string) bool {
	isBulk := m.Headers["list-unsubscribe"] != "" || m.Headers["precedence"] == "bulk"
	if m.Invitation.IsBooking() || (m.Invitation.Method == "REQUEST" && !isBulk) {
		return false
	}
	text := m.Subject + "\n" + body
	return (isBulk || advertises.in(lowered(text))) && !ConfirmsBooking(text)
}

// contradicts reports whether the words give a day and a time, and nothing in them agrees
// with the markup.
func contradicts(m *triage.Message, body string, zone *time.Location) bool {
	in := m.Invitation
	if in.Recurring || (!hasCue(body) && !hasCue(m.Subject)) {
		return false
	}
	r := read(m, body, zone)
	defer readings.Put(r)
	p := r.choose()
	isFull := func(m *mention) bool { return !m.aside() && m.day.date != 0 && m.clock.set }
	if p.day == nil || p.clock == nil || p.day.aside() {
		return false
	}
	// An invitation's description speaks of all sorts of times, so there it takes a clear one.
	_, sure := r.occasion(p)
	if isClear := sure && r.settled(p); !isClear && (in.Method == "REQUEST" || !slices.ContainsFunc(p.main, isFull)) {
		return false
	}
	starts := []time.Time{in.Start}
	for _, n := range in.Notices {
		starts = append(starts, n.Start)
	}
	return !slices.ContainsFunc(starts, func(t time.Time) bool { return r.names(t, in.AllDay) })
}

// names reports whether the text has the day and the time of t, by the clocks of its own
// zone, the writer's, the user's, or a zone that it names.
func (r *reading) names(t time.Time, allDay bool) bool {
	for _, zone := range []*time.Location{t.Location(), r.now.Location(), r.parser.user, r.zoneOf(nil).location} {
		there := t.In(zone)
		hasDay := slices.ContainsFunc(r.mentions, func(m mention) bool { return m.day.date != 0 && m.day.allows(dateOf(there)) })
		hasTime := slices.ContainsFunc(r.mentions, func(m mention) bool {
			if m.clock.zone.location != nil && !m.clock.zone.doubt {
				return m.clock.mayStartAt(t.In(m.clock.zone.location))
			}
			return m.clock.mayStartAt(there)
		})
		if hasDay && (hasTime || allDay) {
			return true
		}
	}
	return false
}

// mayStartAt reports whether a clock can be read as t's time of day.
func (c clock) mayStartAt(t time.Time) bool {
	start, _, _ := c.span(func(timeOfDay) (period, bool) { return halfOf(t), true })
	return c.set && start%minutesPerDay == minuteOf(t)
}

func halfOf(t time.Time) period {
	if t.Hour() < 12 {
		return morning
	}
	return afternoon
}
