package dates

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/judge/judge/lib/triage"
)

// A Claim is what a language model says about a message's occasion.
type Claim struct {
	Title   string
	Date    string // 2006-01-02
	Time    string // 15:04, as the message gives it
	EndTime string
	Zone    string // an IANA name, an abbreviation or an offset
	// Confirmed is the model's opinion that the plan is settled.
	Confirmed bool
}

// Check turns a claim into an occasion, or into nil when it has no valid date.
// The occasion is clear only when the claim is confirmed and the text neither
// contradicts it nor leaves room for another reading. m.Text is the words that count,
// without quoted history.
func Check(m *triage.Message, c Claim, zone *time.Location) *triage.Occasion {
	if m.Invitation != nil && !m.Invitation.Start.IsZero() {
		return invited(m, m.Text, zone)
	}
	claimed, err := time.Parse(time.DateOnly, strings.TrimSpace(c.Date))
	if err != nil || claimed.Year() < earliestYear || claimed.Year() > latestYear {
		return nil
	}
	d := dateOf(claimed)
	r := read(m, m.Text, zone)
	defer readings.Put(r)
	p := r.choose()
	o := &triage.Occasion{Date: d.String()}
	if minute, ok := parseClock(c.Time); ok {
		place := r.claimedZone(p, c.Zone, d)
		start, unique := d.at(minute, place.location)
		o = timed(start, claimedEnd(c.EndTime, d, start))
		certain := unique && place.holds(start) && start.After(r.now)
		o.Clear = c.Confirmed && certain && r.supports(p, start) && r.settled(p)
	}
	o.Title = shorten(cmp.Or(strings.TrimSpace(c.Title), cleanSubject(m.Subject), r.body))
	return o
}

func parseClock(s string) (minute int, ok bool) {
	s = strings.ToUpper(strings.ReplaceAll(s, " ", ""))
	for _, layout := range []string{clockLayout, time.TimeOnly, time.Kitchen, "3PM"} {
		if t, err := time.Parse(layout, s); err == nil {
			return minuteOf(t), true
		}
	}
	return 0, false
}

func claimedEnd(s string, d date, start time.Time) time.Time {
	minute, ok := parseClock(s)
	if !ok {
		return time.Time{}
	}
	if minute < minuteOf(start) {
		minute += minutesPerDay
	}
	// An end a little before the start is a slip, not a night's work.
	const longestOvernight = 12 * time.Hour
	end, _ := d.at(minute, start.Location())
	if end.After(start) && (minute < minutesPerDay || end.Sub(start) <= longestOvernight) {
		return end
	}
	return time.Time{}
}

// claimedZone prefers the text's word to the model's. Models write UTC for
// want of a zone, so that is ignored; another zone that the text does not show
// is kept, in doubt.
func (r *reading) claimedZone(p plan, name string, d date) namedZone {
	zone := r.zoneOf(p.clock)
	name = strings.TrimSpace(name)
	if name == "" || strings.EqualFold(name, "local") || len(r.namedZones()) > 0 {
		return zone
	}
	zones := parser{now: r.now, user: r.now.Location()}
	const longestName = 64 // bytes; twice the longest IANA name
	zones.load(plain(name[:min(len(name), longestName)]))
	var claimed namedZone
	if !zones.offset(&claimed) {
		zones.zoneAfterClock(&claimed)
	}
	if claimed.location == nil {
		zone.doubt = !strings.EqualFold(name, "z")
		return zone
	}
	noon, _ := d.at(minutesPerDay/2, zone.location)
	offset := offsetOf(noon.In(claimed.location))
	isUTC := offset == 0 && claimed.location.String() != "Europe/London"
	if isUTC || offset == offsetOf(noon) {
		return zone
	}
	claimed.doubt = true
	return claimed
}

// supports reports whether the text bears start out. Where the grammar read
// nothing, as in another language, the numbers must at least be there.
func (r *reading) supports(p plan, start time.Time) bool {
	d := dateOf(start)
	yearUnknown := func() bool { return !r.timeKnown && r.count(start.Year()) == 0 }
	switch {
	case p.day != nil && (p.doubt || p.date != d):
		return false
	case p.day == nil && (r.partial || yearUnknown()):
		return false
	case p.clock == nil:
		unread := func(hour int) bool { return r.count(hour) > score(p.day != nil && hour == start.Day(), 1) }
		return unread(start.Hour()) || unread((start.Hour()+11)%12+1)
	case slices.ContainsFunc(p.main, func(m *mention) bool { return m.doubt }):
		return false
	}
	p.date = d
	written, _, sure := r.instants(p.clock, d)
	return sure && minuteOf(written) == minuteOf(start) && r.timesAgree(p, written)
}

// count returns how often the message has the number n.
func (r *reading) count(n int) (times int) {
	for _, text := range []string{r.subject, r.body} {
		for digits := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < '0' || r > '9' }) {
			if found, err := strconv.Atoi(digits); err == nil && found == n {
				times++
			}
		}
	}
	return times
}
