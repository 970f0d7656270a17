package calendar

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/emersion/go-ical"

	"github.com/judge/judge/lib/triage"
)

const (
	// defaultLength is how long an event without an end lasts.
	defaultLength = time.Hour
	// maxLine is RFC 5545's limit, in bytes before the CRLF.
	maxLine = 75
	// The years that calendar programs can be relied on to take.
	firstYear = 1900
	lastYear  = 9999
)

// uid names an event and its file. Calendars hold these, so it never changes.
func uid(e triage.Event) string {
	sum := sha256.Sum256([]byte(e.Key))
	return "judge-" + hex.EncodeToString(sum[:16])
}

// complete supplies an event's end and title, or refuses it for good.
func complete(e triage.Event) (triage.Event, error) {
	if !e.End.After(e.Start) {
		e.End = e.Start.Add(defaultLength)
	}
	if e.Key == "" || e.Start.UTC().Year() < firstYear || e.End.UTC().Year() > lastYear {
		err := fmt.Errorf("an event needs a key, and a start from %d to %d", firstYear, lastYear)
		return e, &triage.DeliveryError{Err: err, Permanent: true}
	}
	isGap := func(r rune) bool { return unicode.IsControl(r) || unicode.IsSpace(r) }
	words := strings.FieldsFunc(strings.ToValidUTF8(e.Title, "\uFFFD"), isGap)
	e.Title = cmp.Or(strings.Join(words, " "), "Event")
	return e, nil
}

// encode writes e as iCalendar. Times are in UTC, which needs no VTIMEZONE.
// There is no METHOD, ORGANIZER or ATTENDEE, so no server mails an invitation.
func encode(e triage.Event) ([]byte, error) {
	e, err := complete(e)
	if err != nil {
		return nil, err
	}
	event := ical.NewEvent()
	event.Props.SetText(ical.PropUID, uid(e))
	event.Props.SetText(ical.PropSummary, e.Title)
	event.Props.SetDateTime(ical.PropDateTimeStamp, time.Now().UTC())
	event.Props.SetDateTime(ical.PropDateTimeStart, e.Start.UTC())
	event.Props.SetDateTime(ical.PropDateTimeEnd, e.End.UTC())
	cal := ical.NewCalendar()
	cal.Props.SetText(ical.PropVersion, "2.0")
	cal.Props.SetText(ical.PropProductID, "-//judge//judge-route//EN")
	cal.Children = append(cal.Children, event.Component)

	var text bytes.Buffer
	if err := ical.NewEncoder(&text).Encode(cal); err != nil {
		return nil, &triage.DeliveryError{Err: err, Permanent: true}
	}
	return fold(text.Bytes()), nil
}

// fold breaks long lines between characters, which go-ical leaves undone.
func fold(text []byte) []byte {
	var out []byte
	for line := range bytes.Lines(text) {
		room := maxLine
		for len(line)-len("\r\n") > room {
			for !utf8.RuneStart(line[room]) {
				room--
			}
			out = append(out, line[:room]...)
			out = append(out, "\r\n "...)
			line = line[room:]
			room = maxLine - len(" ") // a continuation starts with a space
		}
		out = append(out, line...)
	}
	return out
}
