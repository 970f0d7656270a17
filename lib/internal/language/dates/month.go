package dates

import "time"

// holiday reads the few fixed feasts that people use as dates.
func (p *parser) holiday(s *spec) bool {
	eve, feast := spec{month: 12, dom: 24}, spec{month: 12, dom: 25}
	if p.eat("new") && p.eat("year years") {
		p.skip("' s", 2)
		eve, feast = spec{month: 12, dom: 31}, spec{month: 1, dom: 1}
	} else if !p.eat("christmas xmas") {
		return false
	}
	if p.peek(0).is("eve") {
		feast = eve
	}
	ok := s.dom == 0 && p.eat("eve day")
	s.month, s.dom = feast.month, feast.dom
	return ok
}

// monthFirst reads "January 14", "Jan. the 14th, 2027" or "2027-Jan-14".
func (p *parser) monthFirst(s *spec) bool {
	if p.peek(0).isYear() && p.peek(1).is("- /") {
		s.year = p.next().n
		p.pos++
	}
	month := p.next()
	if s.dom != 0 || month.kind != monthName {
		return false
	}
	p.skip(". , - / the", 2)
	t := p.peek(0)
	if !isDayOfMonth(t) || p.peek(1).is(": %") && p.peek(2).glued && p.peek(2).kind == numeral || p.peek(1).is("am pm") {
		return false
	}
	p.pos++
	if month.is("may march mar") {
		// "You may first want", "they march 10 miles".
		verb := !p.capitalized(month) || isLetter(t.text[0]) && month.start == 0
		if after := p.peek(0); verb && (after.kind == word || after.kind == unit) && !after.is("at from to in for and or with") {
			return false
		}
	}
	s.month, s.dom = month.n, t.n
	p.year(s)
	return s.exists()
}

// dayFirst reads "14 January", "14th of Jan 2027", "14-Jan-27" or "3-5 March".
func (p *parser) dayFirst(s *spec) bool {
	t := p.next()
	if s.dom != 0 || !isDayOfMonth(t) {
		return false
	}
	if p.peek(0).is("- / & to and or") && isDayOfMonth(p.peek(1)) {
		p.pos += 2
		s.doubt = true
	}
	p.eat("day")
	of := p.peek(0).is("of")
	p.eat("of - / .")
	month := p.next()
	if month.kind != monthName || t.kind == spelled && !of {
		return false
	}
	if after := p.peek(0); month.is("may") && !of && !p.capitalized(month) && after.kind == word && !after.is("at from to in for and or with") {
		return false // "those 2 may need work"
	}
	if t.kind == numeral && p.peek(0).small(1, 31) && !p.sees(func() bool { return p.clockRange(new(clock), true) }) {
		if p.peek(-3).is("for of") {
			return false // "table for 4 March 12"
		}
		s.doubt = true
	}
	s.month, s.dom = month.n, t.n
	if dash := p.peek(0); dash.is("- /") && dash.glued && dash.text == p.peek(-2).text && p.peek(1).small(0, 99) {
		s.year = 2000 + p.peek(1).n
		p.pos += 2
	}
	p.year(s)
	return s.exists()
}

func isDayOfMonth(t *token) bool {
	return !t.isKorean() && (t.small(1, 31) || t.within(ordinal, 1, 31) || t.within(spelled, 1, 31))
}

// year reads "2027", "'27" or "next year" after a month and a day.
func (p *parser) year(s *spec) {
	thisYear, _, _ := p.today.parts()
	p.try(func() bool {
		p.skip(". , - /", 2)
		switch t := p.next(); {
		case s.year != 0:
			return false
		case t.kind == pointer && p.eat("year"):
			s.year = thisYear + t.n
		case t.is("'") && p.peek(0).small(20, 99):
			s.year = 2000 + p.next().n
		case t.isYear() && t.n <= thisYear+25 && !p.peek(0).is("hrs h hours"): // or else a time, or a house number
			s.year = t.n
		}
		return s.year != 0
	})
}

func (s spec) exists() bool {
	year := s.year
	if year == 0 {
		year = 2000 // a leap year
	}
	return exactDate(year, time.Month(s.month), s.dom) != 0
}

// dayOfMonth reads "the 12th", and "12" after a weekday.
func (p *parser) dayOfMonth(s *spec) bool {
	before, t := p.peek(-1), p.next()
	if s.dom != 0 || t.isKorean() || t.kind != ordinal && before.kind != weekdayName {
		return false
	}
	after := p.peek(0)
	joined := after.is("- : . /") && p.peek(1).glued
	introduced := before.is("the on") || before.is(", at for :") && after.is("at")
	ends := after.kind == none || after.kind == mark && !joined || after.is("at from")
	ends = ends || t.kind == ordinal && p.sees(func() bool { return p.clockRange(new(clock), true) })
	switch {
	case t.small(13, 31) && before.kind == weekdayName && ends:
	case !t.within(ordinal, 1, 31), s.weekday == 0 && !introduced:
		return false
	case isLetter(t.text[0]) && (!ends || s.weekday == 0 && !p.peek(-3).is("on")):
		return false
	case p.try(func() bool { p.eat("of"); return p.pointedMonth(s) }):
	case !ends && after.kind != numeral && after.kind != weekdayName &&
		!after.is("and or to for in is if so then with by but around please works as"):
		return false // "the 3rd floor"
	}
	s.dom = t.n
	return s.month == 0 || s.exists()
}

// pointedMonth reads "next month" or "다음 달".
func (p *parser) pointedMonth(s *spec) bool {
	ahead := 0
	switch t := p.next(); {
	case t.is("내달 익월"):
		ahead = 1
	case t.kind == pointer && p.eat("month 달"):
		ahead = t.n
	case !t.is("이달"):
		return false
	}
	year, month, _ := p.today.addMonths(ahead).parts()
	s.year, s.month, s.relative = year, int(month), true
	return true
}

// nthWeekday reads "first Friday of next month" or "5월 둘째 주 토요일".
func (p *parser) nthWeekday(s *spec) bool {
	if s.named() || !p.korean && p.peek(1).kind != weekdayName {
		return false
	}
	korean := p.korean && p.try(func() bool { return p.koreanMonth(s) })
	p.eat("의")
	nth := *p.next()
	if korean && nth.isNumber() && p.peek(0).is("번째 째") {
		nth.kind = ordinal
	}
	p.eat("번째 째")
	// The second week's Saturday need not be the second Saturday.
	byWeek := p.eat("주")
	weekday := p.next()
	if !nth.within(ordinal, 1, 5) && !nth.is("last 마지막") || weekday.kind != weekdayName {
		return false
	}
	if !korean {
		if !p.eat("of in") {
			return false
		}
		if p.peek(0).kind == monthName {
			s.month = p.next().n
			p.year(s)
		} else if !p.pointedMonth(s) {
			return false
		}
	}
	year, thisMonth, _ := p.today.parts()
	if s.year != 0 {
		year = s.year
	} else if s.month < int(thisMonth) {
		year++
	}
	d := rolledDate(year, time.Month(s.month)+1, -6).coming(weekday.n)
	if first := rolledDate(year, time.Month(s.month), 1); nth.kind == ordinal {
		d = first.coming(weekday.n) + date(7*(nth.n-1))
	}
	year, month, dom := d.parts()
	s.doubt = byWeek || int(month) != s.month
	s.year, s.month, s.dom = year, int(month), dom
	return true
}
