package mail

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
)

const customZone = `BEGIN:VTIMEZONE
TZID:(UTC+01:00) Amsterdam\, Berlin
BEGIN:STANDARD
DTSTART:16010101T030000
TZOFFSETTO:+0100
RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10
END:STANDARD
BEGIN:DAYLIGHT
DTSTART:16010101T020000
TZOFFSETTO:+0200
RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=3
END:DAYLIGHT
END:VTIMEZONE
`

func calendarOf(top, event string) string {
	return "BEGIN:VCALENDAR\n" + top + "BEGIN:VEVENT\n" + event + "\nEND:VEVENT\nEND:VCALENDAR\n"
}

func TestInvitation(t *testing.T) {
	const custom, noon = `DTSTART;TZID="(UTC+01:00) Amsterdam, Berlin":`, "DTSTART:20270114T120000Z\n"
	for _, c := range []struct{ top, event, want string }{
		{"", noon + "DURATION:PT1H30M\nSUMMARY;LANGUAGE=ko:\xed\x9a\r\n \x8c의\\, ok\nBEGIN:VALARM\nDURATION:PT5M\nEND:VALARM",
			`{"title":"회의, ok","start":"2027-01-14T12:00:00Z","end":"2027-01-14T13:30:00Z"}`},
		{"", "DTSTART;TZID=America/New_York:20270714T090000", `{"start":"2027-07-14T09:00:00-04:00"}`},
		{"", "DTSTART;TZID=/mozilla.org/20050126_1/Europe/Paris:20270114T090000", `{"start":"2027-01-14T09:00:00+01:00"}`},
		{"", "DTSTART;TZID=GMT Standard Time:20270714T090000", `{"start":"2027-07-14T09:00:00+01:00"}`},
		{"", "DTSTART;TZID=GMT:20270714T090000", `{"start":"2027-07-14T09:00:00Z"}`},
		{customZone, custom + "20270327T090000", `{"start":"2027-03-27T09:00:00+01:00"}`},
		{customZone, custom + "20270328T090000", `{"start":"2027-03-28T09:00:00+02:00"}`},
		{customZone, custom + "20271031T090000", `{"start":"2027-10-31T09:00:00+01:00"}`},
		{strings.ReplaceAll(customZone, "-1SU", "53SU"), custom + "20270328T090000", `{"start":"2027-03-28T09:00:00+02:00"}`},
		{strings.Replace(customZone, "BYDAY=-1SU;BYMONTH=3", "BYDAY=SU;BYMONTHDAY=8,9,10,11,12,13,14;BYMONTH=3", 1),
			custom + "20270314T090000", `{"start":"2027-03-14T09:00:00+02:00"}`},
		{strings.Replace(customZone, "BYMONTH=3", "BYMONTH=3;UNTIL=20200329T010000Z", 1),
			custom + "20270714T090000", `{"start":"2027-07-14T09:00:00+01:00"}`},
		{"", "DTSTART;TZID=Nowhere:20270114T090000", `{"start":"2027-01-14T09:00:00+09:00","tentative":true}`},
		{"", "DTSTART;TZID=UTC+11:20270114T090000", `{"start":"2027-01-14T09:00:00+11:00"}`},
		{"X-WR-TIMEZONE:Europe/Brussels\n", "DTSTART\n\n :20270114T090000", `{"start":"2027-01-14T09:00:00+01:00"}`},
		{"", noon + "RRULE:FREQ=SECONDLY", `{"start":"2027-01-14T12:00:00Z","recurring":true,"tentative":true}`},
		{"", "DTSTART:20270114T090000", `{"start":"2027-01-14T09:00:00+09:00"}`},
		{"", "DTSTART;VALUE=DATE:20270114", `{"start":"2027-01-14T00:00:00+09:00","all_day":true}`},
		{"", noon + "RRULE:FREQ=WEEKLY\nSEQUENCE:2", `{"start":"2027-01-14T12:00:00Z","recurring":true,"updated":true}`},
		{"METHOD:CANCEL\n", noon + `ATTENDEE;CN="unclosed:x`, `{"method":"CANCEL","start":"2027-01-14T12:00:00Z","cancelled":true}`},
		{"METHOD:REPLY\n", noon, `{"method":"REPLY","start":"2027-01-14T12:00:00Z"}`},
		{"method:reply\n", "UID:1", `{"method":"REPLY"}`},
		{"", "DTSTART:soon", `null`},
	} {
		m, err := Read(strings.NewReader(typed("text/calendar", calendarOf(c.top, c.event))), Options{Zone: time.FixedZone("", 9*3600)})
		if m.Invitation != nil {
			m.Invitation.Notices = nil
		}
		if got, _ := json.Marshal(m.Invitation); err != nil || string(got) != c.want {
			t.Errorf("%q: got %s, %v; want %s", c.event, got, err, c.want)
		}
	}
}

func TestWindowsZonesExist(t *testing.T) {
	for entry := range strings.FieldsFuncSeq(windowsZones, func(r rune) bool { return r == ',' || r == '\n' }) {
		name, _, _ := strings.Cut(strings.TrimSpace(entry), "=")
		iana := windowsZone(name + " Standard Time")
		if _, err := time.LoadLocation(iana); err != nil || iana == "" {
			t.Errorf("%s: %q, %v", name, iana, err)
		}
	}
}

func FuzzInvitation(f *testing.F) {
	f.Add(calendarOf(customZone, "DTSTART;TZID=\"(UTC+01:00) Amsterdam, Berlin\":20270328T090000\nDURATION:P1W\nRDATE:1\nRDATE:2"))
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := json.Marshal(readInvitation([]string{text}, time.UTC)); err != nil {
			t.Error(err)
		}
	})
}
