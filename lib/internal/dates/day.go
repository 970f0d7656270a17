package dates

import (
	"strings"
	"time"
)

// day reads a day with all that restates it, as in "tomorrow, Thu 14 Jan".
func (p *parser) day(out *spec) bool {
	var s spec
	first := p.pos
	if !p.dayPiece(&s) {
		return false
	}
	for p.try(func() bool { p.skip(", . ( ) - the of on 의 에", 3); return p.dayPiece(&s) }) {
	}
	if !s.named() {
		return false
	}
	if p.pos == first+1 && p.tokens[first].common && s.weekday != 0 {
		s.faint = s.faint || !p.capitalized(p.tokens[first]) || !p.peek(-2).is("on by for until till or")
	}
	p.dayTail(&s)
	*out = s
	return true
}

// dayPiece adds one thing to s that it does not have yet.
func (p *parser) dayPiece(s *spec) bool {
	for _, rule := range [...]func(*parser, *spec) bool{
		(*parser).nthWeekday, (*parser).koreanDate, (*parser).numericDate, (*parser).monthFirst, (*parser).dayFirst,
		(*parser).week, (*parser).weekday, (*parser).namedDay, (*parser).holiday, (*parser).dayOfMonth,
	} {
		start, before := p.pos, *s
		if rule(p, s) {
			return true
		}
		p.pos, *s = start, before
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
	if t := p.peek(0); t.kind == dayPart && !t.isKorean() {
		s.part = period(p.next().n)
	}
	p.try(func() bool {
		if !p.eat("- ~ through thru") && (s.dom != 0 || p.peek(-2).is("from") || !p.eat("to")) {
			return false
		}
		switch t := p.next(); {
		case t.kind == weekdayName && s.dom == 0:
			s.weekdayRange = true
		case s.dom == 0, t.n <= s.dom, t.n > 31, t.kind != ordinal && t.kind != numeral:
			return false
		case t.kind == numeral && p.sees(func() bool { p.pos--; return p.clockRange(new(clock), true) }):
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
		s.pointed, s.toward = true, p.next().n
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
	s.doubt = s.doubt || p.peek(0).is("week after") && !p.peek(1).is("work lunch school class the")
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
	case t.is("금주"):
		s.toward = 0
	case t.kind == pointer && p.eat("week 주"):
		s.toward = t.n
	default:
		return false
	}
	s.byWeek, s.pointed = true, true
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
		s.counted, s.part = p.today, period(p.next().n)
	case t.kind != dayName, t.common && (p.peek(0).glued && p.peek(0).kind == word || p.peek(0).is("수 거 것 때 돈 예정")):
		return false // 낼 is also "will pay"
	default:
		s.counted = p.today + date(t.n)
		if t.is("tonight tonite") {
			s.part = night
		}
		if t.is("내일 낼") && p.eat("모레") {
			s.counted++
		}
	}
	return true
}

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
		return false // "table for 4 March 12"
	}
	s.month, s.dom = month.n, t.n
	if dash := p.peek(0); dash.is("- /") && dash.glued && dash.text == p.peek(-2).text && p.peek(1).small(0, 99) {
		s.year = 2000 + p.peek(1).n
		p.pos += 2
	}
	p.year(s)
	return s.exists()
}

func isDayOfMonth(t token) bool {
	return !t.isKorean() && (t.small(1, 31) || t.within(ordinal, 1, 31) || t.within(spelled, 1, 31))
}

func (p *parser) year(s *spec) {
	thisYear, _, _ := p.today.parts()
	p.try(func() bool {
		p.skip(". , - /", 2)
		t := p.next()
		// Further off, four digits are a time or a house number.
		if s.year != 0 || !t.isYear() || t.n > thisYear+25 || p.peek(0).is("hrs h hours") {
			return false
		}
		s.year = t.n
		return true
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
	if s.dom != 0 || t.isKorean() {
		return false
	}
	after := p.peek(0)
	ends := after.kind == none || after.kind == mark && !(after.is("- : . /") && p.peek(1).glued) || after.is("at from")
	ends = ends || t.kind == ordinal && p.sees(func() bool { return p.clockRange(new(clock), true) })
	switch {
	case t.small(13, 31) && before.kind == weekdayName && ends:
	case !t.within(ordinal, 1, 31), s.weekday == 0 && !before.is("the on") && !(before.is(", at for :") && after.is("at")):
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
	case t.is("내달"):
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
	if s.named() {
		return false
	}
	korean := p.try(func() bool { return p.koreanMonth(s) })
	p.eat("의")
	nth := p.next()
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
