package mail

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/emersion/go-ical"

	"github.com/judge/judge/lib/internal/language/prose"
	"github.com/judge/judge/lib/triage"
)

// go-ical's decoder is not used here: a stranger writes this input, and it panics
// on some malformed lines and rejects the whole for any other. Nor does it know a
// Windows zone or follow a VTIMEZONE. libraries_test.go shows each.

// A component is a BEGIN…END block of iCalendar.
type component struct {
	name       string
	properties map[string]property // the first of each name
	children   []*component
}

type property struct{ value, zone string }

func (c *component) get(name string) string { return c.properties[name].value }

func (c *component) is(name, value string) bool { return strings.EqualFold(c.get(name), value) }

func (c *component) all(name string) (found []*component) {
	for _, child := range c.children {
		if child.name == name {
			found = append(found, child)
		}
	}
	return found
}

// unfold joins continued lines. It comes before the charset is decoded, since
// a line may be folded in mid-character.
func unfold(data []byte) []byte {
	data = bytes.ReplaceAll(data, []byte("\r"), nil)
	return bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\n "), nil), []byte("\n\t"), nil)
}

// parseCalendar returns the first VCALENDAR of unfolded text, or nil.
func parseCalendar(text string) *component {
	root := &component{properties: map[string]property{}}
	open := []*component{root}
	for line := range strings.Lines(text) {
		name, p := parseProperty(strings.TrimSpace(line))
		top := open[len(open)-1]
		switch {
		case name == "BEGIN":
			child := &component{name: strings.ToUpper(p.value), properties: map[string]property{}}
			top.children = append(top.children, child)
			open = append(open, child)
		case name == "END" && len(open) > 1:
			open = open[:len(open)-1]
		case name == "RDATE" && top.get(name) != "":
			if len(top.get(name)) < maxField {
				top.properties[name] = property{value: top.get(name) + "," + p.value}
			}
		case top.get(name) == "":
			top.properties[name] = p
		}
	}
	if calendars := root.all("VCALENDAR"); len(calendars) > 0 {
		return calendars[0]
	}
	return nil
}

// parseProperty splits a line of the form NAME;PARAMETER=x;PARAMETER="y":value.
func parseProperty(line string) (name string, p property) {
	start := 0
	quoted := false
	for i := range len(line) {
		c := line[i]
		if c == '"' {
			quoted = !quoted
		}
		if quoted || (c != ';' && c != ':') {
			continue
		}
		key, value, _ := strings.Cut(line[start:i], "=")
		if start == 0 {
			name = strings.ToUpper(key)
		} else if strings.EqualFold(key, "TZID") {
			p.zone = strings.Trim(value, `"`)
		}
		start = i + 1
		if c == ':' {
			break
		}
	}
	p.value = line[start:]
	return name, p
}

func unescape(text string) string {
	return strings.NewReplacer(`\n`, " ", `\N`, " ", `\,`, ",", `\;`, ";", `\\`, `\`).Replace(text)
}

// readInvitation returns nil unless the text invites to an event, cancels one or
// answers an invitation.
func readInvitation(text string, zone *time.Location) *triage.Invitation {
	calendar := parseCalendar(text)
	if calendar == nil {
		return nil
	}
	events := calendar.all("VEVENT")
	if len(events) == 0 {
		return nil
	}
	event := events[0]
	start, sure := calendar.instant(event.properties["DTSTART"], zone)
	sequence, _ := strconv.Atoi(event.get("SEQUENCE"))
	in := &triage.Invitation{
		Method:    cut(strings.ToUpper(calendar.get("METHOD")), maxName),
		Title:     cut(oneLine(prose.Visible(unescape(event.get("SUMMARY")))), maxField),
		Start:     start,
		AllDay:    len(event.get("DTSTART")) == len(dateLayout) || event.is("X-MICROSOFT-CDO-ALLDAYEVENT", "TRUE"),
		Recurring: len(events) > 1 || cmp.Or(event.get("RRULE"), event.get("RDATE")) != "",
		Tentative: event.is("STATUS", "TENTATIVE") || !sure,
		Updated:   sequence > 0 || event.get("RECURRENCE-ID") != "",
		Cancelled: calendar.is("METHOD", "CANCEL") || event.is("STATUS", "CANCELLED"),
	}
	if start.IsZero() && !in.Cancelled && !in.IsAnswer() {
		return nil
	}
	end, _ := calendar.instant(event.properties["DTEND"], zone)
	if end.IsZero() {
		duration := ical.Prop{Name: ical.PropDuration, Value: event.get("DURATION")}
		length, _ := duration.Duration() // an unreadable one is 0
		end = start.Add(length)
	}
	if end.After(start) && end.Year() <= latestYear {
		in.End = end
	}
	return in
}

const (
	dateLayout = "20060102"
	wallLayout = "20060102T150405"

	// Programs write years before earliestYear to mean "no date", and JSON
	// cannot hold a time after latestYear.
	earliestYear = 1900
	latestYear   = 9999
)

// instant reads a date or a time. It is not sure of one in a zone that nobody
// defines, and takes that to be the user's.
func (c *component) instant(p property, user *time.Location) (t time.Time, sure bool) {
	value, utc := strings.CutSuffix(strings.ToUpper(p.value), "Z")
	if len(value) == len(dateLayout) {
		value += "T000000"
		p.zone = "" // a whole day is the same day in every zone
	}
	wall, err := time.Parse(wallLayout, value)
	if err != nil || wall.Year() < earliestYear {
		return time.Time{}, true
	}
	zone := user
	if utc {
		zone = time.UTC
	} else if p.zone != "" {
		zone = c.zone(p.zone, wall)
	}
	year, month, day := wall.Date()
	hour, minute, second := wall.Clock()
	return time.Date(year, month, day, hour, minute, second, 0, cmp.Or(zone, user)), zone != nil
}
