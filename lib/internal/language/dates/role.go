package dates

import "strings"

// A role is what a mention is to the occasion.
type role uint8

const (
	principal role = iota
	// arrival is when to turn up. It gives way to a start shortly after it.
	arrival
	// prelude gives way likewise, but is never clear alone: "doors at 7".
	prelude
	// limit is a time by which to do something. It is the occasion only if
	// nothing else is.
	limit
	// incidental is never a clear occasion: a reply-by date, an end, opening
	// hours, something past.
	incidental
)

// aside reports whether the mention is passed over when there is another.
func (m *mention) aside() bool { return m.role >= limit }

// early reports whether the mention may come shortly before the start.
func (m *mention) early() bool { return m.role == arrival || m.role == prelude }

var (
	arrivalLeads = phrases{list: "please arrive|should arrive|must arrive|arrival|check in|check-in|sign in|" +
		"sign-in|registration|warm-up|warm up|be there|be here|get there|" +
		"입실|접수는|집합은"}
	arrivalTails = phrases{list: "까지 도착|까지 입실|까지 와|까지 오"}
	preludeLeads = phrases{list: "doors|gates open|opens at|is served|are served|refreshments|입장은|입장 시작"}
	asideLeads   = phrases{list: "rsvp|reply by|replies|respond by|confirm by|let me know by|let us know by|" +
		"on sale|office hours are|hours:|opening hours|we are open|we're open|lines are open|lines open|call us|" +
		"phone us|contact us|followed by|follows at|afterwards|ends|ending|finishes|finishing|finish at|closes|" +
		"shuts|be done|wrap up|have to leave|need to leave|must leave|hard stop|back at|'m back|am back|be back|" +
		"out of the office|out of office|cancel|cancellation*|booked on|ordered on|sent:|your message|your email|" +
		"fast from|nothing to eat|" +
		"운영시간|운영 시간|영업시간|영업 시간|진료시간|상담시간|문의|전날|회신 기한"}
	asideTails = phrases{list: "금식|종료|끝나요|끝납|끝날|회신|답장|까지 알려"}
)

// roleOf judges a mention by its clause. before is the word that introduces it.
func (p *parser) roleOf(m *mention, before *token) role {
	koreanUntil := p.peek(0).is("까지") || (p.peek(-1).is("까지") && !m.clock.ranged)
	bound := before.text == "by" || before.text == "due" || (p.korean && koreanUntil)
	switch {
	case p.isIncidental(m, before):
		return incidental
	case m.clock.set && preludeLeads.in(m.lead):
		return prelude
	case m.clock.set && isArrival(m):
		if bound && !p.korean { // Korean appointments are given so
			return prelude
		}
		return arrival
	}
	if bound {
		return limit
	}
	return principal
}

func (p *parser) isIncidental(m *mention, before *token) bool {
	if p.korean && (p.peek(0).is("이전") || asideTails.in(m.tail)) {
		return true
	}
	isEnd := before.is("before until till til within since")
	headsQuote := strings.HasSuffix(m.tail, " wrote:")
	// "With lunch at 1" is a part of something else.
	isPart := strings.HasPrefix(m.lead, "with ") && strings.HasSuffix(m.lead, " at ") && strings.Count(m.lead, " ") == 3
	return isEnd || headsQuote || isPart || asideLeads.in(m.lead)
}

// isArrival tells "arrive at 2:45" from "arrive for 3", which gives the start.
func isArrival(m *mention) bool {
	arrives := arrivalLeads.in(m.lead) || strings.HasPrefix(m.lead, "arrive")
	return (arrives && !strings.Contains(m.lead, " for ")) || arrivalTails.in(m.tail)
}
