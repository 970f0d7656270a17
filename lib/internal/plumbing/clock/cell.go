package clock

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/lazyregexp"
)

// A DateOrder says which comes first in a date such as 03/04/2027. The zero
// DateOrder says that it is not known.
type DateOrder string

// The orders.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

// ErrTwoReadings is the error for a date that needs a DateOrder.
var ErrTwoReadings = errors.New("two readings, with the day or the month first")

// Each pattern ends with the rest of the cell, which is the time of day.
var (
	yearFirstDate = lazyregexp.New(`^(\d{4}) ?[-/.년年] ?(\d\d?) ?[-/.월月] ?(\d\d?)[.일日]?( .*|$)`)
	yearLastDate  = lazyregexp.New(`^(\d\d?)([-/.]) ?(\d\d?)[-/.] ?(\d{4}|\d\d)( .*|$)`)
	dayNameDate   = lazyregexp.New(`^(\d\d?)(?:st|nd|rd|th|\.)?[-/ ]([a-z]{3,9})\.?[-/ ](\d{4}|\d\d)( .*|$)`)
	nameDayDate   = lazyregexp.New(`^([a-z]{3,9})\.? (\d\d?)(?:st|nd|rd|th)? (\d{4})( .*|$)`)

	weekdayFirst = lazyregexp.New(`^(mon|tue|wed|thu|fri|sat|sun)[a-z]* `)
	koreanClock  = lazyregexp.New(`(오전|오후) ?([\d:]+)`)
	halfOfDay    = lazyregexp.New(`(\d) ?([ap])\.?m\b\.?`)
	namedOffset  = lazyregexp.New(` (?:gmt|utc)([-+])(\d\d?)(?::?(\d\d))?$`)
	serialDate   = lazyregexp.New(`^[2-7]\d{4}([.,]\d+)?$`) // from 1954 to 2119
)

// ParseCell is ParseInstant, and also reads dates as spreadsheets write them:
// 14/01/2027 15:30, 1/14/27 3:30 PM, 14-Jan-27, 2027. 1. 14. 오후 3:30 and 46401.65.
func ParseCell(s string, zone *time.Location, order DateOrder) (time.Time, error) {
	if t, err := ParseInstant(s, zone); err == nil {
		return t, nil
	}
	if serialDate().MatchString(s) {
		return fromSerial(s, zone), nil
	}
	s = strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(s), ",", " ")), " ")
	date, rest, err := cutDate(weekdayFirst().ReplaceAllString(s, ""), order)
	if err != nil {
		return time.Time{}, err
	}
	return ParseInstant(date+plainClock(rest), zone)
}

// fromSerial reads a spreadsheet's count of days, which are days on the wall clock.
func fromSerial(s string, zone *time.Location) time.Time {
	days, _ := strconv.ParseFloat(strings.Replace(s, ",", ".", 1), 64) // the pattern has checked it
	whole, fraction := math.Modf(days)
	seconds := math.Round(fraction * Day.Seconds())
	return time.Date(1899, time.December, 30+int(whole), 0, 0, int(seconds), 0, zone)
}

// cutDate returns the date at the start of s as year-month-day, and what follows it.
func cutDate(s string, order DateOrder) (date, rest string, err error) {
	if m := yearFirstDate().FindStringSubmatch(s); m != nil {
		return isoDate(m[1], m[2], m[3]), m[4], nil
	}
	if m := dayNameDate().FindStringSubmatch(s); m != nil {
		return isoDate(m[3], monthNumber(m[2]), m[1]), m[4], nil
	}
	if m := nameDayDate().FindStringSubmatch(s); m != nil {
		return isoDate(m[3], monthNumber(m[1]), m[2]), m[4], nil
	}
	m := yearLastDate().FindStringSubmatch(s)
	if m == nil {
		return "", "", ErrInstant
	}
	if order == "" {
		order = onlyOrder(m[1], m[2], m[3])
	}
	switch order {
	case DayFirst:
		return isoDate(m[4], m[3], m[1]), m[5], nil
	case MonthFirst:
		return isoDate(m[4], m[1], m[3]), m[5], nil
	}
	return "", "", ErrTwoReadings
}

// onlyOrder returns the order that a date itself shows, if any. No country writes
// the month first with dots.
func onlyOrder(first, separator, second string) DateOrder {
	const months = 12
	a, _ := strconv.Atoi(first) // the pattern has checked both
	b, _ := strconv.Atoi(second)
	switch {
	case b > months:
		return MonthFirst
	case a > months || a == b || separator == ".":
		return DayFirst
	}
	return ""
}

// monthNumber returns "0", which no date has, for a word that is no month.
func monthNumber(name string) string {
	for month := time.January; month <= time.December; month++ {
		if strings.HasPrefix(strings.ToLower(month.String()), name) {
			return strconv.Itoa(int(month))
		}
	}
	return "0"
}

func isoDate(year, month, day string) string {
	if short, err := time.Parse("06", year); err == nil {
		year = strconv.Itoa(short.Year())
	}
	return year + "-" + month + "-" + day
}

// plainClock rewrites a time of day as ParseInstant reads it.
func plainClock(s string) string {
	s = strings.TrimPrefix(s, " at")
	s = koreanClock().ReplaceAllString(s, "$2 $1")
	s = strings.NewReplacer("오전", "am", "오후", "pm").Replace(s)
	s = halfOfDay().ReplaceAllString(s, "$1 ${2}m")
	if m := namedOffset().FindStringSubmatch(s); m != nil {
		s = strings.TrimSuffix(s, m[0]) + fmt.Sprintf(" %s%02s:%02s", m[1], m[2], m[3])
	}
	if bare, ok := strings.CutSuffix(s, " gmt"); ok {
		s = bare + " utc"
	}
	return s
}
