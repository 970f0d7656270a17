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

	"github.com/judge/judge/lib/internal/routing/recur"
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

// uid is the organiser's UID, or else one of judge's own.
func uid(e triage.Event) string { return cmp.Or(e.UID, ownID(e.Key)) }

// fileName is safe whatever the organiser's UID is.
func fileName(e triage.Event) string { return ownID(cmp.Or(e.UID, e.Key)) + ".ics" }

// ownID is held by calendars, so it never changes.
func ownID(key string) string {
	sum := sha256.Sum256([]byte(key))
	return "judge-" + hex.EncodeToString(sum[:16])
}

// complete supplies an event's end and title, or refuses it for good.
func complete(e triage.Event) (triage.Event, error) {
	if !e.End.After(e.Start) {
		e.End = e.Start.Add(defaultLength)
	}
	if e.AllDay && e.End.Format(time.DateOnly) <= e.Start.Format(time.DateOnly) {
		e.End = e.Start.AddDate(0, 0, 1)
	}
	if e.Key == "" || e.Start.UTC().Year() < firstYear || e.End.UTC().Year() > lastYear {
		err := fmt.Errorf("an event needs a key, and a start from %d to %d", firstYear, lastYear)
		return e, &triage.DeliveryError{Err: err, Permanent: true}
	}
	e.Title = cmp.Or(oneLine(e.Title), "Event")
	return e, nil
}

func oneLine(text string) string {
	isGap := func(r rune) bool { return unicode.IsControl(r) || unicode.IsSpace(r) }
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), isGap), " ")
}

// encode writes e as iCalendar. There is no METHOD, ORGANIZER or ATTENDEE, so no
// server mails an invitation.
func encode(e triage.Event) ([]byte, error) {
	cal := ical.NewCalendar()
	cal.Props.SetText(ical.PropVersion, "2.0")
	cal.Props.SetText(ical.PropProductID, "-//judge//judge-route//EN")
	// Only a series needs a zone, to keep its hour when the clocks change.
	zone := time.UTC
	if e.Rule != "" && !e.AllDay {
		zone = recur.Zone(&e)
	}
	if zone != time.UTC {
		cal.Children = append(cal.Children, timezone(zone, e.Start))
	}
	for _, part := range append([]triage.Event{e}, e.Exceptions...) {
		part.Key = e.Key
		part, err := complete(part)
		if err != nil {
			return nil, err
		}
		event := component(part, zone)
		event.Props.SetText(ical.PropUID, oneLine(uid(e)))
		if !part.Occurrence.IsZero() {
			occurrence := timeProp(ical.PropRecurrenceID, part.Occurrence, e.AllDay, zone)
			if part.Onward {
				occurrence.Params.Set(ical.ParamRange, "THISANDFUTURE")
			}
			event.Props.Set(occurrence)
		}
		cal.Children = append(cal.Children, event)
	}

	var text bytes.Buffer
	if err := ical.NewEncoder(&text).Encode(cal); err != nil {
		return nil, &triage.DeliveryError{Err: err, Permanent: true}
	}
	return fold(text.Bytes()), nil
}

func component(e triage.Event, zone *time.Location) *ical.Component {
	event := ical.NewComponent(ical.CompEvent)
	event.Props.SetText(ical.PropSummary, e.Title)
	event.Props.SetDateTime(ical.PropDateTimeStamp, time.Now().UTC())
	addTimes := func(name string, times ...time.Time) {
		for _, t := range times {
			event.Props.Add(timeProp(name, t, e.AllDay, zone))
		}
	}
	addTimes(ical.PropDateTimeStart, e.Start)
	addTimes(ical.PropDateTimeEnd, e.End)
	addTimes(ical.PropRecurrenceDates, e.Added...)
	addTimes(ical.PropExceptionDates, e.Skipped...)
	setRaw(event, ical.PropRecurrenceRule, e.Rule)
	setRaw(event, ical.PropURL, e.Link)
	if e.Tentative {
		event.Props.SetText(ical.PropStatus, string(ical.EventTentative))
	}
	if e.Location != "" {
		event.Props.SetText(ical.PropLocation, oneLine(e.Location))
	}
	description := oneLine(e.Link) // not every calendar shows a URL
	if e.From != "" {
		description = strings.TrimSpace("From: " + oneLine(e.From) + "\n" + description)
	}
	if description != "" {
		event.Props.SetText(ical.PropDescription, description)
	}
	return event
}

// setRaw sets a value that takes no escapes, unless it is empty.
func setRaw(c *ical.Component, name, value string) {
	if value != "" {
		c.Props.Set(&ical.Prop{Name: name, Value: oneLine(value)})
	}
}

const wallLayout = "20060102T150405"

func timeProp(name string, t time.Time, allDay bool, zone *time.Location) *ical.Prop {
	prop := ical.NewProp(name)
	if allDay {
		prop.SetDate(t)
	} else {
		prop.SetDateTime(t.In(zone))
	}
	return prop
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
