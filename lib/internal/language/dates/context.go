package dates

import "strings"

// place works out the day and the mention's role from the words around it.
// start is the index of its first token.
func (p *parser) place(m *mention, s spec, start int) {
	lead, tail := p.clause(start)
	when := present
	if p.korean || s.possessive || s.month != 0 && s.year == 0 || !s.ahead(p.today) && soundsPast(lead, tail) { // else it changes nothing
		when = tenseOf(lead, tail, p.korean)
	}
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
	m.lead, m.tail, m.role = lead, tail, incidental
	if gone := when == past || m.day.date != 0 && m.day.date < p.today; !gone && !s.weekdayRange {
		m.role = p.roleOf(m, before)
	}
	m.target = before.is("to now") || p.korean && p.peek(0).is("로 으로")
	m.part = s.part
	m.doubt = when == past || s.recurring || unsettles(before.text) ||
		p.offersAnother() || p.altered(start, s) || p.runsOn(m.clock) || p.mayBeLabel(m, start)
	m.day.doubt = m.day.doubt || s.shiftsAtMidnight(p.today) && p.now.Hour() < bedtime && p.timeKnown
}

// unsettles reports whether a mention after word is a choice, a bound or a rule.
func unsettles(word string) bool {
	switch word {
	case "or", "either", "after", "past", "every", "each", "not", "except":
		return true
	}
	return false
}

// renames reports whether a day after word is another one.
func renames(word string) bool {
	switch word {
	case "good", "black", "easter", "palm", "ash", "shrove", "cyber", "that", "other", "any", "some", "그", "끝나고", "지나고":
		return true
	}
	return false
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
			return p.peek(0).kind == ordinal || p.peek(1).is("half") || p.peek(0).small(1, 31) && (p.peek(1).kind != word || p.peek(1).is("at from"))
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
	switch before.text {
	case "before":
		return earlier.kind == unit || earlier.kind == dayPart || earlier.kind == weekdayName
	case "of", "commencing", "beginning", "starting":
		return earlier.is("week weekend eve")
	case "to":
		return earlier.is("quarter five ten twenty") // "quarter to noon"
	case "and", ",", "~": // the last of a list: "Wed and Fri", "14, 15일"
		if earlier.kind == weekdayName && s.weekday != 0 && s.month == 0 || p.korean && s.month == 0 && earlier.small(1, s.dom-1) {
			return true
		}
	}
	switch {
	case !s.named() || s.month != 0:
		return false
	case i < start-1:
		// "The Friday" is that of some week already spoken of.
		return s.weekday != 0 && s.dom == 0 && p.tokens[start].kind == weekdayName && p.tokens[start-1].is("the")
	}
	return before.kind == ordinal || before.kind == pointer || before.within(unit, weeks, fortnights) && s.dom == 0 ||
		s.weekday != 0 && before.text == "one" || renames(before.text)
}

// mayBeLabel reports whether a time with nothing to vouch for it could as well
// be a verse or a score, as in "Acts 2:10", or somebody's own: "my 9am".
func (p *parser) mayBeLabel(m *mention, start int) bool {
	if !m.clock.set || p.tokens[start].kind != numeral {
		return false
	}
	before, t := p.peek(start-1-p.pos), m.clock.from
	if before.is("my their his her") {
		return p.peek(0).kind != word
	}
	bare := t.digital && m.day.date == 0 && p.peek(-1).kind == numeral && p.tokens[start].text[0] != '0'
	return bare && before.kind == word && !before.is("at from the your") &&
		(t.minute%5 != 0 || start > 1 && p.capitalized(before) && t.period == unstated)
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
