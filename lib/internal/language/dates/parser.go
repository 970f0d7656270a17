package dates

import (
	"strings"
	"time"
	"unicode"

	"github.com/judge/judge/lib/internal/language/lex"
)

// A mention is a day, a clock time, or both when they stand together.
type mention struct {
	day   day    // zero when there is none
	clock clock  // likewise
	part  period // of "Friday morning"
	// sentence holds the mention at [start:end].
	sentence   string
	start, end int
	// lead and tail are the rest of its clause, in lower case.
	lead, tail string
	role       role
	// target marks the new time in "moved to Friday".
	target bool
	// doubt marks one of several choices, or a bound such as "after 3pm".
	doubt bool
}

// A parser reads the mentions of one sentence at a time. Each rule either
// consumes what it reads or leaves the position alone.
type parser struct {
	now  time.Time // in the zone where the message was written
	user *time.Location
	// offsetKnown says that now's offset is the sender's own.
	offsetKnown bool
	timeKnown   bool
	today       date

	sentence string
	lower    string // the sentence in lower case
	korean   bool
	tokens   []token
	pos      int
	edge     token // stands for all that lies outside the sentence
}

func (p *parser) load(sentence string) {
	p.sentence = sentence
	p.lower = lowerASCII(sentence)
	p.tokens = tokenize(p.tokens[:0], p.lower)
	p.pos = 0
	p.korean = !isASCII(sentence) && strings.ContainsFunc(sentence, lex.IsHangul)
}

// peek returns the token n places from the position, before or after it.
func (p *parser) peek(n int) *token {
	if i := p.pos + n; 0 <= i && i < len(p.tokens) {
		return &p.tokens[i]
	}
	return &p.edge
}

func (p *parser) next() *token {
	p.pos++
	return p.peek(-1)
}

// eat consumes the next token if it is one of words.
func (p *parser) eat(words string) bool {
	ok := p.peek(0).is(words)
	if ok {
		p.pos++
	}
	return ok
}

// skip consumes up to limit tokens that are among words.
func (p *parser) skip(words string, limit int) {
	for limit > 0 && p.eat(words) {
		limit--
	}
}

// try runs a rule, and goes back if it fails.
func (p *parser) try(rule func() bool) bool {
	start := p.pos
	if rule() {
		return true
	}
	p.pos = start
	return false
}

// lookAhead reports whether a rule would succeed, and consumes nothing.
func (p *parser) lookAhead(rule func() bool) bool {
	start := p.pos
	ok := rule()
	p.pos = start
	return ok
}

// allCaps reports whether a word is all in capitals.
func (p *parser) allCaps(t *token) bool {
	return p.capitalized(t) && !strings.ContainsFunc(p.sentence[t.start:t.end], unicode.IsLower)
}

func (p *parser) capitalized(t *token) bool {
	return t.kind != none && 'A' <= p.sentence[t.start] && p.sentence[t.start] <= 'Z'
}

// skipConnectors consumes what may stand between a day and its time.
func (p *parser) skipConnectors(limit int) {
	for range limit {
		switch p.peek(0).text {
		case ",", "-", "@", "(", ")", ".", "|", "·", "/", "'", ":", "s", "t", "at", "on", "from", "for", "by", "the",
			"of",
			"around", "about", "starting", "starts", "start", "beginning", "time", "에", "의", "은", "는", "날":
			p.pos++
		default:
			return
		}
	}
}

// skipPlainWords passes over what can start neither a mention nor a zone.
func (p *parser) skipPlainWords() {
	for ; p.pos < len(p.tokens); p.pos++ {
		if t := &p.tokens[p.pos]; t.kind != mark && (t.kind != word || p.mayBeZone()) {
			return
		}
	}
}

// mayStart reports whether a mention could start at the position. It spares
// most tokens the grammar.
func (p *parser) mayStart() bool {
	t := p.peek(0)
	after := p.peek(1)
	switch t.kind {
	case word, mark, suffix:
		return false
	case numeral:
		return t.n < 2400 // no day, year or time is more
	case opener:
		return len(t.text) > len("an") || after.kind == unit || after.text == "quarter"
	case pointer:
		return (after.kind != word && after.kind != mark) || p.korean
	case unit:
		return t.text == "day" || p.korean
	}
	return true
}

// mention reads a day and a time in either order, or one of them.
func (p *parser) mention(m *mention) bool {
	if p.insideCode() || p.isFigure() {
		return false
	}
	start := p.pos
	var s spec
	switch {
	case p.try(func() bool { return p.duration(&s, &m.clock) }):
		if !m.clock.set {
			p.clockAfter(&s, &m.clock)
		}
	case p.try(func() bool { return p.day(&s) }):
		p.weeksAhead(&s)
		p.clockAfter(&s, &m.clock)
	case p.try(func() bool { return p.clockRange(&m.clock, false) }):
		p.try(func() bool {
			p.skipConnectors(3)
			return p.day(&s)
		})
	default:
		return false
	}
	if s.needsTime && !m.clock.set {
		p.pos = start
		return false
	}
	if m.clock.set {
		p.zoneAndLength(&m.clock, s.part)
		if m.clock.zone.location == nil && p.unknownPlace() {
			m.clock.zone = namedZone{location: p.now.Location(), doubt: true}
		}
		if s.month != 0 && s.year == 0 && p.peek(0).isYear() { // "Thu Jan 13 11:00:00 EST 2028"
			s.year = p.next().n
		}
	}
	m.sentence = p.sentence
	m.start = p.tokens[start].start
	m.end = p.peek(-1).end
	p.interpret(m, s, start)
	return true
}

func (p *parser) clockAfter(s *spec, c *clock) {
	p.try(func() bool {
		p.skipConnectors(4)
		p.eat("between")
		return p.clockRange(c, true) || p.looseHour(c, s)
	})
}

// zoneAndLength reads what may follow a whole mention: a zone and a length.
func (p *parser) zoneAndLength(c *clock, part period) {
	t := &c.from
	lateInDay := part == evening || part == night
	smallHours := (t.period == morning && t.hour%12 < 6) || (t.period == fullDay && t.hour < 6)
	switch {
	case t.period == unstated:
		t.period = part
		unlikely := (part == afternoon && !part.covers(t.hour)) || (part == morning && t.hour < 4)
		c.vague = c.vague || unlikely
	case lateInDay && smallHours:
		t.hour = t.hour%12 + 24 // "Friday night at 1am" is on Saturday
		t.period = fullDay
	case t.period == morning && part >= afternoon, t.period == afternoon && part == morning && t.hour != 12:
		c.vague = true // "Friday morning at 3pm"
	}
	if c.zone.location == nil {
		p.zoneAfterClock(&c.zone)
	}
	p.try(func() bool {
		if !p.eat("for (") {
			return false
		}
		length, ok := p.length()
		withinDay := ok && length.days == 0 && length.months == 0
		if !withinDay || p.peek(0).is("before early prior earlier late 전") {
			return false
		}
		c.length = length.minutes
		return true
	})
}
