package dates

import (
	"strings"
	"time"
	"unicode"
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
	p.sentence, p.lower = sentence, lowerASCII(sentence)
	p.tokens, p.pos = tokenize(p.tokens[:0], p.lower), 0
	p.korean = !isASCII(sentence) && strings.ContainsFunc(sentence, isHangul)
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

// sees reports whether a rule would succeed, and consumes nothing.
func (p *parser) sees(rule func() bool) bool {
	start := p.pos
	ok := rule()
	p.pos = start
	return ok
}

// shouted reports whether a word is all in capitals.
func (p *parser) shouted(t *token) bool {
	return p.capitalized(t) && !strings.ContainsFunc(p.sentence[t.start:t.end], unicode.IsLower)
}

func (p *parser) capitalized(t *token) bool {
	return t.kind != none && 'A' <= p.sentence[t.start] && p.sentence[t.start] <= 'Z'
}

// skipGlue consumes what may stand between a day and its time.
func (p *parser) skipGlue(limit int) {
	for range limit {
		switch p.peek(0).text {
		case ",", "-", "@", "(", ")", ".", "|", "·", "/", "'", ":", "s", "t", "at", "on", "from", "for", "by", "the", "of",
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
	switch t, after := p.peek(0), p.peek(1); t.kind {
	case word, mark, suffix:
		return false
	case numeral:
		return t.n < 2400 // no day, year or time is more
	case opener:
		return len(t.text) > len("an") || after.kind == unit || after.text == "quarter"
	case pointer:
		return after.kind != word && after.kind != mark || p.korean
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
		p.try(func() bool { p.skipGlue(3); return p.day(&s) })
	default:
		return false
	}
	if s.faint && !m.clock.set {
		p.pos = start
		return false
	}
	if m.clock.set {
		p.trimmings(&m.clock, s.part)
	}
	m.sentence, m.start, m.end = p.sentence, p.tokens[start].start, p.peek(-1).end
	p.place(m, s, start)
	return true
}

func (p *parser) clockAfter(s *spec, c *clock) {
	p.try(func() bool {
		p.skipGlue(4)
		p.eat("between")
		return p.clockRange(c, true) || p.looseHour(c, s)
	})
}

// trimmings reads what may follow a whole mention: a zone and a length.
func (p *parser) trimmings(c *clock, part period) {
	switch t := &c.from; {
	case t.period == unstated:
		t.period = part
		c.vague = c.vague || part == afternoon && !part.covers(t.hour) || part == morning && t.hour < 4
	case (part == evening || part == night) && (t.period == morning && t.hour%12 < 6 || t.period == fullDay && t.hour < 6):
		t.hour, t.period = t.hour%12+24, fullDay // "Friday night at 1am" is on Saturday
	case t.period == morning && part >= afternoon, t.period == afternoon && part == morning && t.hour != 12:
		c.vague = true // "Friday morning at 3pm"
	}
	if c.zone.place == nil {
		p.zoneAfterClock(&c.zone)
	}
	p.try(func() bool {
		if !p.eat("for (") {
			return false
		}
		length, ok := p.length()
		if ok = ok && length.days == 0 && length.months == 0 && !p.peek(0).is("before early prior earlier late 전"); ok {
			c.length = length.minutes
		}
		return ok
	})
}
