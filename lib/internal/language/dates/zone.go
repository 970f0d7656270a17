package dates

import (
	"cmp"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // a host may have no zone database

	"github.com/judge/judge/lib/internal/language/lex"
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
	location *time.Location
	// season is set for a name such as PST, which holds for half the year.
	season season
	// also is a second zone that may be meant.
	also  *time.Location
	doubt bool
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
America/New_York et -est +edt eastern ny nyc newyork eastcoast boston toronto 동부 뉴욕
America/Chicago ct -cst +cdt central chicago dallas
America/Denver mt -mst +mdt mountain denver
America/Los_Angeles pt -pst +pdt pacific california la sf losangeles sanfrancisco westcoast seattle vancouver 서부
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
Asia/Hong_Kong hkt hongkong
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
				name = name[1:]
				choice.season = winter
			case '+':
				name = name[1:]
				choice.season = summer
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
func (p *parser) lookUpZone(name string) (z namedZone) {
	for i, choice := range zoneChoices()[name] {
		place := loadZone(choice.name)
		here := offsetOf(p.now.In(place)) == offsetOf(p.now) && (p.offsetKnown || place.String() == p.user.String())
		if i == 0 || here {
			// Only these three are in wide use for more than one offset.
			z = namedZone{location: place, season: choice.season, doubt: !here && lex.Among(name, "ist cst ast")}
		}
		if here {
			z.season = allYear // people write EST all year for their own zone
			break
		}
	}
	return z
}

// holds reports whether the name is certain at t.
func (z namedZone) holds(t time.Time) bool {
	agrees := z.also == nil || offsetOf(t.In(z.also)) == offsetOf(t)
	return agrees && !z.doubt && (z.season == allYear || t.IsDST() == (z.season == summer))
}
