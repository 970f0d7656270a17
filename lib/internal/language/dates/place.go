package dates

import (
	_ "embed" // for places.txt
	"strings"
	"sync"

	"github.com/judge/judge/lib/internal/language/lex"
)

//go:embed places.txt
var placesFile string

// places gives the zone of each place, whose words are joined by "_". A place with
// more than one has "?", which is no zone's name.
var places = sync.OnceValue(func() map[string]string {
	zones := map[string]string{}
	for line := range strings.Lines(placesFile) {
		zone, names, _ := strings.Cut(line, " ")
		for name := range strings.FieldsSeq(names) {
			if zone != "#" {
				zones[name] = zone
			}
		}
	}
	return zones
})

// place reads "Nairobi", "in Buenos Aires" or "Western Indonesia Standard Time" after a
// time. Without "time" it may be a zone or only a venue, which matters when its clocks
// differ from the sender's.
func (p *parser) place(z *namedZone) bool {
	const mostWords = 4
	p.eat("in")
	if !p.capitalized(p.peek(0)) {
		return false
	}
	var words []string
	var zone string
	length := 0
	for i := 0; i < mostWords && p.peek(i).kind != none && p.peek(i).kind != mark; i++ {
		words = append(words, p.peek(i).text)
		if found := places()[strings.Join(words, "_")]; found != "" {
			zone = found
			length = i + 1
		}
	}
	if zone == "" {
		return false
	}
	p.pos += length
	named := p.season()
	saysTime := p.eat("time")
	if !saysTime && p.capitalized(p.peek(0)) && p.peek(0).kind == word {
		return false // "Madrid Room"
	}
	*z = namedZone{location: loadZone(zone), season: named}
	if z.location == nil {
		*z = namedZone{location: p.now.Location(), doubt: true}
	} else if !saysTime {
		z.also = p.now.Location()
	}
	return true
}

// season reads the word by which a zone's name holds for half the year.
func (p *parser) season() season {
	switch {
	case p.eat("standard"):
		return winter
	case p.eat("daylight summer"):
		return summer
	}
	return allYear
}

// secondZone reads another name straight after a zone, as in "(GMT-08:00) Pacific Time" or
// "Mountain Time - Phoenix". The two have to agree on the day.
func (p *parser) secondZone(z *namedZone) {
	p.try(func() bool {
		p.skip("- ( ) ,", 2)
		var second namedZone
		if !p.try(func() bool { return p.zone(&second) }) && !p.place(&second) {
			return false
		}
		z.doubt = z.doubt || second.doubt
		z.also = second.location
		return true
	})
}

// unknownPlace reports whether a name that is not understood follows a time, as in
// "2pm (Cupertino)", "2pm WITA" or "2pm in Cupertino with the team". It may be a zone.
func (p *parser) unknownPlace() bool {
	const mostWords = 2
	const venues = "room hall office clinic library centre center cafe hotel building reception lobby hq studio suite " +
		"street road avenue square park house surgery school church campus theatre theater gym boardroom kitchen " +
		"zoom teams meet skype webex online sharp thanks please rsvp asap ok appt test visit mot vet mri dr mr mrs ms"
	if p.peek(-1).is(".") {
		return false // "2 P.M." may end its sentence
	}
	return p.lookAhead(func() bool {
		p.eat("(")
		isPlace := p.eat("in")
		start := p.pos
		for p.pos-start < mostWords && p.peek(0).kind == word && p.capitalized(p.peek(0)) {
			if p.next().is(venues) {
				return false
			}
		}
		endsClause := p.peek(0).kind == none || p.peek(0).is(". , ) ; on")
		goesOn := isPlace && p.peek(0).kind == word && !p.capitalized(p.peek(0)) && !p.peek(0).is(venues)
		return p.pos > start && len(p.tokens[start].text) > 1 && (endsClause || goesOn)
	})
}

// hasUnreadNeighbour reports whether a Korean word that the grammar does not know changes
// the mention that starts at a token: a week or a month before it, or minutes after it.
func (p *parser) hasUnreadNeighbour(m *mention, start int) bool {
	if !p.korean {
		return false
	}
	before := strings.TrimSpace(p.sentence[:p.tokens[start].start])
	movesDay := m.day.relative && lex.HasAnySuffix(before, "주", "주의", "달", "월", "월의", "차") && !lex.HasAnySuffix(before, "배달", "전달", "주차")
	after, _, _ := strings.Cut(p.sentence[p.peek(-1).end:], "분")
	hasMinutes := len(after) < len(p.sentence)-p.peek(-1).end && strings.TrimSpace(after) != "" &&
		strings.Trim(after, " 일이삼사오육칠팔구십") == ""
	return movesDay || (m.clock.set && hasMinutes)
}
