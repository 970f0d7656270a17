package dates

import "strings"

// place works out the day and the mention's role from the words around it.
// start is the index of its first token.
func (p *parser) place(m *mention, s spec, start int) {
	lead, tail := p.clause(start)
	when := tenseOf(lead, tail, p.korean)
	switch {
	case s.possessive && when == present:
		when = past
	case s.ahead(p.today) && when == past:
		when = planned
	}
	if s.named() {
		m.day = s.resolve(p.today, when)
	}
	before := p.peek(p.indexBefore(start) - p.pos)
	gone := when == past || m.day.date != 0 && m.day.date < p.today
	m.aside = gone || s.weekdayRange || before.is("by before until till til within since") ||
		p.korean && (p.peek(0).is("까지 이전") || p.peek(-1).is("까지") && !m.clock.ranged) || isAside(lead, tail)
	m.target = before.is("to now") || p.korean && p.peek(0).is("로 으로")
	m.part = s.part
	m.doubt = when == past || s.recurring || before.is("or either after every each not except") ||
		p.offersAnother() || p.altered(start, s) || p.runsOn(m.clock)
}

// indexBefore finds the token before index i, passing over articles and "on".
func (p *parser) indexBefore(i int) int {
	i--
	for i >= 0 && p.tokens[i].is("the on at") {
		i--
	}
	return i
}

// offersAnother reports whether the mention goes on as in "3 or 4" or "3시나".
func (p *parser) offersAnother() bool {
	return p.sees(func() bool {
		p.skip(", (", 1)
		switch {
		case p.eat("or"):
			return !p.peek(0).is("call reply text phone email contact visit press click")
		case p.eat("and & /"):
			p.eat("the")
			return p.peek(0).kind == ordinal || p.peek(0).small(1, 31) && (p.peek(1).kind != word || p.peek(1).is("at from"))
		case !p.korean:
			return false
		}
		return p.peek(0).is("나 이나") && p.peek(0).glued && !p.peek(1).glued || p.peek(0).is("또는 혹은 아니면 이후 전 마다 말고")
	})
}

// clause returns the words of the clause before and after the mention that
// runs from token start to the position, in lower case.
func (p *parser) clause(start int) (lead, tail string) {
	from, to := start, p.pos
	for from > 0 && !breaksClause(p.tokens[from-1].text) {
		from--
	}
	for to < len(p.tokens) && !breaksClause(p.tokens[to].text) {
		to++
	}
	return p.lower[p.tokens[from].start:p.tokens[start].start], p.lower[p.peek(-1).end:p.tokens[to-1].end]
}

func breaksClause(word string) bool {
	return word == "," || word == ";" || word == "but" || word == "and" || word == "so" || word == "then"
}

// altered reports whether a word just before token start makes the day another
// one, as in "Good Friday" and "the night before the 14th".
func (p *parser) altered(start int, s spec) bool {
	i := p.indexBefore(start)
	before, earlier := p.peek(i-p.pos), p.peek(i-1-p.pos)
	if before.is("before") {
		return earlier.kind == unit || earlier.kind == dayPart || earlier.kind == weekdayName
	}
	adjacent := i == start-1
	return s.named() && s.month == 0 && adjacent &&
		(before.kind == ordinal || before.kind == pointer || before.is("good black easter palm ash shrove cyber that 그 끝나고 지나고"))
}

// runsOn reports whether the time just read goes on in a way that the grammar
// does not know, as in "3,30pm" and "three oh five".
func (p *parser) runsOn(c clock) bool {
	if !c.set || c.from.digital || p.peek(-1).kind != numeral && p.peek(-1).kind != spelled && !p.peek(-1).is("시") {
		return false
	}
	return p.sees(func() bool {
		p.eat(", ; :")
		t := p.next()
		return t.isNumber() && !t.isKorean() && t.n < 60 && (p.peek(0).kind != word || p.peek(0).is("am pm")) && !p.peek(0).isKorean() ||
			t.is("oh") || t.isKorean() && strings.HasPrefix(p.sentence[t.start+len("오"):], "분")
	})
}
