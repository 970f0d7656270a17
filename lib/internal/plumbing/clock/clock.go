// Package clock reads the spans, instants and daily windows that people write
// in flags, config files and records. It also waits.
package clock

import (
	"errors"
	"fmt"
	"math"
	"net/mail"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a host may have no zone database
	"unicode"
)

// Day is 24 hours.
const Day = 24 * time.Hour

// ParseSpan reads a length of time as time.ParseDuration does, or a number of
// days or weeks: 90s, 1h30m, 7d, 2w. It refuses 1M, which is a month in some
// tools and a minute in others.
func ParseSpan(s string) (time.Duration, error) {
	count, capitalM := strings.CutSuffix(strings.TrimSpace(s), "M")
	if capitalM && !strings.ContainsFunc(count, unicode.IsLetter) {
		return 0, fmt.Errorf("%q is ambiguous; write months in days, like 30d, and minutes with a small m", s)
	}
	shortUnits := strings.NewReplacer(" ", "", "minutes", "m", "minute", "m", "mins", "m", "min", "m",
		"hours", "h", "hour", "h", "hrs", "h", "hr", "h", "days", "d", "day", "d", "weeks", "w", "week", "w")
	text := shortUnits.Replace(strings.ToLower(s))
	// Days and weeks are read as that many hours, and then multiplied.
	factor := time.Duration(1)
	for unit, hours := range map[string]time.Duration{"d": 24, "w": 7 * 24} {
		number, ok := strings.CutSuffix(text, unit)
		if ok && !strings.ContainsFunc(number, unicode.IsLetter) {
			text = number + "h"
			factor = hours
		}
	}
	span, err := time.ParseDuration(text)
	if err != nil || span < 0 || span > math.MaxInt64/factor {
		return 0, fmt.Errorf("%q is not a length of time; write it like 30m, 12h, 7d or 2w", s)
	}
	return span * factor, nil
}

// A Span is a length of time that is written as ParseSpan reads it.
type Span time.Duration

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Span) UnmarshalText(text []byte) error {
	d, err := ParseSpan(string(text))
	*s = Span(d)
	return err
}

// Brief writes a length of time in its largest whole unit.
func Brief(d time.Duration) string {
	switch {
	case d >= 2*Day:
		return fmt.Sprintf("%dd", d/Day)
	case d >= 2*time.Hour:
		return fmt.Sprintf("%dh", d/time.Hour)
	case d >= 2*time.Minute:
		return fmt.Sprintf("%dm", d/time.Minute)
	}
	return fmt.Sprintf("%ds", max(d, 0)/time.Second)
}

// Later returns the later of two times, and the first if they are equal.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Zone loads an IANA time zone; "" is the machine's.
func Zone(name string) (*time.Location, error) {
	if name == "" {
		return time.Local, nil
	}
	zone, err := time.LoadLocation(strings.ReplaceAll(strings.TrimSpace(name), " ", "_"))
	if err != nil {
		return nil, fmt.Errorf("%q is not a time zone; use an IANA name such as Europe/Paris or Asia/Seoul", name)
	}
	return zone, nil
}

// ErrInstant is the error of ParseInstant.
var ErrInstant = errors.New("not a time that can be read; " +
	"use RFC 3339 (2027-01-14T15:30:00+09:00), a mail date or Unix time")

// ParseInstant reads RFC 3339 and its looser spellings, a mail date, or Unix
// time in seconds or a fraction of them. A time with no offset is in zone.
// Forms such as 03/04/2027 are refused, since they have two readings.
func ParseInstant(s string, zone *time.Location) (time.Time, error) {
	s, zone = cutZoneName(strings.TrimSpace(s), zone)
	t, ok := parseInstant(s, zone)
	_, offset := t.Zone()
	fitsRFC3339 := t.Year() >= 1 && t.Year() <= 9999 && max(offset, -offset) < 24*3600
	if !ok || !fitsRFC3339 {
		return time.Time{}, ErrInstant
	}
	return t, nil
}

// cutZoneName takes off the zone with which Java and RFC 9557 end a time, as in
// [Europe/Paris]. That is then the zone of a time with no offset.
func cutZoneName(s string, usual *time.Location) (string, *time.Location) {
	bare, tags, found := strings.Cut(s, "[")
	if !found || !strings.HasSuffix(tags, "]") {
		return s, usual
	}
	bare = strings.TrimSpace(bare)
	if _, err := time.Parse(time.RFC3339, bare); err == nil {
		return bare, usual // the offset says it all, even of a zone that is not known here
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(tags, "!"), "]")
	named, err := time.LoadLocation(name)
	if err != nil {
		return s, usual
	}
	return bare, named
}

func parseInstant(s string, zone *time.Location) (time.Time, bool) {
	if t, err := time.Parse(time.RFC3339, s); err == nil {
		return t, true
	}
	// Nearly every mail has this form, which mail.ParseDate tries only after dozens of others.
	if t, err := time.Parse("Mon, 2 Jan 2006 15:04:05 -0700", s); err == nil {
		return t, true
	}
	if t, ok := parseUnix(s); ok {
		return t, true
	}
	if t, ok := parseYearFirst(s, zone); ok {
		return t, true
	}
	return parseMailDate(s)
}

// parseUnix tells the unit by the number of digits, which is unambiguous for
// times between 1973 and 2286.
func parseUnix(s string) (time.Time, bool) {
	if strings.ContainsAny(s, "eE") { // as JSON writers spell a large float
		f, err := strconv.ParseFloat(s, 64)
		if err != nil {
			return time.Time{}, false
		}
		s = strconv.FormatFloat(f, 'f', -1, 64)
	}
	whole, fraction, _ := strings.Cut(s, ".")
	n, err := strconv.ParseInt(whole, 10, 64)
	nanos, fractionErr := strconv.ParseUint((fraction + "000000000")[:9], 10, 32)
	switch {
	case err != nil || fractionErr != nil || n < 0:
		return time.Time{}, false
	case n == 0 || len(whole) == 9 || len(whole) == 10:
		return time.Unix(n, int64(nanos)).UTC(), true
	case len(whole) == 12 || len(whole) == 13:
		return time.UnixMilli(n).UTC(), true
	case len(whole) == 16:
		return time.UnixMicro(n).UTC(), true
	case len(whole) == 19:
		return time.Unix(0, n).UTC(), true
	}
	return time.Time{}, false
}

// parseYearFirst reads what databases, spreadsheets and calendars write in place of RFC 3339.
func parseYearFirst(s string, zone *time.Location) (time.Time, bool) {
	if len(s) < 8 || s[0] < '0' || s[0] > '9' {
		return time.Time{}, false
	}
	s = strings.ToUpper(s)
	if s[4] == '/' || s[4] == '.' {
		s = strings.Replace(s, s[4:5], "-", 2)
	}
	if bare, ok := strings.CutSuffix(s, " UTC"); ok {
		s = bare
		zone = time.UTC
	}
	for _, wall := range []string{
		"2006-1-2T15:04:05", "2006-1-2 15:04:05", "2006-1-2T15:04", "2006-1-2 15:04",
		"2006-1-2 3:04:05 PM", "2006-1-2 3:04 PM", "2006-1-2", "20060102T150405", "20060102150405", "20060102",
	} {
		for _, offset := range []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " -0700 MST"} {
			if t, err := time.ParseInLocation(wall+offset, s, zone); err == nil {
				return t, true
			}
		}
	}
	return time.Time{}, false
}

// parseMailDate reads RFC 5322. Go takes a zone name that the machine does not
// use for UTC, so well-known names become offsets first, and others are refused.
func parseMailDate(s string) (time.Time, bool) {
	const names = "EDT-0400 EST-0500 CDT-0500 CST-0600 MDT-0600 MST-0700 PDT-0700 PST-0800 KST+0900 JST+0900 CET+0100"
	for pair := range strings.FieldsSeq(names) {
		if bare, ok := strings.CutSuffix(s, " "+pair[:3]); ok {
			s = bare + " " + pair[3:]
		}
	}
	t, err := mail.ParseDate(s)
	name, offset := t.Zone()
	reallyUTC := name == "" || name == "UTC" || name == "GMT" || strings.Contains(s, "0000")
	return t, err == nil && (offset != 0 || reallyUTC)
}
