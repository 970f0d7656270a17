package dates

// timeOfDay reads a time that shows itself to be one. expected says that the
// words before it call for a time.
func (p *parser) timeOfDay(out *timeOfDay, expected bool) bool {
	var t timeOfDay
	ok := (p.korean && p.try(func() bool { return p.koreanTime(&t) })) ||
		p.try(func() bool { return p.namedTime(&t) }) ||
		p.try(func() bool { return p.spokenTime(&t) }) ||
		p.try(func() bool { return p.digitalTime(&t, expected) }) ||
		p.try(func() bool { return p.militaryTime(&t, expected) }) ||
		p.try(func() bool { return p.bareHour(&t) && (p.hourMark(&t) || (t.minute != 0 && expected)) })
	if ok {
		*out = t
	}
	return ok
}

func (p *parser) namedTime(t *timeOfDay) bool {
	if p.peek(0).kind != opener && p.peek(1).kind != opener {
		return false
	}
	p.eat("12")
	if p.eat("midnight") {
		*t = timeOfDay{hour: 24, period: fullDay}
		return true
	}
	*t = timeOfDay{hour: 12, period: afternoon}
	return p.eat("noon midday")
}

// spokenTime reads "half past 7", "half seven" and "a quarter to 7".
func (p *parser) spokenTime(t *timeOfDay) bool {
	if p.peek(0).kind == numeral && p.peek(1).kind == mark {
		return false
	}
	p.eat("a")
	first := p.next()
	minute := first.n
	switch {
	case first.is("half"):
		minute = 30
		p.eat("past")
	case first.is("quarter") || (first.isNumber() && first.n < 30 && first.n%5 == 0):
		if first.is("quarter") {
			minute = 15
		}
		// "10 to 11" is a range; only words make it 10:50.
		counted := p.eat("minutes mins") || (first.kind != numeral && !p.peek(-2).is("from"))
		if counted && p.eat("to") {
			minute = -minute
		} else if !p.eat("past") && (!counted || !p.eat("after")) {
			return false
		}
	default:
		return false
	}
	hour := p.next()
	if !hour.isNumber() || hour.n < 1 || hour.n > 12 {
		return false
	}
	*t = timeOfDay{hour: hour.n, minute: minute}
	// "15 minutes after 3pm" counts from something else.
	if first.kind == numeral && p.peek(-2).is("after") {
		return false
	}
	return p.hourMark(t) || p.hourCanEnd()
}

// digitalTime reads 15:30, 3:30:00 pm, 3.30pm and 15h30.
func (p *parser) digitalTime(t *timeOfDay, expected bool) bool {
	hour := p.next()
	separator := p.next()
	minute := p.next()
	joined := separator.is(": . h") && separator.glued && minute.glued
	if !joined || !hour.small(0, 24) || !minute.small(0, 59) || len(minute.text) != 2 {
		return false
	}
	if p.peek(0).is(":") && p.peek(1).glued && p.peek(1).small(0, 59) {
		p.pos += 2
		if p.peek(0).is(".") && p.peek(1).glued && p.peek(1).kind == numeral {
			p.pos += 2
		}
	}
	*t = hourOf(hour)
	t.minute = minute.n
	t.digital = true
	if separator.is("h") || p.peek(-4).is("t") {
		t.period = fullDay
	}
	if p.hourMark(t) || !separator.is(".") {
		return true
	}
	dayFollows := p.lookAhead(func() bool {
		p.eat("on")
		return p.day(new(spec))
	})
	rangeFollows := p.lookAhead(func() bool { return p.eat("- to") && p.bareOrDigital() && p.hourMark(new(timeOfDay)) })
	return (expected || (dayFollows && minute.n%5 == 0) || rangeFollows) && !p.measures()
}

func (p *parser) bareOrDigital() bool {
	ok := p.next().small(0, 24)
	if p.peek(0).is(". :") && p.peek(1).small(0, 59) {
		p.pos += 2
	}
	return ok
}

// militaryTime reads 0730, 1400hrs and 730pm.
func (p *parser) militaryTime(t *timeOfDay, expected bool) bool {
	n := p.next()
	if n.kind != numeral || len(n.text) < 3 || len(n.text) > 4 || n.n/100 > 23 || n.n%100 > 59 {
		return false
	}
	*t = timeOfDay{hour: n.n / 100, minute: n.n % 100, digital: true}
	if t.hour <= 12 && p.meridiem(t) {
		return true
	}
	t.period = fullDay
	if len(n.text) != 4 || !expected {
		return false
	}
	if p.eat("hrs h hours") || p.peek(0).is("z") {
		return true
	}
	mayBeYear := n.isYear() && !p.peek(-2).is("at")
	return t.minute%5 == 0 && !mayBeYear && p.hourCanEnd()
}

// bareHour reads a number that could be an hour, and spelled minutes after it.
func (p *parser) bareHour(t *timeOfDay) bool {
	hour := p.peek(0)
	if (!hour.small(0, 24) && !hour.within(spelled, 1, 12)) || hour.isKorean() {
		return false
	}
	*t = hourOf(p.next())
	p.try(func() bool {
		p.eat("-")
		minute := p.next()
		inWords := minute.within(spelled, 13, 59) && hour.kind == spelled // "seven thirty"
		spacedDigits := minute.small(10, 59) && !minute.glued             // "7 30 pm"
		ok := inWords || (spacedDigits && p.lookAhead(func() bool { return p.meridiem(&timeOfDay{}) }))
		if ok {
			t.minute = minute.n
		}
		return ok
	})
	return true
}

// hourMark reads what proves a number an hour: "pm", "o'clock", "ish".
func (p *parser) hourMark(t *timeOfDay) bool {
	marked := p.eat("oclock") || p.try(func() bool {
		o := p.eat("o")
		p.eat("'")
		return o && p.eat("clock")
	}) ||
		p.try(func() bool {
			p.eat("-")
			return p.eat("ish")
		})
		// "15:30 hrs" and "at 15h" are times, but "15h" alone is a length.
	afterMinutes := t.digital && p.peek(0).is("h hrs")
	afterHour := t.hour > 12 && p.peek(0).is("h") && p.peek(-2).is("at @")
	if afterMinutes || afterHour {
		p.pos++
		t.period = fullDay
		marked = true
	}
	return p.meridiem(t) || marked ||
		p.lookAhead(func() bool { return p.eat("in") && p.eat("the") && p.next().kind == dayPart })
}

// meridiem reads am, p.m. and the p of 9p.
func (p *parser) meridiem(t *timeOfDay) bool {
	first := p.peek(0)
	ok := p.eat("am pm") || p.try(func() bool {
		if !p.eat("a p") {
			return false
		}
		if p.try(func() bool {
			p.eat(".")
			return p.eat("m")
		}) {
			p.eat(".")
			return true
		}
		return first.glued && !p.capitalized(first) && (t.digital || p.peek(-3).is("at @"))
	})
	if !ok {
		return false
	}
	switch {
	case t.hour > 12 || t.hour == 0:
		t.period = fullDay
	case first.text[0] == 'a':
		t.period = morning
	default:
		t.period = afternoon
	}
	return true
}
