package dates

import (
	"cmp"
	"sync"
	"time"

	"github.com/judge/judge/lib/triage"
)

const (
	// maxMentions is where reading stops: such a message is a timetable.
	maxMentions = 32
	// closeReading is how many bytes are parsed in full. After them only
	// sentences that could name a day are, and reading stops at twice as many.
	closeReading = 64 << 10
)

// readings keeps buffers from one message to the next.
var readings = sync.Pool{New: func() any { return new(reading) }}

// A reading is all that the grammar found in one message.
type reading struct {
	subject, body string
	now           time.Time // in the home zone
	today         date
	timeKnown     bool
	mentions      []mention
	// zones are those named apart from any time: "All times are Pacific".
	zones []namedZone
	// weeks and months are those named apart from any day, as sets of weeks from
	// this one and of month numbers. "Tuesday" or "the 5th" may lie in them.
	weeks, months uint16
	// year is one named likewise.
	year int
	// partial says that some of the message went unread.
	partial bool

	parser parser
	main   []*mention
}

// read parses a message. The caller may give the reading back to readings.
func read(m *triage.Message, body string, user *time.Location) *reading {
	now := received(m).In(homeZone(m, user))
	r := readings.Get().(*reading)
	p := &r.parser
	*r = reading{
		subject: plain(m.Subject), body: plain(body), now: now, today: dateOf(now), timeKnown: timeKnown(m),
		mentions: r.mentions[:0], main: r.main[:0], parser: parser{tokens: p.tokens},
	}
	p.now, p.today, p.timeKnown, p.user = now, r.today, r.timeKnown, cmp.Or(user, time.Local)
	p.offsetKnown = r.timeKnown && offsetOf(m.ReceivedAt) != 0
	parsed := 0
	for _, text := range []string{r.body, r.subject} {
		for sentence := range sentences(text) {
			if parsed > closeReading && !hasCue(sentence) {
				continue
			}
			p.load(sentence)
			if parsed += len(sentence); !r.collect(p) || parsed > 2*closeReading {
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
		if p.skipPlainWords(); p.pos == len(p.tokens) {
			break
		}
		if found := p.mayStart() && r.addMention(p) || r.addZone(p); !found {
			r.noteBackdrop(p)
			p.pos++
		}
		if len(r.mentions)+len(r.zones) >= maxMentions {
			return false
		}
	}
	return true
}

func (r *reading) addMention(p *parser) bool {
	var m mention
	ok := p.mention(&m)
	if ok && (m.day.date != 0 || m.clock.set) {
		r.mentions = append(r.mentions, m)
	}
	return ok
}

func (r *reading) addZone(p *parser) bool {
	var z namedZone
	ok := p.try(func() bool { return p.zone(&z) })
	if ok {
		r.zones = append(r.zones, z)
	}
	return ok
}

// noteBackdrop records a week or month that the next token names on its own.
func (r *reading) noteBackdrop(p *parser) {
	t, after := p.peek(0), p.peek(1)
	switch {
	case t.kind == pointer && t.n > 0 && after.is("week 주"):
		r.weeks |= 1 << t.n
	case t.kind == pointer && t.n > 0 && after.text == "weekend":
		r.weeks |= 1 << 15 // people differ over which
	case t.kind == pointer && t.n > 0 && after.text == "year":
		r.year = r.now.Year() + t.n
	case t.isYear() && t.n > r.now.Year() && p.peek(-1).text == "in":
		r.year = t.n
	case t.text == "차주":
		r.weeks |= 1 << 1
	case t.text == "차차주":
		r.weeks |= 1 << 2
	case t.kind == unit && t.is("week weeks") && after.is("after of commencing starting beginning"):
		r.weeks |= 1 << 15 // some other week
	case t.kind == pointer && t.n > 0 && after.is("month 달"):
		_, month, _ := p.today.addMonths(t.n).parts()
		r.months |= 1 << month
	case t.kind == monthName && (!t.common || p.peek(-1).is("in of the our") && p.capitalized(t)), t.small(1, 12) && after.is("월"):
		r.months |= 1 << t.n
	}
}

// outsideBackdrop reports whether d, which leaves its week, month or year
// unsaid, misses the one that the message is about.
func (r *reading) outsideBackdrop(d day) bool {
	if r.weeks == 0 && r.months == 0 && r.year == 0 {
		return false
	}
	year, month, _ := d.date.parts()
	week := (d.date.inWeek(1) - r.today.inWeek(1)) / 7
	return r.year > year && d.yearless ||
		d.loose && r.weeks != 0 && (week < 0 || r.weeks>>week&1 == 0) ||
		(d.loose || d.monthless) && r.months != 0 && r.months>>month&1 == 0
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
	p.date, p.doubt = d.date, d.doubt || d.other != 0 || d.relative && !r.timeKnown || r.partial || r.outsideBackdrop(d)
	for _, m := range p.main {
		p.doubt = p.doubt || m.doubt || m.day.date != 0 && (!m.day.allows(d.date) || m.day.doubt && !m.day.loose)
	}
	p.doubt = p.doubt || p.day.role == incidental || p.clock != nil && (p.clock.role == incidental || p.clock.role == prelude)
	// "Today" is said in passing too often to borrow a time from elsewhere.
	p.doubt = p.doubt || p.clock != nil && d.relative && d.date == r.today && p.clock.sentence != p.day.sentence && p.day.sentence != r.subject
	return p
}

// mainMentions leaves out asides, unless they alone name a day.
func (r *reading) mainMentions() []*mention {
	whole, hasDay := false, false
	for i := range r.mentions {
		m := &r.mentions[i]
		whole = whole || !m.aside() && m.day.date != 0 && m.clock.set
	}
	for i := range r.mentions {
		m := &r.mentions[i]
		passing := whole && !m.clock.set && m.day.relative && !m.day.loose && m.day.date == r.today && !m.doubt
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

// rank orders mentions by how well they name the occasion's day.
func (m *mention) rank() int {
	return score(m.target, 16) + score(!m.day.loose, 4) + score(!m.day.relative, 2) + score(m.day.other == 0, 8) + score(m.clock.set, 1)
}

func (m *mention) clockRank() int {
	return score(!m.early(), 32) + score(m.target, 16) + score(!m.clock.vague, 8) + score(m.day.date != 0, 1) + score(m.clock.from.period != unstated, 4) + score(m.clock.ranged, 2)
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
