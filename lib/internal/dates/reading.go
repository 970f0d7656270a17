package dates

import (
	"cmp"
	"time"

	"github.com/judge/judge/lib/triage"
)

// maxMentions is where reading stops: such a message is a timetable.
const maxMentions = 32

// A reading is all that the grammar found in one message.
type reading struct {
	subject, body string
	now           time.Time // in the home zone
	timeKnown     bool
	mentions      []mention
	// zones are those named apart from any time: "All times are Pacific".
	zones []namedZone
	// partial says that some of the message went unread.
	partial bool
}

func read(m *triage.Message, body string, user *time.Location) *reading {
	now := received(m).In(homeZone(m, user))
	r := &reading{subject: m.Subject, body: body, now: now, timeKnown: timeKnown(m), partial: m.Truncated}
	p := parser{
		now: now, today: dateOf(now), user: cmp.Or(user, time.Local),
		offsetKnown: r.timeKnown && offsetOf(m.ReceivedAt) != 0,
		tokens:      make([]token, 0, 32),
	}
	for _, text := range []string{body, m.Subject} {
		for sentence := range sentences(text) {
			p.load(plain(sentence))
			if !r.collect(&p) {
				r.partial = true
				return r
			}
		}
	}
	return r
}

// collect reads one sentence, and reports whether there is room for more.
func (r *reading) collect(p *parser) bool {
	for p.pos < len(p.tokens) {
		var z namedZone
		if m, ok := p.mention(); ok {
			if m.day.date != 0 || m.clock.set {
				r.mentions = append(r.mentions, m)
			}
		} else if p.try(func() bool { return p.zone(&z) }) {
			r.zones = append(r.zones, z)
		} else {
			p.pos++
		}
		if len(r.mentions)+len(r.zones) >= maxMentions {
			return false
		}
	}
	return true
}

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
	if p.day == nil {
		return p
	}
	d := p.day.day
	p.date, p.doubt = d.date, d.doubt || d.other != 0 || d.relative && !r.timeKnown || r.partial
	for _, m := range p.main {
		p.doubt = p.doubt || m.doubt || m.day.date != 0 && (!m.day.allows(d.date) || m.day.doubt && !m.day.loose)
	}
	// "Today" is said in passing too often to borrow a time from elsewhere.
	p.doubt = p.doubt || p.clock != nil && d.relative && d.date == dateOf(r.now) && p.clock.sentence != p.day.sentence && p.day.sentence != r.subject
	return p
}

// mainMentions leaves out asides, unless they alone name a day.
func (r *reading) mainMentions() []*mention {
	var main, all []*mention
	whole, hasDay := false, false
	for i := range r.mentions {
		m := &r.mentions[i]
		whole = whole || !m.aside && m.day.date != 0 && m.clock.set
	}
	for i := range r.mentions {
		m := &r.mentions[i]
		all = append(all, m)
		passing := whole && !m.clock.set && m.day.relative && !m.day.loose && m.day.date == dateOf(r.now) && !m.doubt
		if !m.aside && !passing {
			main = append(main, m)
			hasDay = hasDay || m.day.date != 0
		}
	}
	if hasDay {
		return main
	}
	// The day of an aside and a time from elsewhere are two different things.
	for _, m := range main {
		m.doubt = true
	}
	return all
}

// rank orders mentions by how well they name the occasion's day.
func (m *mention) rank() int {
	return score(m.target, 16) + score(!m.day.loose, 4) + score(!m.day.relative, 2) + score(m.day.other == 0, 8) + score(m.clock.set, 1)
}

func (m *mention) clockRank() int {
	return score(m.target, 16) + score(m.day.date != 0, 1) + score(m.clock.from.period != unstated, 4) + score(m.clock.ranged, 2)
}

func score(yes bool, points int) int {
	if yes {
		return points
	}
	return 0
}

// allows reports whether d can be another way to say other.
func (d day) allows(other date) bool {
	return d.date == other || d.other == other || d.loose && d.date.weekday() == other.weekday()
}
