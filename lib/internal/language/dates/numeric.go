package dates

// numericDate reads 2027-01-14, 14/01/2027, 1/14 and 2027. 1. 14.
func (p *parser) numericDate(s *spec) bool {
	before := p.peek(-1)
	a, separator, b := p.next(), p.next(), p.next()
	if separator.kind != mark || b.kind != numeral {
		return false
	}
	spaced := a.isYear() && separator.is(".") || p.korean && separator.is(".")
	if s.dom != 0 || a.kind != numeral || !separator.is("/ - .") || !separator.glued || !b.small(1, 31) || !b.glued && !spaced {
		return false
	}
	c := &p.edge
	if p.peek(0).text == separator.text && p.peek(0).glued && p.peek(1).kind == numeral && (p.peek(1).glued || spaced) {
		p.pos++
		c = p.next()
	}
	if after := p.peek(0); after.glued && (after.is("%") || after.text == separator.text && p.peek(1).glued && p.peek(1).kind == numeral) {
		return false
	}
	switch {
	case a.isYear() && c.small(1, 31):
		s.year, s.month, s.dom = a.n, b.n, c.n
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
		s.year, s.month, s.dom = 2000+a.n, b.n, c.n
		return s.exists()
	}
	thisYear, _, _ := p.today.parts()
	s.year = 2000 + c.n
	// With dots or dashes it is as likely a version or a sort code.
	s.faint = !separator.is("/") && (s.year < thisYear || s.year > thisYear+1)
	s.doubt = s.year > thisYear+2
	return s.order(a.n, b.n, false, separator.is("."))
}

// pairIsDate tells 3/4 the date from the fraction, the score and the time 3.04.
func (p *parser) pairIsDate(s *spec, before, a, b, separator *token) bool {
	after := p.peek(0)
	weekdayFollows := p.sees(func() bool { p.eat("."); return p.eat("(") && p.weekday(&spec{dom: 1}) })
	switch {
	case weekdayFollows:
		return true
	case separator.is("."):
		return false
	case separator.is("-"):
		return before.is("on") && b.n > 12 && after.kind != unit && !after.is("am pm :")
	case a.n == 24 && b.n == 7, after.kind == unit && !after.isKorean(),
		after.is("of cup cups inch mile miles off price stars tsp tbsp done complete passed tests am pm 분기 :") && !p.peek(1).is("meeting"):
		return false
	}
	introduced := before.is("on for by due until till from to before of or is ( :") || s.weekday != 0 || s.counted != 0
	s.faint = !introduced && !p.korean && a.text[0] != '0' && b.text[0] != '0' && max(a.n, b.n) <= 12
	return true
}

// order decides which of two numbers is the month.
func (s *spec) order(a, b int, monthFirst, dayFirst bool) bool {
	s.month, s.dom = a, b
	if a > 12 || dayFirst && !monthFirst && b <= 12 {
		s.month, s.dom = b, a
	}
	s.swappable = !monthFirst && a <= 12 && b <= 12 && a != b
	return s.exists()
}
