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
	// fullParseBytes is how many bytes are parsed in full. After them only
	// sentences that could name a day are, and reading stops at twice as many.
	fullParseBytes = 64 << 10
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
		subject:   plain(m.Subject),
		body:      plain(body),
		now:       now,
		today:     dateOf(now),
		timeKnown: timeKnown(m),
		mentions:  r.mentions[:0],
		main:      r.main[:0],
		parser:    parser{tokens: p.tokens},
	}
	p.now = now
	p.today = r.today
	p.timeKnown = r.timeKnown
	p.user = cmp.Or(user, time.Local)
	p.offsetKnown = r.timeKnown && offsetOf(m.ReceivedAt) != 0
	parsed := 0
	for _, text := range []string{r.body, r.subject} {
		for sentence := range sentences(text) {
			if parsed > fullParseBytes && !hasCue(sentence) {
				continue
			}
			p.load(sentence)
			parsed += len(sentence)
			if !r.collect(p) || parsed > 2*fullParseBytes {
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
		p.skipPlainWords()
		if p.pos == len(p.tokens) {
			break
		}
		if found := (p.mayStart() && r.addMention(p)) || r.addZone(p); !found {
			r.noteTimeFrame(p)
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

// unknownWeek stands in reading.weeks for a week that no day can be shown to lie in.
const unknownWeek = 1 << 15

// noteTimeFrame records a week or month that the next token names on its own.
func (r *reading) noteTimeFrame(p *parser) {
	t := p.peek(0)
	after := p.peek(1)
	switch {
	case t.kind == pointer && t.n > 0 && after.is("week 주"):
		r.weeks |= 1 << t.n
	case t.kind == pointer && t.n > 0 && after.text == "weekend":
		r.weeks |= unknownWeek // people differ over which
	case t.kind == pointer && t.n > 0 && after.text == "year":
		r.year = r.now.Year() + t.n
	case t.isYear() && t.n > r.now.Year() && p.peek(-1).text == "in":
		r.year = t.n
	case t.text == "차주":
		r.weeks |= 1 << 1
	case t.text == "차차주":
		r.weeks |= 1 << 2
	case t.kind == unit && t.is("week weeks") && after.is("after of commencing starting beginning"):
		r.weeks |= unknownWeek
	case t.kind == pointer && t.n > 0 && after.is("month 달"):
		_, month, _ := p.today.addMonths(t.n).parts()
		r.months |= 1 << month
	case t.kind == monthName && (!t.common || (p.peek(-1).is("in of the our") && p.capitalized(t))),
		t.small(1, 12) && after.is("월"):
		r.months |= 1 << t.n
	}
}

// outsideTimeFrame reports whether d, which leaves its week, month or year
// unsaid, misses the one that the message is about.
func (r *reading) outsideTimeFrame(d day) bool {
	if r.weeks == 0 && r.months == 0 && r.year == 0 {
		return false
	}
	year, month, _ := d.date.parts()
	week := (d.date.inWeek(monday) - r.today.inWeek(monday)) / 7
	otherYear := d.yearless && r.year > year
	otherWeek := d.loose && r.weeks != 0 && (week < 0 || r.weeks>>week&1 == 0)
	otherMonth := (d.loose || d.monthless) && r.months != 0 && r.months>>month&1 == 0
	return otherYear || otherWeek || otherMonth
}
