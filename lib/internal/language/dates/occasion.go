package dates

import (
	"time"

	"github.com/judge/judge/lib/triage"
)

// settingBytes is how much of a message is searched for hints at an hour.
const settingBytes = 2000

// longestWait is how long before the start one may be asked to arrive.
const longestWait = 2 * time.Hour

// occasion puts a plan on the clock. It is sure when the day and the time are
// each certain, stand alone, and lie ahead.
func (r *reading) occasion(p plan) (o *triage.Occasion, sure bool) {
	if p.clock == nil {
		return &triage.Occasion{Date: p.date.String()}, false
	}
	start, end, sure := r.instants(p.clock, p.date)
	if d := p.day.day; d.loose && d.doubt && d.date == r.today && start.Before(r.now) {
		start, end, _ = r.instants(p.clock, p.date+7) // "Monday at 8", said on Monday at 9
	}
	o = timed(start, end)
	// "Tomorrow 9am KST" names two days when it is already tomorrow in Seoul.
	elsewhere := p.day.day.relative && !p.day.day.loose && dateOf(r.now.In(start.Location())) != r.today
	return o, sure && !p.doubt && !elsewhere && start.After(r.now) && r.timesAgree(p, start)
}

func timed(start, end time.Time) *triage.Occasion {
	return &triage.Occasion{Date: dateOf(start).String(), Time: start.Format(clockLayout), Start: start, End: end}
}

// instants returns when the mention's clock starts and ends on day d.
func (r *reading) instants(m *mention, d date) (start, end time.Time, sure bool) {
	first, last, sure := m.clock.span(func(t timeOfDay) (period, bool) {
		for i := range r.mentions {
			if other := &r.mentions[i]; other.part.covers(t.hour) && other.day.date == d && !other.aside() {
				return other.part, true // "Come on Friday morning. We start at 8."
			}
		}
		if hour := r.now.Hour(); r.timeKnown && d == r.today && t.hour < hour && t.hour < 12 && (hour >= 12 || t.hour < 8) {
			return afternoon, true // that hour of the morning is long gone
		}
		wide := r.subject[:min(len(r.subject), settingBytes)] + "\n" + r.body[:min(len(r.body), settingBytes)]
		return t.guess(settingOf(m.sentence), settingOf(wide))
	})
	if first < 10*60 && mealWords.in(m.lead) {
		sure = false // "dinner at 07:30" and "lunch at 12:30am" are slips
	}
	zone := r.zoneOf(m)
	start, unique := d.at(first, zone.place)
	if last != 0 {
		if end, _ = d.at(last, zone.place); !end.After(start) {
			end = time.Time{}
		}
	}
	return start, end, sure && unique && zone.holds(start)
}

// zoneOf returns the zone of m's clock, else any other that the message names,
// else the home zone. m may be nil.
func (r *reading) zoneOf(m *mention) namedZone {
	if m != nil && m.clock.zone.place != nil {
		return m.clock.zone
	}
	named := r.namedZones()
	if len(named) == 0 {
		return namedZone{place: r.now.Location()}
	}
	zone := named[0]
	for _, other := range named[1:] {
		zone.doubt = zone.doubt || offsetOf(r.now.In(other.place)) != offsetOf(r.now.In(zone.place))
	}
	return zone
}

func (r *reading) namedZones() []namedZone {
	var named []namedZone
	for i := range r.mentions {
		if m := &r.mentions[i]; m.clock.zone.place != nil && !m.aside() {
			named = append(named, m.clock.zone)
		}
	}
	return append(named, r.zones...)
}

// timesAgree reports whether every time in the plan is start: said again, said
// for another zone, or an arrival shortly before it.
func (r *reading) timesAgree(p plan, start time.Time) bool {
	for _, m := range p.main {
		if !m.clock.set || m == p.clock {
			continue
		}
		other, _, _ := r.instants(m, p.date)
		wait := start.Sub(other)
		if m.clock.from.period == unstated {
			wait = (wait + 24*time.Hour) % (12 * time.Hour)
		}
		if m.early() && !p.clock.early() && 0 <= wait && (wait <= longestWait || m.role == prelude) {
			continue
		}
		apart := other.Sub(start).Abs()
		if apart != 0 && (apart != 12*time.Hour || m.clock.from.period != unstated) {
			return false
		}
	}
	return true
}
