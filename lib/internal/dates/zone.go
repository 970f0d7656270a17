package dates

import (
	"cmp"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // a host may have no zone database

	"github.com/judge/judge/lib/triage"
)

// homeZone is the zone of a time that names none: the sender's offset, or the
// user's zone. When they agree it is the user's, which knows daylight saving.
func homeZone(m *triage.Message, user *time.Location) *time.Location {
	user = cmp.Or(user, time.Local)
	offset := offsetOf(m.ReceivedAt)
	if !timeKnown(m) || offset == 0 || offset == offsetOf(m.ReceivedAt.In(user)) {
		return user
	}
	return time.FixedZone("", offset)
}

// A namedZone is a zone that the text gives.
type namedZone struct {
	place *time.Location
	// season is set for a name such as PST, which holds for half the year.
	season season
	doubt  bool
}

type season uint8

const (
	allYear season = iota
	winter
	summer
)

// zoneNames gives each name its zones. A name with several is settled by the
// message's offset. A + or - before a name marks summer or winter time.
const zoneNames = `
America/New_York et -est +edt eastern nyc boston toronto 동부 뉴욕
America/Chicago ct -cst +cdt central chicago dallas
America/Denver mt -mst +mdt mountain denver
America/Los_Angeles pt -pst +pdt pacific california la sf seattle vancouver 서부
America/Phoenix mst arizona
America/Anchorage -akst +akdt alaska
Pacific/Honolulu hst hawaii
America/Halifax -ast +adt atlantic
America/Sao_Paulo brt brazil
Europe/London +bst uk british london 영국 런던
Europe/Lisbon -wet +west
Europe/Paris -cet +cest european german germany paris berlin madrid rome amsterdam zurich
Europe/Athens -eet +eest
Europe/Moscow msk moscow
Africa/Lagos wat lagos
Africa/Johannesburg sast
Africa/Nairobi eat nairobi
Asia/Kolkata ist india indian delhi mumbai
Europe/Dublin ist irish dublin
Asia/Jerusalem ist idt israel
Asia/Riyadh ast
Asia/Dubai gst dubai
Asia/Karachi pkt
Asia/Dhaka bst
Asia/Bangkok ict bangkok
Asia/Jakarta wib jakarta
Asia/Shanghai cst china beijing shanghai 중국
Asia/Singapore sgt singapore
Asia/Hong_Kong hkt
Asia/Manila pht manila
Asia/Seoul kst korea korean seoul 한국 서울
Asia/Tokyo jst japan tokyo 일본 도쿄
Australia/Perth awst
Australia/Adelaide -acst +acdt
Australia/Sydney aet -aest +aedt sydney melbourne
Australia/Brisbane aest
Pacific/Auckland nzt -nzst +nzdt nz auckland`

type zoneChoice struct {
	name   string
	season season
}

var zoneChoices = sync.OnceValue(func() map[string][]zoneChoice {
	choices := make(map[string][]zoneChoice)
	for line := range strings.Lines(zoneNames) {
		place, names, _ := strings.Cut(line, " ")
		for name := range strings.FieldsSeq(names) {
			choice := zoneChoice{name: place}
			switch name[0] {
			case '-':
				name, choice.season = name[1:], winter
			case '+':
				name, choice.season = name[1:], summer
			}
			choices[name] = append(choices[name], choice)
		}
	}
	return choices
})

var loadedZones sync.Map // name → *time.Location

// loadZone returns nil for an unknown name.
func loadZone(name string) *time.Location {
	if cached, ok := loadedZones.Load(name); ok {
		return cached.(*time.Location)
	}
	place, err := time.LoadLocation(name)
	if err != nil {
		return nil
	}
	loadedZones.Store(name, place)
	return place
}

// lookUpZone finds a name of zoneNames.
func (p *parser) lookUpZone(name string) (z namedZone, ok bool) {
	choices := zoneChoices()[name]
	for i, choice := range choices {
		place := loadZone(choice.name)
		here := offsetOf(p.now.In(place)) == offsetOf(p.now) && (p.offsetKnown || place.String() == p.user.String())
		if i == 0 || here {
			// Only these three are in wide use for more than one offset.
			z = namedZone{place, choice.season, !here && among(name, "ist cst ast")}
		}
		if here {
			z.season = allYear // people write EST all year for their own zone
			break
		}
	}
	return z, len(choices) > 0
}

const zoneAreas = "america europe asia australia africa pacific atlantic indian"

// otherMeanings are zones only beside a time.
const otherMeanings = "eat wet west gst hst ict sgt ast mst idt brt pht pkt wat aet"

// zone reads a name that can only be a zone, wherever it stands.
func (p *parser) zone(z *namedZone) bool {
	t := p.next()
	switch {
	case t.kind != word && t.kind != suffix:
		return false
	case t.kind == word && !p.capitalized(t) && !p.peek(0).is("time") && t.text != "utc" && t.text != "gmt":
		return false // most words leave here
	case t.is("utc gmt"):
		*z = namedZone{place: time.UTC}
		// Londoners write GMT in summer too.
		z.doubt = !p.offset(z) && t.is("gmt") && p.user.String() == "Europe/London" && p.now.In(p.user).IsDST()
		return true
	case p.peek(0).is("/") && t.is(zoneAreas):
		name := p.sentence[t.start:]
		name = name[:runLength(name, func(r rune) bool { return r < 0x80 && isLetter(byte(r)) || r == '/' || r == '_' || r == '-' })]
		for p.peek(0).kind != none && p.peek(0).start < t.start+len(name) {
			p.pos++
		}
		*z = namedZone{place: loadZone(name)}
		return z.place != nil
	case t.is("미국 현지") && p.eat("시간 시각"):
		*z = namedZone{place: p.now.Location(), doubt: true}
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
	p.eat("standard daylight summer")
	abbreviation := len(t.text) >= 3 && t.text[len(t.text)-1] == 't' && p.raw(t) == strings.ToUpper(t.text) && !t.is(otherMeanings)
	if !p.eat("time 시간 시각 기준") && !abbreviation && !(p.peek(-2).is("are") && p.peek(-3).is("times")) {
		return false
	}
	*z, _ = p.lookUpZone(t.text)
	return true
}

// offset reads +9, -0500 or +05:30.
func (p *parser) offset(z *namedZone) bool {
	return p.try(func() bool {
		sign, n := p.next(), p.next()
		hour, minute := n.n, 0
		if len(n.text) > 2 {
			hour, minute = n.n/100, n.n%100
		} else if p.peek(0).is(":") && p.peek(1).small(0, 59) {
			p.pos++
			minute = p.next().n
		}
		if !sign.is("+ -") || n.kind != numeral || !sign.glued && !n.glued && sign.is("-") || hour > 14 || minute > 59 || p.peek(0).is("am pm") {
			return false
		}
		seconds := hour*3600 + minute*60
		if sign.is("-") {
			seconds = -seconds
		}
		*z = namedZone{place: time.FixedZone("", seconds)}
		return true
	})
}

// zoneAfterClock reads the zone that follows a time. There, shorter names are
// safe, and one that is not known is a reason for doubt.
func (p *parser) zoneAfterClock(z *namedZone) {
	// After 15:30:00 a minus starts an offset; after 15:30, the end of a range.
	t := p.peek(0)
	if t.glued && (t.is("+") || t.is("-") && p.peek(-2).is(":") && (p.peek(-4).is(":") || p.peek(-4).is("t"))) && p.offset(z) {
		return
	}
	p.try(func() bool {
		p.skip(", ( us u . s", 5)
		bracketed := p.peek(-1).is("(")
		ok := p.try(func() bool { return p.zone(z) }) || p.shortZone(z)
		if ok && bracketed {
			p.eat(")")
		}
		return ok
	})
}

func (p *parser) shortZone(z *namedZone) bool {
	direct := !p.peek(-1).is(", .")
	t := p.next()
	capitals := t.kind == word && p.raw(t) == strings.ToUpper(t.text) && !t.isKorean()
	switch {
	case t.is("z") && t.glued:
		*z = namedZone{place: time.UTC}
	case t.is("your my our their his her") && p.eat("time"):
		*z = namedZone{place: p.now.Location(), doubt: !p.offsetKnown || !t.is("my our")}
		if t.is("your") {
			*z = namedZone{place: p.user}
		}
	case t.is("ct pt mt central pacific eastern mountain") && p.peek(0).kind == word && !p.peek(0).is(afterZone):
		// "CT scan", "Central Library": probably no zone, but not certainly.
		*z = namedZone{place: p.now.Location(), doubt: len(t.text) == 2}
		p.pos--
	case t.is("eastern central mountain pacific uk") || strings.HasSuffix(t.text, "t") && (capitals || !t.is("eat wet west")) && zoneChoices()[t.text] != nil:
		*z, _ = p.lookUpZone(t.text)
	case p.cityTime(t, z):
	case p.city(t, z):
	case direct && capitals && len(t.text) >= 3 && len(t.text) <= 4 && hasAnySuffix(t.text, "st", "dt") && !t.is("test last just must post cost best list"):
		*z = namedZone{place: p.now.Location(), doubt: true}
	default:
		return false
	}
	return true
}

const afterZone = "on in at to for with and or via so if is see please until till sharp i we works"

// cityTime reads "London time" or "New York time", whose first word is t.
func (p *parser) cityTime(t token, z *namedZone) bool {
	if t.kind != word && !t.is("new") || t.is("local on in start end any that same the at of lunch dinner") || !isLetter(t.text[0]) {
		return false
	}
	titled := func(t token) string { return strings.ToUpper(t.text[:1]) + t.text[1:] }
	start, city := p.pos, titled(t)
	if p.peek(0).kind == word && p.peek(1).is("time") {
		city += "_" + titled(p.next())
	}
	if !p.eat("time") || p.peek(0).is(":") {
		p.pos = start
		return false
	}
	for area := range strings.FieldsSeq(zoneAreas) {
		if place := loadZone(titled(token{text: area}) + "/" + city); place != nil {
			*z = namedZone{place: place}
			return true
		}
	}
	*z = namedZone{place: p.now.Location(), doubt: true}
	return p.capitalized(t)
}

// city reads "3pm Bangkok" and "3pm in Tokyo". That may be a zone or only a
// venue, which matters when its clocks differ from the sender's. Calendars put
// a zone in brackets.
func (p *parser) city(t token, z *namedZone) bool {
	bracketed := p.peek(-2).is("(") && p.peek(0).is(")")
	if t.is("in") {
		t = p.next()
	}
	if len(t.text) < len("Rome") || !p.capitalized(t) || p.capitalized(p.peek(0)) || zoneChoices()[t.text] == nil {
		return false
	}
	*z, _ = p.lookUpZone(t.text)
	z.doubt = !bracketed && offsetOf(p.now.In(z.place)) != offsetOf(p.now)
	return true
}

// holds reports whether the name is certain at t.
func (z namedZone) holds(t time.Time) bool {
	return !z.doubt && (z.season == allYear || t.IsDST() == (z.season == summer))
}
