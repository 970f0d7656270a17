package dates

import "time"

// A length is an amount of time.
type length struct{ months, days, minutes int }

// length reads "two weeks", "1 hour 30 minutes", "half an hour" or "이틀".
func (p *parser) length() (l length, ok bool) {
	pieces := 0
	for pieces < 3 && p.try(func() bool { return p.lengthPiece(&l) }) {
		pieces++
	}
	return l, pieces > 0
}

func (p *parser) lengthPiece(l *length) bool {
	t := p.next()
	n := t.n
	switch {
	case t.kind != opener && !t.isNumber():
		return false
	case t.isNumber():
		if n > 999 {
			return false
		}
	case t.is("half") && p.eat("an") && p.eat("hour"):
		l.minutes += 30
		return true
	case t.is("하루 이틀 사흘 나흘 열흘 일주일 보름"):
		l.days += map[string]int{"하루": 1, "이틀": 2, "사흘": 3, "나흘": 4, "일주일": 7, "열흘": 10, "보름": 15}[t.text]
		return true
	case t.is("a an"):
		n = 1
	default:
		return false
	}
	u := p.next()
	if u.kind != unit {
		return false
	}
	switch u.n {
	case minutes:
		l.minutes += n
	case hours:
		l.minutes += 60 * n
		if p.eat("반") || p.try(func() bool { return p.eat("and") && p.eat("a") && p.eat("half") }) {
			l.minutes += 30
		}
	case days:
		l.days += n
	case weeks:
		l.days += 7 * n
	case fortnights:
		l.days += 14 * n
	case months:
		l.months += n
	case years:
		l.months += 12 * n
	}
	const longestYears = 100 // anything longer is no plan
	return l.months < 12*longestYears && l.days < 365*longestYears
}

// weeksAhead reads the rest of "Monday, two weeks from now".
func (p *parser) weeksAhead(s *spec) {
	if s.dom != 0 || s.counted != 0 || s.pointed {
		return
	}
	p.try(func() bool {
		var later spec
		p.skip(", in", 2)
		if !p.duration(&later, new(clock)) || later.counted < p.today+7 {
			return false
		}
		s.counted = later.counted.inWeek(s.weekday)
		return true
	})
}

// duration reads a day given by its distance: "in 3 days", "a week from
// Friday", "2시간 후". A distance in hours gives the time too.
func (p *parser) duration(out *spec, c *clock) bool {
	if p.peek(0).kind != opener && p.peek(1).kind != unit {
		return false
	}
	in := p.peek(-1).is("in")
	l, ok := p.length()
	if !ok {
		return false
	}
	from := day{date: p.today}
	var base spec
	switch {
	case p.eat("ago"):
		l = length{months: -l.months, days: -l.days, minutes: -l.minutes}
	case l.minutes == 0 && p.try(func() bool { return p.eat("from after on") && p.day(&base) }):
		from = base.resolve(p.today, future)
	case l.days >= 7 && p.peek(0).within(dayName, 0, 1) && !p.korean: // "a week tomorrow"
		from.date += date(p.next().n)
	case p.eat("later"):
		from.doubt = true // later than what?
	default:
		fromNow := p.try(func() bool { return p.eat("from") && p.eat("now") }) || p.eat("후 뒤")
		if !fromNow && !in {
			return false
		}
	}
	s := spec{counted: from.date.addMonths(l.months) + date(l.days), doubt: from.doubt || from.other != 0}
	if l.minutes != 0 {
		then := p.now.AddDate(0, l.months, l.days).Add(time.Duration(l.minutes) * time.Minute)
		s.counted = dateOf(then)
		*c = clock{set: true, vague: true, from: timeOfDay{hour: then.Hour(), minute: then.Minute(), period: fullDay}}
	} else if p.try(func() bool {
		p.skip("' s time , on 에", 4)
		return p.peek(0).kind == weekdayName
	}) {
		s.counted = s.counted.inWeek(p.next().n)
	}
	*out = s
	return true
}
