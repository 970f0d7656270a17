package dates

import (
	"time"

	"github.com/judge/judge/lib/internal/language/lex"
)

// holiday reads the few fixed feasts that people use as dates.
func (p *parser) holiday(s *spec) bool {
	eve := spec{month: 12, dom: 24}
	feast := spec{month: 12, dom: 25}
	if p.eat("new") && p.eat("year years") {
		p.skip("' s", 2)
		eve = spec{month: 12, dom: 31}
		feast = spec{month: 1, dom: 1}
	} else if !p.eat("christmas xmas") {
		return false
	}
	if p.peek(0).is("eve") {
		feast = eve
	}
	ok := s.dom == 0 && p.eat("eve day")
	s.month = feast.month
	s.dom = feast.dom
	return ok
}

// afterDate are the words that may follow a date whose month is also a verb.
const afterDate = "at from to in for and or with"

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
	isFigure := p.peek(1).is(": %") && p.peek(2).glued && p.peek(2).kind == numeral
	if !isDayOfMonth(t) || isFigure || p.peek(1).is("am pm") {
		return false
	}
	p.pos++
	if month.is("may march mar") {
		// "You may first want", "they march 10 miles".
		verb := !p.capitalized(month) || (lex.IsLetter(t.text[0]) && month.start == 0)
		after := p.peek(0)
		objectFollows := (after.kind == word || after.kind == unit) && !after.is(afterDate)
		if verb && objectFollows {
			return false
		}
	}
	s.month = month.n
	s.dom = t.n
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
	if month.kind != monthName || (t.kind == spelled && !of) {
		return false
	}
	after := p.peek(0)
	mayBeVerb := month.is("may") && !of && !p.capitalized(month)
	if mayBeVerb && after.kind == word && !after.is(afterDate) {
		return false // "those 2 may need work"
	}
	if t.kind == numeral && p.peek(0).small(1, 31) &&
		!p.lookAhead(func() bool { return p.clockRange(new(clock), true) }) {
		if p.peek(-3).is("for of") {
			return false // "table for 4 March 12"
		}
		s.doubt = true
	}
	s.month = month.n
	s.dom = t.n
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
	const mostYearsAhead = 25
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
		case t.isYear() && t.n <= thisYear+mostYearsAhead && !p.peek(0).is("hrs h hours"): // else a time or a house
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
	before := p.peek(-1)
	t := p.next()
	if s.dom != 0 || t.isKorean() || (t.kind != ordinal && before.kind != weekdayName) {
		return false
	}
	after := p.peek(0)
	joined := after.is("- : . /") && p.peek(1).glued
	introduced := before.is("the on") || (before.is(", at for :") && after.is("at"))
	ends := after.kind == none || (after.kind == mark && !joined) || after.is("at from")
	ends = ends || (t.kind == ordinal && p.lookAhead(func() bool { return p.clockRange(new(clock), true) }))
	bareAfterWeekday := t.small(13, 31) && before.kind == weekdayName && ends // too large for an hour
	if !bareAfterWeekday {
		if !t.within(ordinal, 1, 31) || (s.weekday == 0 && !introduced) {
			return false
		}
		// "The first" and "the second" are everyday words, and need more support.
		supported := ends && (s.weekday != 0 || p.peek(-3).is("on"))
		if lex.IsLetter(t.text[0]) && !supported {
			return false
		}
		monthFollows := p.try(func() bool {
			p.eat("of")
			return p.pointedMonth(s)
		})
		standsAlone := ends || after.kind == numeral || after.kind == weekdayName ||
			after.is("and or to for in is if so then with by but around please works as")
		// After a weekday it is the day, whatever follows, unless that is a thing which is counted.
		// If it is not, the two disagree as a rule, and so the date is not clear.
		followsWeekday := s.weekday != 0 && !after.is("floor street st avenue ave grade period birthday anniversary annual")
		if !monthFollows && !standsAlone && !followsWeekday {
			return false // "the 3rd floor"
		}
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
	s.year = year
	s.month = int(month)
	s.relative = true
	return true
}

// nthWeekday reads "first Friday of next month" or "5월 둘째 주 토요일".
func (p *parser) nthWeekday(s *spec) bool {
	if s.named() || (!p.korean && p.peek(1).kind != weekdayName) {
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
	if (!nth.within(ordinal, 1, 5) && !nth.is("last 마지막")) || weekday.kind != weekdayName {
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
	s.year = year
	s.month = int(month)
	s.dom = dom
	return true
}

// numericDate reads 2027-01-14, 14/01/2027, 1/14 and 2027. 1. 14.
func (p *parser) numericDate(s *spec) bool {
	before := p.peek(-1)
	a := p.next()
	separator := p.next()
	b := p.next()
	if separator.kind != mark || b.kind != numeral {
		return false
	}
	spaced := separator.is(".") && (a.isYear() || p.korean)
	joined := separator.is("/ - .") && separator.glued && (b.glued || spaced)
	if s.dom != 0 || a.kind != numeral || !joined || !b.small(1, 31) {
		return false
	}
	c := &p.edge
	separatorRepeats := p.peek(0).text == separator.text && p.peek(0).glued
	if separatorRepeats && p.peek(1).kind == numeral && (p.peek(1).glued || spaced) {
		p.pos++
		c = p.next()
	}
	after := p.peek(0)
	fourthNumber := after.text == separator.text && p.peek(1).glued && p.peek(1).kind == numeral
	if after.glued && (after.is("%") || fourthNumber) {
		return false
	}
	switch {
	case a.isYear() && c.small(1, 31):
		s.year = a.n
		s.month = b.n
		s.dom = c.n
		return s.exists()
	case !a.small(1, 99):
		return false
	case c.isYear():
		s.year = c.n
	case c.kind == numeral:
		return len(c.text) == 2 && p.shortYear(s, a, b, c, separator)
	case !p.pairIsDate(s, before, a, b, separator):
		return false
	}
	return s.order(a.n, b.n, p.korean && s.year == 0, separator.is("."))
}

// shortYear settles 14/01/27 and, in Korean, 27.01.14.
func (p *parser) shortYear(s *spec, a, b, c, separator *token) bool {
	if p.korean && a.n > 12 {
		s.year = 2000 + a.n
		s.month = b.n
		s.dom = c.n
		return s.exists()
	}
	thisYear, _, _ := p.today.parts()
	s.year = 2000 + c.n
	// With dots or dashes it is as likely a version or a sort code.
	s.needsTime = !separator.is("/") && (s.year < thisYear || s.year > thisYear+1)
	s.doubt = s.year > thisYear+2
	return s.order(a.n, b.n, false, separator.is("."))
}

// pairIsDate tells 3/4 the date from the fraction, the score and the time 3.04.
func (p *parser) pairIsDate(s *spec, before, a, b, separator *token) bool {
	after := p.peek(0)
	weekdayFollows := p.lookAhead(func() bool {
		p.eat(".")
		return p.eat("(") && p.weekday(&spec{dom: 1})
	})
	switch {
	case weekdayFollows:
		return true
	case separator.is("."):
		return false
	case separator.is("-"):
		return before.is("on") && b.n > 12 && after.kind != unit && !after.is("am pm :")
	case a.n == 24 && b.n == 7, after.kind == unit && !after.isKorean(),
		after.is("of cup cups inch mile miles off price stars tsp tbsp done complete passed tests am pm 분기 :") &&
			!p.peek(1).is("meeting"):
		return false
	}
	introduced := before.is("on for by due until till from to before of or is ( :") || s.weekday != 0 || s.counted != 0
	mayBeFraction := a.text[0] != '0' && b.text[0] != '0' && max(a.n, b.n) <= 12
	s.needsTime = mayBeFraction && !introduced && !p.korean
	return true
}

// order decides which of two numbers is the month.
func (s *spec) order(a, b int, monthFirst, dayFirst bool) bool {
	s.month = a
	s.dom = b
	if a > 12 || (dayFirst && !monthFirst && b <= 12) {
		s.month = b
		s.dom = a
	}
	s.swappable = !monthFirst && a <= 12 && b <= 12 && a != b
	return s.exists()
}
