package dates

import (
	"time"

	"github.com/judge/judge/lib/triage"
)

// A plan is the mentions that give the occasion its day and its time.
type plan struct {
	day, clock *mention
	date       date
	// main is all the mentions that are not asides.
	main []*mention
	// doubt says that the day is uncertain, or that others compete with it.
	doubt bool
}

// choose picks the day and the time.
func (r *reading) choose() plan {
	p := plan{main: r.mainMentions()}
	for _, m := range p.main {
		if m.day.date != 0 && (p.day == nil || m.rank() > p.day.rank()) {
			p.day = m
		}
	}
	for _, m := range p.main {
		rivalDay := p.day != nil && m.day.date != 0 && !m.day.allows(p.day.day.date)
		if m.clock.set && !rivalDay && (p.clock == nil || m.clockRank() > p.clock.clockRank()) {
			p.clock = m
		}
	}
	if p.day != nil {
		p.date = p.day.day.date
		p.doubt = r.dayUncertain(p.day) || p.contested() || r.clockUnrelated(p)
	}
	return p
}

// dayUncertain reports whether the chosen day is in doubt by itself.
func (r *reading) dayUncertain(m *mention) bool {
	d := m.day
	twoReadings := d.other != 0
	countsFromUnknown := d.relative && !r.timeKnown
	return d.doubt || twoReadings || countsFromUnknown || m.role == incidental || r.partial || r.outsideTimeFrame(d)
}

// contested reports whether any main mention is in doubt or names another day.
func (p plan) contested() bool {
	for _, m := range p.main {
		disagrees := !m.day.allows(p.date) || (m.day.doubt && !m.day.loose)
		if m.doubt || (m.day.date != 0 && disagrees) {
			return true
		}
	}
	return false
}

// clockUnrelated reports whether the chosen time may not be the start of the
// occasion on the chosen day.
func (r *reading) clockUnrelated(p plan) bool {
	if p.clock == nil {
		return false
	}
	if p.clock.role == incidental || p.clock.role == prelude {
		return true
	}
	// "Today" is said in passing too often to borrow a time from elsewhere.
	saidToday := p.day.day.relative && p.date == r.today
	borrowed := p.clock.sentence != p.day.sentence && p.day.sentence != r.subject
	return saidToday && borrowed
}

// mainMentions leaves out asides, unless they alone name a day.
func (r *reading) mainMentions() []*mention {
	hasDayAndTime := false
	hasDay := false
	for i := range r.mentions {
		m := &r.mentions[i]
		if !m.aside() && m.day.date != 0 && m.clock.set {
			hasDayAndTime = true
		}
	}
	for i := range r.mentions {
		m := &r.mentions[i]
		// Beside a full date and time, a bare "today" is said in passing.
		bareToday := !m.clock.set && m.day.relative && !m.day.loose && m.day.date == r.today
		passing := hasDayAndTime && bareToday && !m.doubt
		if !m.aside() && !passing {
			r.main = append(r.main, m)
			hasDay = hasDay || m.day.date != 0
		}
	}
	if hasDay {
		return r.main
	}
	// The day of an aside and a time from elsewhere are two different things.
	r.main = r.main[:0]
	for i := range r.mentions {
		m := &r.mentions[i]
		m.doubt = m.doubt || !m.aside()
		r.main = append(r.main, m)
	}
	return r.main
}

// rank orders mentions by how well they name the occasion's day. Each quality
// outweighs all those below it.
func (m *mention) rank() int {
	return score(m.target, 16) +
		score(m.day.other == 0, 8) +
		score(!m.day.loose, 4) +
		score(!m.day.relative, 2) +
		score(m.clock.set, 1)
}

// clockRank orders them likewise by how well they name its time.
func (m *mention) clockRank() int {
	return score(!m.early(), 32) +
		score(m.target, 16) +
		score(!m.clock.vague, 8) +
		score(m.clock.from.period != unstated, 4) +
		score(m.clock.ranged, 2) +
		score(m.day.date != 0, 1)
}

func score(yes bool, points int) int {
	if yes {
		return points
	}
	return 0
}

// allows reports whether d can be another way to say other.
func (d day) allows(other date) bool {
	return d.date == other || d.other == other || (d.loose && d.date.weekday() == other.weekday())
}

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
		hour := r.now.Hour()
		morningGone := t.hour < hour && t.hour < 12 && (hour >= 12 || t.hour < 8)
		if r.timeKnown && d == r.today && morningGone {
			return afternoon, true // that hour of the morning is long gone
		}
		wide := r.subject[:min(len(r.subject), settingBytes)] + "\n" + r.body[:min(len(r.body), settingBytes)]
		return t.guess(settingOf(m.sentence), settingOf(wide))
	})
	const earliestLunch = 10 * 60
	if first < earliestLunch && mealWords.in(m.lead) {
		sure = false // "dinner at 07:30" and "lunch at 12:30am" are slips
	}
	zone := r.zoneOf(m)
	start, unique := d.at(first, zone.location)
	if last != 0 {
		end, _ = d.at(last, zone.location)
		if !end.After(start) {
			end = time.Time{}
		}
	}
	return start, end, sure && unique && zone.holds(start)
}

// zoneOf returns the zone of m's clock, else any other that the message names,
// else the home zone. m may be nil.
func (r *reading) zoneOf(m *mention) namedZone {
	if m != nil && m.clock.zone.location != nil {
		return m.clock.zone
	}
	named := r.namedZones()
	if len(named) == 0 {
		return namedZone{location: r.now.Location()}
	}
	zone := named[0]
	for _, other := range named[1:] {
		zone.doubt = zone.doubt || offsetOf(r.now.In(other.location)) != offsetOf(r.now.In(zone.location))
	}
	return zone
}

func (r *reading) namedZones() []namedZone {
	var named []namedZone
	for i := range r.mentions {
		if m := &r.mentions[i]; m.clock.zone.location != nil && !m.aside() {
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
		shortlyBefore := 0 <= wait && (wait <= longestWait || m.role == prelude)
		if m.early() && !p.clock.early() && shortlyBefore {
			continue
		}
		apart := other.Sub(start).Abs()
		if apart != 0 && (apart != 12*time.Hour || m.clock.from.period != unstated) {
			return false
		}
	}
	return true
}
