package mail

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/emersion/go-ical"

	"github.com/judge/judge/lib/internal/language/prose"
	"github.com/judge/judge/lib/internal/routing/recur"
	"github.com/judge/judge/lib/triage"
)

// These bound what a stranger can put on the calendar with one mail.
const (
	maxEvents     = 50
	maxExceptions = 500
)

// A calendar is a VCALENDAR, with the zone of the times in it that name none.
type calendar struct {
	*component
	user *time.Location
}

// readInvitation returns nil unless the parts invite to an event, cancel one or
// answer an invitation. Most mail has the same part twice, and some has one for each event.
func readInvitation(parts []string, zone *time.Location) *triage.Invitation {
	in := new(triage.Invitation)
	for _, text := range parts {
		c := calendar{component: parseCalendar(text), user: zone}
		if c.component == nil {
			continue
		}
		method := cut(strings.ToUpper(c.get("METHOD")), maxName)
		if len(in.Notices) == 0 {
			in.Method = method
		}
		if method == in.Method {
			c.addNotices(in)
		}
	}
	if len(in.Notices) == 0 {
		return nil
	}
	sumUp(in)
	return in
}

func (c calendar) addNotices(in *triage.Invitation) {
	events := c.all("VEVENT")
	for _, event := range events[:min(len(events), maxEvents)] {
		n := c.notice(event)
		isIt := func(old triage.Notice) bool {
			return old.UID == n.UID && old.Occurrence.Equal(n.Occurrence) && old.Start.Equal(n.Start)
		}
		saysSomething := !n.Start.IsZero() || n.Cancelled || in.IsAnswer()
		if saysSomething && len(in.Notices) < maxEvents && !slices.ContainsFunc(in.Notices, isIt) {
			in.Notices = append(in.Notices, n)
		}
	}
}

// sumUp fills in an invitation from the notice that is its news. A series comes again
// with the occurrence that was changed, which then has the higher sequence.
func sumUp(in *triage.Invitation) {
	news := in.Notices[0]
	for _, n := range in.Notices {
		isLaterEdit := n.UID == news.UID && n.Sequence > news.Sequence
		if isLaterEdit || (news.Cancelled && !n.Cancelled && n.UID != news.UID) {
			news = n
		}
	}
	in.Title = news.Title
	in.Start = news.Start
	in.End = news.End
	in.AllDay = news.AllDay
	in.Recurring = news.Recurs()
	in.Tentative = news.Tentative || news.Doubtful
	in.Updated = news.Sequence > 0 || !news.Occurrence.IsZero()
	in.Cancelled = news.Cancelled
}

func (c calendar) notice(event *component) triage.Notice {
	organizer := event.first("ORGANIZER")
	occurrence := event.first("RECURRENCE-ID")
	n := triage.Notice{
		Event: triage.Event{
			UID:       shown(unescape(event.get("UID"))),
			Title:     shown(unescape(event.get("SUMMARY"))),
			AllDay:    len(event.get("DTSTART")) == len(recur.DateLayout) || event.is("X-MICROSOFT-CDO-ALLDAYEVENT", "TRUE"),
			Tentative: event.is("STATUS", "TENTATIVE"),
			Location:  shown(unescape(event.get("LOCATION"))),
			Link:      joinLink(event),
			Onward:    strings.EqualFold(occurrence.scope, "THISANDFUTURE"),
		},
		Cancelled: c.is("METHOD", "CANCEL") || event.is("STATUS", "CANCELLED"),
		Declined:  c.is("METHOD", "REPLY") && strings.EqualFold(event.first("ATTENDEE").status, "DECLINED"),
		Organizer: address(organizer.value),
		SentBy:    address(organizer.sentBy),
	}
	if n.Organizer != "" {
		n.From = shown(organizer.name + " <" + n.Organizer + ">")
	}
	n.Sequence, _ = strconv.Atoi(event.get("SEQUENCE"))
	n.Stamp, _ = c.instant(event.first("DTSTAMP"))
	n.Occurrence, _ = c.instant(occurrence)

	start, sure := c.instant(event.first("DTSTART"))
	n.Start = start
	n.End = c.end(event, start)
	if n.AllDay && start.Hour() != 0 { // Outlook may give the user's midnight in UTC
		n.Start = n.Start.In(c.user)
		n.End = n.End.In(c.user)
	}
	unreadOccurrence := occurrence.value != "" && n.Occurrence.IsZero()
	if unreadOccurrence {
		n.UID = "" // or it would be taken for the whole series
	}
	n.Doubtful = !c.readSeries(event, &n.Event) || !sure || unreadOccurrence
	return n
}

// shown makes a stranger's text one short line.
func shown(text string) string { return cut(oneLine(prose.Visible(text)), maxField) }

// address returns the mail address of a mailto: value, or "".
func address(value string) string {
	value = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(value)), "mailto:")
	if !strings.Contains(value, "@") {
		return ""
	}
	return shown(value)
}

// end returns zero for an event with no end after its start.
func (c calendar) end(event *component, start time.Time) time.Time {
	end, _ := c.instant(event.first("DTEND"))
	if end.IsZero() {
		duration := ical.Prop{Name: ical.PropDuration, Value: event.get("DURATION")}
		length, _ := duration.Duration() // an unreadable one is 0
		end = start.Add(length)
	}
	if start.IsZero() || !end.After(start) || end.Year() > latestYear {
		return time.Time{}
	}
	return end
}

// readSeries adds how the event repeats, and reports whether all of that was understood.
func (c calendar) readSeries(event *component, e *triage.Event) (understood bool) {
	understood = len(event.properties["RRULE"]) <= 1 && event.get("EXRULE") == ""
	starts := func(name string) (all []time.Time) {
		for _, p := range event.list(name) {
			t, sure := c.instant(p)
			if t.IsZero() || !sure || len(all) == maxExceptions {
				understood = false
				break
			}
			if len(p.value) == len(recur.DateLayout) && !e.AllDay { // some name only the day
				t = time.Date(t.Year(), t.Month(), t.Day(), e.Start.Hour(), e.Start.Minute(), 0, 0, e.Start.Location())
			}
			all = append(all, t)
		}
		return all
	}
	e.Added = starts("RDATE")
	e.Skipped = starts("EXDATE")
	e.Rule = cut(strings.Trim(strings.ToUpper(event.get("RRULE")), "; "), maxField)
	if e.Rule == "" {
		return understood
	}
	if !e.AllDay {
		e.Zone = c.ianaName(event.first("DTSTART"))
	}
	return understood && recur.Valid(e.Rule) && (e.AllDay || e.Zone != "")
}

// joinLink returns the address of an event's call, or else of its page.
func joinLink(event *component) string {
	for _, name := range []string{
		"CONFERENCE", "X-GOOGLE-CONFERENCE", "X-MICROSOFT-SKYPETEAMSMEETINGURL", "X-MICROSOFT-ONLINEMEETINGEXTERNALLINK", "LOCATION",
	} {
		if link := unescape(event.get(name)); triage.IsLink(link) {
			return link
		}
	}
	isGap := func(r rune) bool { return strings.ContainsRune(" <>\"()", r) }
	for word := range strings.FieldsFuncSeq(unescape(event.get("LOCATION")+" "+event.get("DESCRIPTION")), isGap) {
		link := strings.TrimRight(word, ".,;")
		isCall := func(mark string) bool { return strings.Contains(link, mark) }
		if slices.ContainsFunc([]string{"meet", "zoom", "teams.", "webex", "whereby", "/join"}, isCall) && triage.IsLink(link) {
			return link
		}
	}
	if link := event.get("URL"); triage.IsLink(link) {
		return link
	}
	return ""
}

const (
	wallLayout = "20060102T150405"

	// Programs write years before earliestYear to mean "no date", and JSON
	// cannot hold a time after latestYear.
	earliestYear = 1900
	latestYear   = 9999
)

// instant reads a date or a time. It is not sure of one in a zone that nobody
// defines, and takes that to be the user's.
func (c calendar) instant(p property) (t time.Time, sure bool) {
	value, utc := strings.CutSuffix(strings.ToUpper(p.value), "Z")
	zoneID := cmp.Or(p.zone, c.get("X-WR-TIMEZONE"))
	if len(value) == len(recur.DateLayout) {
		value += "T000000"
		zoneID = "" // a whole day is the same day in every zone
	}
	wall, err := time.Parse(wallLayout, value)
	if err != nil || wall.Year() < earliestYear {
		return time.Time{}, true
	}
	zone := c.user
	if utc {
		zone = time.UTC
	} else if zoneID != "" {
		zone = c.zone(zoneID, wall)
	}
	year, month, day := wall.Date()
	hour, minute, second := wall.Clock()
	return time.Date(year, month, day, hour, minute, second, 0, cmp.Or(zone, c.user)), zone != nil
}
