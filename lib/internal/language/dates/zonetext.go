package dates

import (
	"strings"
	"time"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/lex"
)

const zoneAreas = "america europe asia australia africa pacific atlantic indian"

// otherMeanings are zones only beside a time.
const otherMeanings = "eat wet west gst hst ict sgt ast mst idt brt pht pkt wat aet"

// mayBeZone turns most words away: a zone is in capitals, or has a word such as
// "time" beside it.
func (p *parser) mayBeZone() bool {
	t := p.peek(0)
	if t.kind != word {
		return t.kind == suffix
	}
	after := p.peek(1)
	if !p.capitalized(t) {
		return after.text == "time" || t.text == "utc" || t.text == "gmt"
	}
	switch after.text {
	case "time", "/", "european", "europe", "eastern", "standard", "daylight", "summer", "시간", "시각", "기준":
		return true
	}
	abbreviated := t.text == "utc" || t.text == "gmt" || p.sentence[t.end-1] == 'T'
	declared := p.peek(-1).text == "are" || p.peek(-2).text == "are" || p.peek(-1).text == ":"
	return abbreviated || declared
}

// zone reads a name that can only be a zone, wherever it stands.
func (p *parser) zone(z *namedZone) bool {
	if !p.mayBeZone() {
		return false
	}
	first := *p.next()
	t := &first
	switch {
	case t.is("utc gmt"):
		*z = namedZone{location: time.UTC}
		// Londoners write GMT in summer too.
		z.doubt = !p.offset(z) && t.is("gmt") && p.user.String() == "Europe/London" && p.now.In(p.user).IsDST()
		return true
	case p.peek(0).is("/") && t.is(zoneAreas):
		name := p.sentence[t.start:]
		inName := func(r rune) bool {
			return (r < utf8.RuneSelf && lex.IsLetter(byte(r))) || strings.ContainsRune("/_-", r)
		}
		name = name[:runLength(name, inName)]
		for p.peek(0).kind != none && p.peek(0).start < t.start+len(name) {
			p.pos++
		}
		*z = namedZone{location: loadZone(name)}
		return z.location != nil
	case t.is("미국 현지") && p.eat("시간 시각"):
		*z = namedZone{location: p.now.Location(), doubt: true}
		return true
	case t.is("central") && p.peek(0).is("european europe"):
		t.text = "european"
		p.pos++
	case t.is("eastern western") && p.eat("european europe"):
		t.text = t.text[:1] + "et"
	case t.is("australian") && p.eat("eastern"):
		t.text = "aet"
	}
	if _, known := zoneChoices()[t.text]; !known {
		return false
	}
	named := p.season()
	abbreviation := len(t.text) >= 3 && t.text[len(t.text)-1] == 't' && p.allCaps(t) && !t.is(otherMeanings)
	declared := p.peek(-2).is("are in :") && (p.peek(-3).is("times zone timezone") || p.peek(-4).is("times"))
	if !p.eat("time 시간 시각 기준") && !abbreviation && !declared {
		return false
	}
	*z = p.lookUpZone(t.text)
	if named != allYear && offsetOf(p.now.In(z.location)) != offsetOf(p.now) { // people are loose about their own
		z.season = named
	}
	return true
}

// offset reads +9, -0500 or +05:30.
func (p *parser) offset(z *namedZone) bool {
	return p.try(func() bool {
		sign := p.next()
		n := p.next()
		hour := n.n
		minute := 0
		if len(n.text) > 2 {
			hour = n.n / 100
			minute = n.n % 100
		} else if p.peek(0).is(":") && p.peek(1).small(0, 59) {
			p.pos++
			minute = p.next().n
		}
		const largestOffset = 14 // hours, in Kiribati
		isDash := sign.is("-") && !sign.glued && !n.glued
		valid := n.kind == numeral && hour <= largestOffset && minute <= 59
		if !sign.is("+ -") || isDash || !valid || p.peek(0).is("am pm") {
			return false
		}
		seconds := hour*3600 + minute*60
		if sign.is("-") {
			seconds = -seconds
		}
		*z = namedZone{location: time.FixedZone("", seconds)}
		return true
	})
}

// zoneAfterClock reads the zone that follows a time. There, shorter names are
// safe, and one that is not known is a reason for doubt.
func (p *parser) zoneAfterClock(z *namedZone) {
	t := p.peek(0)
	if t.kind == none || t.kind == numeral {
		return
	}
	// After 15:30:00 a minus starts an offset; after 15:30, the end of a range.
	n := p.peek(1)
	plus := t.is("+") && (t.glued || len(n.text) == 4 || p.peek(2).is(":"))
	afterSeconds := t.glued && p.peek(-4).is(": t")
	mailStyle := !t.glued && n.glued && len(n.text) == 4 && n.text[0] == '0' // "15:30 -0500"
	minus := t.is("-") && p.peek(-2).is(":") && (afterSeconds || mailStyle)
	if (plus || minus) && p.offset(z) {
		return
	}
	found := p.try(func() bool {
		p.skip(", ( us u . s", 5)
		if p.peek(0).is("in") && (p.peek(2).is("time") || p.peek(3).is("time")) {
			p.pos++
		}
		bracketed := p.peek(-1).is("(")
		ok := p.try(func() bool { return p.zone(z) }) || p.shortZone(z)
		if ok && bracketed {
			p.eat(")")
		}
		return ok
	})
	if found {
		p.secondZone(z)
	}
}

func (p *parser) shortZone(z *namedZone) bool {
	direct := !p.peek(-1).is(", .")
	t := p.next()
	capitals := t.kind == word && p.allCaps(t)
	endsInT := strings.HasSuffix(t.text, "t")
	knownAbbreviation := endsInT && (capitals || !t.is("eat wet west")) && zoneChoices()[t.text] != nil
	looksAbbreviated := endsInT && capitals && len(t.text) >= 3 && len(t.text) <= 4
	switch {
	case t.kind == mark, t.kind == none, t.kind == numeral:
		return false
	case t.is("z") && t.glued:
		*z = namedZone{location: time.UTC}
	case p.peek(0).is("'") && p.peek(1).is("s") && p.peek(2).is("time"):
		*z = namedZone{location: p.now.Location(), doubt: true}
		p.pos += 3
	case t.is("your my our their his her") && p.eat("time"):
		*z = namedZone{location: p.now.Location(), doubt: !p.offsetKnown || !t.is("my our")}
		if t.is("your") {
			*z = namedZone{location: p.user}
		}
	case t.is("ct pt mt central pacific eastern mountain") && p.namesAThing(p.peek(0)):
		// "CT scan", "Central Library": probably no zone, but not certainly.
		*z = namedZone{location: p.now.Location(), doubt: len(t.text) == 2}
		p.pos--
	case t.is("eastern central mountain pacific uk") || knownAbbreviation:
		*z = p.lookUpZone(t.text)
	case p.twoWordPlace(t, z) || p.city(t, z) || p.placeFrom(t, z) || p.otherTime(t, z):
		return true
	case direct && looksAbbreviated && !t.is("test appt visit mot vet not but out"):
		*z = namedZone{location: p.now.Location(), doubt: true}
	default:
		return false
	}
	return true
}

func (p *parser) namesAThing(t *token) bool {
	named := p.capitalized(t) && !p.allCaps(t) && !t.is("see please")
	return t.kind == word && (named || t.is("scan appointment appt session visit evaluation station library park"))
}

// twoWordPlace reads "New York" or "in San Francisco", whose first word is t.
// Without "time" it is a zone only as surely as any city is.
func (p *parser) twoWordPlace(t *token, z *namedZone) bool {
	return p.try(func() bool {
		if t.is("in") {
			t = p.next()
		}
		if !t.is("new hong los san east west") {
			return false
		}
		name := t.text + p.next().text
		if zoneChoices()[name] == nil || name == t.text {
			return false
		}
		*z = p.lookUpZone(name)
		z.doubt = !p.eat("time") && offsetOf(p.now.In(z.location)) != offsetOf(p.now)
		return true
	})
}

// placeFrom is place, for one whose first word t has been consumed.
func (p *parser) placeFrom(t *token, z *namedZone) bool {
	return p.try(func() bool {
		p.pos--
		return t.kind != mark && p.place(z)
	})
}

// otherTime reads "Houston time" or "Palo Alto time", whose first word is t. It is a zone,
// and not a known one.
func (p *parser) otherTime(t *token, z *namedZone) bool {
	isWord := (t.kind == word || t.is("new")) && lex.IsLetter(t.text[0])
	if !isWord || t.is("local on in start end any that same the at of lunch dinner") {
		return false
	}
	return p.try(func() bool {
		if p.peek(0).kind == word && p.peek(1).is("time") {
			p.pos++
		}
		if !p.eat("time") || p.peek(0).is(":") {
			return false
		}
		*z = namedZone{location: p.now.Location(), doubt: true}
		return true
	})
}

// city reads "3pm Bangkok" and "3pm in Tokyo". That may be a zone or only a
// venue, which matters when its clocks differ from the sender's. Calendars put
// a zone in brackets.
func (p *parser) city(t *token, z *namedZone) bool {
	bracketed := p.peek(-2).is("(") && p.peek(0).is(")")
	start := p.pos
	if t.is("in") {
		t = p.next()
	}
	ordinaryWord := t.isKorean() || t.is("west british indian irish german korean european china")
	mayBeOrdinary := ordinaryWord && !bracketed && !p.capitalized(t)
	startsLongerName := p.capitalized(p.peek(0))
	if len(t.text) < len("Rome") || mayBeOrdinary || startsLongerName || zoneChoices()[t.text] == nil {
		p.pos = start
		return false
	}
	*z = p.lookUpZone(t.text)
	z.doubt = !bracketed && offsetOf(p.now.In(z.location)) != offsetOf(p.now)
	return true
}
