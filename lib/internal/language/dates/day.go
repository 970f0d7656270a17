package dates

import "strings"

// day reads a day with all that restates it, as in "tomorrow, Thu 14 Jan".
func (p *parser) day(out *spec) bool {
	var s spec
	first := p.pos
	if !p.dayPiece(&s) {
		return false
	}
	anotherPiece := func() bool {
		p.skip(", . ( ) - the of on 의 에", 3)
		return p.dayPiece(&s)
	}
	for more := true; more; {
		more = p.try(anotherPiece)
	}
	if !s.named() {
		return false
	}
	if p.pos == first+1 && p.tokens[first].common && s.weekday != 0 {
		s.needsTime = s.needsTime || !p.capitalized(&p.tokens[first]) || !p.peek(-2).is("on by for until till or")
	}
	p.dayTail(&s)
	*out = s
	return true
}

// dayPiece adds one thing to s that it does not have yet.
func (p *parser) dayPiece(s *spec) bool {
	if p.peek(0).kind <= mark && !p.korean {
		return false
	}
	start := p.pos
	before := *s
	kept := func(ok bool) bool {
		if !ok {
			p.pos = start
			*s = before
		}
		return ok
	}
	if p.korean && (kept(p.nthWeekday(s)) || kept(p.koreanDate(s)) || kept(p.week(s)) || kept(p.weekday(s))) {
		return true
	}
	switch p.peek(0).kind {
	case numeral:
		return kept(p.numericDate(s)) || kept(p.monthFirst(s)) || kept(p.dayFirst(s)) || kept(p.dayOfMonth(s))
	case spelled:
		return kept(p.dayFirst(s))
	case ordinal:
		return kept(p.nthWeekday(s)) || kept(p.dayFirst(s)) || kept(p.dayOfMonth(s))
	case monthName:
		return kept(p.monthFirst(s))
	case pointer:
		return kept(p.nthWeekday(s)) || kept(p.week(s)) || kept(p.weekday(s)) || kept(p.namedDay(s))
	case weekdayName:
		return kept(p.weekday(s))
	case dayName, unit:
		return kept(p.namedDay(s))
	case opener:
		return kept(p.holiday(s))
	}
	return false
}

// dayTail reads a possessive, a part of the day and the end of a range of days.
func (p *parser) dayTail(s *spec) {
	if p.peek(0).is("'") && p.peek(1).is("s") {
		s.possessive = s.weekday != 0 && s.dom == 0 && !s.pointed
		p.pos += 2
	}
	if p.peek(-2).is("(") {
		p.eat(")")
	}
	if t := p.peek(0); t.kind == dayPart {
		s.part = period(t.n)
		p.pos += score(!t.isKorean(), 1) // a Korean time starts with it
	}
	p.try(func() bool {
		toMakesRange := s.dom == 0 && !p.peek(-2).is("from") // "from Monday to Friday" may be a move
		isRange := p.eat("- ~ through thru") || (toMakesRange && p.eat("to"))
		if !isRange {
			return false
		}
		switch t := p.next(); {
		case t.kind == weekdayName && s.dom == 0:
			s.weekdayRange = true
		case s.dom == 0, t.n <= s.dom, t.n > 31, t.kind != ordinal && t.kind != numeral:
			return false
		case t.kind == numeral && p.lookAhead(func() bool {
			p.pos--
			return p.clockRange(new(clock), true)
		}):
			return false
		}
		s.doubt = true
		return true
	})
}

// weekday reads "Friday", "next Friday" or "다음 금요일".
func (p *parser) weekday(s *spec) bool {
	if s.weekday != 0 {
		return false
	}
	for start := p.pos; p.peek(0).kind == pointer && !s.byWeek && p.pos < start+2; { // "this coming"
		s.doubt = s.doubt || p.peek(0).is("following")
		s.pointed = true
		s.toward = p.next().n
	}
	t := p.next()
	if t.kind != weekdayName {
		s.weekday = p.shortKoreanWeekday(t, s)
		return s.weekday != 0
	}
	if t.common && p.peek(-2).is("the a i we he she they you who and just") {
		return false
	}
	s.weekday = t.n
	s.recurring = strings.HasSuffix(t.text, "days")
	// "Friday week" and "Friday before Easter", but not "Friday after work".
	anchored := p.peek(0).is("after before following") && !p.peek(1).isNumber() &&
		!p.peek(1).is("work lunch school class dinner noon")
	shifted := p.peek(0).is("week fortnight") || (p.peek(0).is("next") && p.peek(1).kind != unit)
	s.doubt = s.doubt || anchored || shifted
	return true
}

// week reads "next week" or "다음 주", which a weekday needs to be a day.
func (p *parser) week(s *spec) bool {
	t := p.next()
	switch {
	case s.byWeek:
		return false
	case t.is("차주 내주"):
		s.toward = 1
	case t.is("차차주"):
		s.toward = 2
	case t.is("금주"):
		s.toward = 0
	case t.kind == pointer && p.eat("week 주"):
		s.toward = t.n
		s.doubt = s.doubt || t.is("following")
	default:
		return false
	}
	s.byWeek = true
	s.pointed = true
	return true
}

// namedDay reads "tomorrow", "the day after tomorrow" or "this evening".
func (p *parser) namedDay(s *spec) bool {
	t := p.next()
	switch {
	case s.counted != 0:
		return false
	case t.is("day") && p.eat("after") && p.peek(0).within(dayName, 1, 1):
		s.counted = p.today + date(p.next().n) + 1
	case t.is("this") && p.peek(0).kind == dayPart:
		s.counted = p.today
		s.part = period(p.next().n)
	case t.kind != dayName:
		return false
	case t.common && ((p.peek(0).glued && p.peek(0).kind == word) || p.peek(0).is("수 거 것 때 돈 예정")):
		return false // 낼 is also "will pay"
	default:
		s.counted = p.today + date(t.n)
		s.doubt = s.doubt || p.peek(0).is("week fortnight")
		if t.is("tonight tonite") {
			s.part = night
		}
		if t.is("내일 낼") && p.eat("모레") {
			s.counted++
		}
	}
	return true
}
