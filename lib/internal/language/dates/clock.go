package dates

import "strings"

// A period is what is known about the half of the day.
type period uint8

const (
	unstated period = iota
	morning
	midday
	afternoon
	evening
	night
	fullDay // the 24-hour clock
)

// A timeOfDay is a time as it was written. "Quarter to 7" has minute -15.
type timeOfDay struct {
	hour, minute int
	period       period
	// digital says that the minutes were written out, as timetables do.
	digital bool
}

func hourOf(t *token) timeOfDay {
	if t.n > 12 || (t.kind == numeral && t.text[0] == '0') {
		return timeOfDay{hour: t.n, period: fullDay}
	}
	return timeOfDay{hour: t.n}
}

// A clock is a time or a range of times.
type clock struct {
	set      bool
	from, to timeOfDay
	ranged   bool
	length   int // in minutes, from "for an hour"
	zone     namedZone
	// vague marks "in 2 hours", which nobody means to the minute.
	vague bool
}

// clockRange reads a time, and any end and zone. afterDay says that a day came
// just before, which makes 12.30 and 0730 times.
func (p *parser) clockRange(out *clock, afterDay bool) bool {
	if t := p.peek(0); !t.within(numeral, 0, 2359) && t.kind != spelled && t.kind != opener && t.kind != dayPart {
		return false
	}
	start := p.pos
	before := p.peek(-1)
	announced := before.is("at @ from around about between by until till")
	c := clock{set: true}
	bare := false
	if !p.timeOfDay(&c.from, afterDay || announced) {
		if !p.bareHour(&c.from) {
			return false
		}
		bare = true
	}
	p.zoneAfterClock(&c.zone)
	marked := false
	c.ranged = p.try(func() bool {
		if !p.eat("- ~ to until till til thru through 부터 에서") && (!before.is("between") || !p.eat("and")) {
			return false
		}
		marked = p.timeOfDay(&c.to, true)
		if marked {
			return true
		}
		return p.bareHour(&c.to) && p.hourCanEnd()
	})
	if c.ranged {
		p.eat("까지")
		p.zoneAfterClock(&c.zone)
	}
	if bare && !marked {
		dayFollows := p.lookAhead(func() bool {
			p.eat(",")
			return p.peek(0).kind == dayName
		})
		called := before.is("at @ around") || (before.is("about") && p.tokens[max(start-2, 0)].is("at"))
		followsDay := afterDay && (c.ranged || before.is("about from by"))
		opensRange := c.ranged && before.is("from between window")
		precedesDay := dayFollows && (!before.is("for of") || c.from.minute != 0)
		zoned := c.zone.location != nil && !c.zone.doubt
		isTime := called || followsDay || opensRange || precedesDay || zoned
		if !isTime || !p.hourCanEnd() {
			p.pos = start
			return false
		}
	}
	p.periodAfter(&c)
	if p.korean && before.is("am pm") && c.from.period == unstated {
		c.from.period = map[string]period{"am": morning, "pm": afternoon}[before.text]
	}
	// "At 10 to 3" is more likely 2:50, and 오전 12시 반 is often meant as 12:30.
	mayBeMinutesTo := bare && c.ranged && !marked && before.is("at") && c.from.hour%5 == 0
	mayBeNoon := p.korean && c.from.period == morning && c.from.hour == 12
	c.vague = mayBeMinutesTo || mayBeNoon || p.mayBeCount(c, start, afterDay)
	*out = c
	return true
}

// linkWords are those after a number that show it to count nothing.
const linkWords = "at in on to for with and or so then if but after before as by " +
	"from near outside sharp please i we you is works"

// mayBeCount reports whether the number at token start, read as a time, could be
// something else, as in "we need 3 tomorrow" and "upgrade to 4.20 on Friday".
func (p *parser) mayBeCount(c clock, start int, afterDay bool) bool {
	before := p.peek(start - 1 - p.pos)
	dotted := p.pos == start+3 && p.tokens[start+1].text == "."
	lone := p.pos == start+1 && p.tokens[start].isNumber() && !c.from.digital
	if !dotted && !lone {
		return false
	}
	introduced := before.kind != word || before.is("at around from by until till is s for confirmed booked") ||
		(before.is("about") && p.peek(start-2-p.pos).is("at ,"))
	after := p.peek(0)
	switch {
	case dotted && c.from.minute%5 != 0 && p.capitalized(after) && after.kind == word: // "2.14 Tanner Building"
		return true
	case lone && (after.kind == word || after.text == "new") && !p.korean && !after.is(linkWords):
		estimate := before.is("about around") && !p.peek(start-2-p.pos).is("at")
		pluralFollows := p.peek(1).kind == word && strings.HasSuffix(p.peek(1).text, "es")
		if estimate || pluralFollows {
			return true // "about 4 open issues"
		}
	}
	return !afterDay && !introduced
}

// looseHour reads the 8 of "tonight 8" and "Friday evening, 7", and of
// "Friday 7 at the pub".
func (p *parser) looseHour(c *clock, s *spec) bool {
	var t timeOfDay
	if s.dom != 0 || !p.peek(0).small(1, 12) || p.peek(-1).is("for of ( the") || !p.bareHour(&t) {
		return false
	}
	after := p.peek(0)
	endsSentence := after.kind == none || (after.is(".") && p.peek(1).kind == none)
	if !endsSentence && !after.is("at sharp ! ? ,") {
		return false
	}
	*c = clock{set: true, from: t}
	const weeksToCheck = 9 // two months, as far as a day without its month can lie
	for week := date(0); week < weeksToCheck && s.weekday != 0 && s.part == unstated; week++ {
		// "Friday 8" may as well be Friday the 8th.
		_, _, dom := (p.today.coming(s.weekday) + 7*week).parts()
		c.vague = c.vague || dom == t.hour
	}
	return true
}

// periodAfter reads "in the evening" and "at night".
func (p *parser) periodAfter(c *clock) {
	p.try(func() bool {
		if !p.eat("in at") {
			return false
		}
		p.eat("the")
		part := p.next()
		if part.kind == dayPart && c.from.period == unstated {
			c.from.period = period(part.n)
		}
		return part.kind == dayPart
	})
}

// hourCanEnd reports whether the number just read stands alone, unlike those
// of "at 12 Main Street", "at 5 locations" and "at 20%".
func (p *parser) hourCanEnd() bool {
	after := p.peek(0)
	switch {
	case p.measures():
		return false
	case after.kind != word:
		return true
	case after.glued, p.capitalized(after) && len(after.text) > 2 && !after.is("see please thanks") &&
		!p.allCaps(after):
		return false
	}
	const streets = "st street road rd ave avenue lane close drive way place square"
	const notPlurals = "is as works thanks cheers downstairs upstairs yes guys folks suits sounds unless"
	plural := strings.HasSuffix(after.text, "s") && !after.is(notPlurals)
	address := p.peek(1).is(streets) && !after.is("on in at")
	return !plural && !address && !after.is("of people percent")
}

// measures reports whether the number just read goes on, or has a unit.
func (p *parser) measures() bool {
	after := p.peek(0)
	const units = "% € $ £ usd eur gbp dollars euros pounds km kg gb mb k x each per 원"
	if after.kind == unit || after.is(units) || (after.kind == numeral && after.glued) {
		return true
	}
	goesOn := after.glued && after.is(". , : / -") && p.peek(1).glued && p.peek(1).kind == numeral
	return goesOn && !p.lookAhead(p.rangeEnd)
}

// rangeEnd reads the second half of "0900-1700" or "9-5:30".
func (p *parser) rangeEnd() bool {
	if !p.eat("-") {
		return false
	}
	military := len(p.peek(-2).text) == 4 && len(p.peek(0).text) == 4
	return military || p.bareOrDigital()
}
