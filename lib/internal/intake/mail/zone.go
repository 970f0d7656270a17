package mail

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/teambition/rrule-go"
)

// zone finds what a TZID means at this time on the wall, or returns nil. The
// zone database is newer than a sender's VTIMEZONE, but only a name with a
// region in it is sure to mean the same thing there.
func (c *component) zone(id string, wall time.Time) *time.Location {
	// Some programs put a prefix, as in /mozilla.org/20050126_1/Europe/Paris.
	for name := cut(id, maxName); strings.Contains(name, "/"); _, name, _ = strings.Cut(name, "/") {
		if zone, err := time.LoadLocation(name); err == nil {
			return zone
		}
	}
	for _, defined := range c.all("VTIMEZONE") {
		if strings.EqualFold(unescape(defined.get("TZID")), id) {
			if zone := defined.offsetAt(wall); zone != nil {
				return zone
			}
		}
	}
	if name := windowsZone(id); name != "" {
		id = name
	}
	if zone, err := time.LoadLocation(id); err == nil && id != "Local" {
		return zone
	}
	return writtenOffset(id)
}

// writtenOffset reads a TZID such as UTC+11 or GMT-05:30, or returns nil.
func writtenOffset(id string) *time.Location {
	offset := strings.TrimPrefix(strings.TrimPrefix(strings.ToUpper(id), "UTC"), "GMT")
	if len(offset) == len("+1") {
		offset = offset[:1] + "0" + offset[1:]
	}
	for _, layout := range []string{"-07", "-07:00", "-0700"} {
		t, err := time.Parse(layout, offset)
		if _, seconds := t.Zone(); err == nil && max(seconds, -seconds) < secondsPerDay {
			return time.FixedZone("", seconds)
		}
	}
	return nil
}

const secondsPerDay = 24 * 60 * 60

// ianaName returns a zone of the zone database whose clocks agree with a time's own
// for a year from then, or "". A series can be written only in such a zone.
func (c calendar) ianaName(p property) string {
	start, _ := c.instant(p)
	own := start.Location().String()
	if own == "UTC" || strings.Contains(own, "/") {
		return own
	}
	const weeks = 53
	var samples [weeks]time.Time
	for week := range samples {
		p.value = start.AddDate(0, 0, 7*week).Format(wallLayout)
		samples[week], _ = c.instant(p)
	}
	agrees := func(name string) bool {
		zone, err := time.LoadLocation(name)
		differs := func(t time.Time) bool { return t.In(zone).Format(wallLayout) != t.Format(wallLayout) }
		return err == nil && name != "" && name != "Local" && !slices.ContainsFunc(samples[:], differs)
	}
	_, offset := start.Zone()
	fixed := fmt.Sprintf("Etc/GMT%+d", -offset/3600) // these have the opposite sign
	candidates := []string{windowsZone(p.zone), c.user.String()}
	for _, iana := range windowsEntries {
		candidates = append(candidates, iana)
	}
	for _, name := range append(candidates, fixed) {
		if agrees(name) {
			return name
		}
	}
	return ""
}

// offsetAt follows a VTIMEZONE to the observance that began last before wall.
func (c *component) offsetAt(wall time.Time) *time.Location {
	const offsetLayout = "-0700"
	var zone *time.Location
	var latest time.Time
	for _, observance := range c.children {
		offset, err := time.Parse(offsetLayout, cut(observance.get("TZOFFSETTO"), len(offsetLayout)))
		_, seconds := offset.Zone()
		if err != nil || max(seconds, -seconds) >= secondsPerDay {
			continue
		}
		if onset := observance.lastOnset(wall); onset.After(latest) {
			latest = onset
			zone = time.FixedZone("", seconds)
		}
	}
	return zone
}

// lastOnset returns when an observance last began, up to wall, or zero.
func (c *component) lastOnset(wall time.Time) (last time.Time) {
	consider := func(onset time.Time) {
		if !onset.After(wall) && onset.After(last) {
			last = onset
		}
	}
	first, _ := time.Parse(wallLayout, c.get("DTSTART")) // an unreadable time is zero, and so never the last
	consider(first)
	for _, date := range c.list("RDATE") {
		onset, _ := time.Parse(wallLayout, date.value)
		consider(onset)
	}
	rule, err := rrule.StrToROption(strings.Trim(strings.ToUpper(c.get("RRULE")), ";"))
	if err != nil || rule.Freq != rrule.YEARLY {
		return last
	}
	lastYear := wall.Year()
	if !rule.Until.IsZero() {
		lastYear = min(lastYear, rule.Until.Year())
	}
	for year := max(lastYear-1, first.Year()); year <= lastYear; year++ {
		consider(onsetIn(year, rule, first))
	}
	return last
}

// onsetIn finds the day of a rule such as "the last Sunday of March" in one
// year, or returns zero. first gives whatever the rule leaves out.
//
// The library is shown that year alone. It stops 290 years after a rule's
// start, which Outlook puts in 1601, and it would search until the year 9999
// for a day that never comes.
func onsetIn(year int, rule *rrule.ROption, first time.Time) time.Time {
	const neverAgain = 10_000 // years
	oneYear := rrule.ROption{
		Freq:       rrule.YEARLY,
		Interval:   neverAgain,
		Dtstart:    time.Date(year, time.January, 1, first.Hour(), first.Minute(), 0, 0, time.UTC),
		Bymonth:    rule.Bymonth,
		Bymonthday: rule.Bymonthday,
	}
	if len(rule.Bymonth) == 0 {
		oneYear.Bymonth = []int{int(first.Month())}
	}
	if len(rule.Byweekday) > 0 {
		oneYear.Byweekday = []rrule.Weekday{withinMonth(rule.Byweekday[0])}
	} else if len(rule.Bymonthday) == 0 {
		oneYear.Bymonthday = []int{first.Day()}
	}
	onsets, err := rrule.NewRRule(oneYear)
	if err != nil {
		return time.Time{}
	}
	return onsets.After(oneYear.Dtstart, true)
}

// withinMonth reads "the fifth Sunday" as the last, as Windows means it. The
// library would find none in most years, and panics at a far larger number.
func withinMonth(day rrule.Weekday) rrule.Weekday {
	const wholeWeeks = 4
	switch {
	case day.N() > wholeWeeks:
		return day.Nth(-1)
	case day.N() < -wholeWeeks:
		return day.Nth(1)
	}
	return day
}

// windowsZone returns the IANA zone for a name that Outlook uses, or "".
func windowsZone(name string) string {
	if name == "GMT" { // unlike "GMT Standard Time", it has no summer time
		return name
	}
	name = strings.TrimSuffix(strings.TrimSuffix(name, " Standard Time"), " Daylight Time")
	for windows, iana := range windowsEntries {
		if strings.EqualFold(windows, name) {
			return iana
		}
	}
	return ""
}

func windowsEntries(yield func(windows, iana string) bool) {
	for entry := range strings.FieldsFuncSeq(windowsZones, func(r rune) bool { return r == ',' || r == '\n' }) {
		windows, iana, _ := strings.Cut(strings.TrimSpace(entry), "=")
		if !yield(windows, iana) {
			return
		}
	}
}

// windowsZones leaves " Standard Time" off each name.
const windowsZones = `Dateline=Etc/GMT+12, Hawaiian=Pacific/Honolulu, Aleutian=America/Adak
Alaskan=America/Anchorage, Pacific=America/Los_Angeles, Pacific Standard Time (Mexico)=America/Tijuana
US Mountain=America/Phoenix, Mountain=America/Denver, Mountain Standard Time (Mexico)=America/Mazatlan
Yukon=America/Whitehorse, Central=America/Chicago, Central Standard Time (Mexico)=America/Mexico_City
Central America=America/Guatemala, Canada Central=America/Regina, Eastern=America/New_York
Eastern Standard Time (Mexico)=America/Cancun, US Eastern=America/Indiana/Indianapolis, SA Pacific=America/Bogota
Cuba=America/Havana, Haiti=America/Port-au-Prince, Atlantic=America/Halifax, Venezuela=America/Caracas
Paraguay=America/Asuncion, Central Brazilian=America/Cuiaba, SA Western=America/La_Paz
Pacific SA=America/Santiago, Newfoundland=America/St_Johns, E. South America=America/Sao_Paulo
SA Eastern=America/Cayenne, Argentina=America/Argentina/Buenos_Aires, Montevideo=America/Montevideo
Bahia=America/Bahia, Greenland=America/Nuuk, Azores=Atlantic/Azores, Cape Verde=Atlantic/Cape_Verde
Coordinated Universal Time=UTC, tzone://Microsoft/Utc=UTC, GMT=Europe/London, Greenwich=Atlantic/Reykjavik
Morocco=Africa/Casablanca, W. Europe=Europe/Berlin, Central Europe=Europe/Budapest, Romance=Europe/Paris
Central European=Europe/Warsaw, W. Central Africa=Africa/Lagos, GTB=Europe/Bucharest, Middle East=Asia/Beirut
Egypt=Africa/Cairo, E. Europe=Europe/Chisinau, South Africa=Africa/Johannesburg, FLE=Europe/Kyiv
Israel=Asia/Jerusalem, Kaliningrad=Europe/Kaliningrad, Libya=Africa/Tripoli, Namibia=Africa/Windhoek
Sudan=Africa/Khartoum, Jordan=Asia/Amman, Syria=Asia/Damascus, Arabic=Asia/Baghdad, Arab=Asia/Riyadh
Turkey=Europe/Istanbul, Belarus=Europe/Minsk, Russian=Europe/Moscow, E. Africa=Africa/Nairobi, Iran=Asia/Tehran
Arabian=Asia/Dubai, Azerbaijan=Asia/Baku, Georgian=Asia/Tbilisi, Caucasus=Asia/Yerevan, Mauritius=Indian/Mauritius
Afghanistan=Asia/Kabul, West Asia=Asia/Tashkent, Ekaterinburg=Asia/Yekaterinburg, Pakistan=Asia/Karachi
India=Asia/Kolkata, Sri Lanka=Asia/Colombo, Nepal=Asia/Kathmandu, Central Asia=Asia/Bishkek, Bangladesh=Asia/Dhaka
Myanmar=Asia/Yangon, SE Asia=Asia/Bangkok, N. Central Asia=Asia/Novosibirsk, North Asia=Asia/Krasnoyarsk
North Asia East=Asia/Irkutsk, China=Asia/Shanghai, Singapore=Asia/Singapore, W. Australia=Australia/Perth
Taipei=Asia/Taipei, Ulaanbaatar=Asia/Ulaanbaatar, Tokyo=Asia/Tokyo, Korea=Asia/Seoul, North Korea=Asia/Pyongyang
Yakutsk=Asia/Yakutsk, Vladivostok=Asia/Vladivostok, Cen. Australia=Australia/Adelaide
AUS Central=Australia/Darwin, E. Australia=Australia/Brisbane, AUS Eastern=Australia/Sydney
Tasmania=Australia/Hobart, West Pacific=Pacific/Port_Moresby, Central Pacific=Pacific/Guadalcanal
New Zealand=Pacific/Auckland, Fiji=Pacific/Fiji, Tonga=Pacific/Tongatapu, Samoa=Pacific/Apia`
