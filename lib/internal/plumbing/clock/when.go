package clock

import (
	"fmt"
	"strings"
	"time"
)

// ParseFuture reads a time after now as a person gives it: a span from now, a time of
// day, "tomorrow", a weekday, a date or an instant. A day starts at midnight in now's zone.
func ParseFuture(s string, now time.Time) (time.Time, error) {
	t, ok := parseFuture(strings.TrimSpace(s), now)
	if !ok {
		return time.Time{}, fmt.Errorf("%q is not a date, a time or a span; write it like 2027-01-15, 15:00, monday or 3d", s)
	}
	if !t.After(now) {
		return time.Time{}, fmt.Errorf("%q is already past; give a later time", s)
	}
	return t, nil
}

func parseFuture(s string, now time.Time) (time.Time, bool) {
	if span, err := ParseSpan(s); err == nil {
		return now.Add(span), true
	}
	daysAhead := func(days, minute int) time.Time {
		return time.Date(now.Year(), now.Month(), now.Day()+days, 0, minute, 0, 0, now.Location())
	}
	isBareNumber := strings.Trim(s, "0123456789") == "" // 3 may be days or o'clock
	if minute, ok := minuteOfDay(strings.ToUpper(strings.ReplaceAll(s, " ", ""))); ok && !isBareNumber {
		if today := daysAhead(0, minute); today.After(now) {
			return today, true
		}
		return daysAhead(1, minute), true
	}
	const week = 7
	for days := 1; days <= week; days++ {
		day := daysAhead(days, 0)
		isNamed := strings.EqualFold(s, day.Format("Monday")) || strings.EqualFold(s, day.Format("Mon"))
		if isNamed || strings.EqualFold(s, "tomorrow") {
			return day, true
		}
	}
	t, err := ParseInstant(s, now.Location())
	return t, err == nil
}

// ParsePast reads a span back from now, a date or an instant.
func ParsePast(s string, now time.Time) (time.Time, error) {
	if span, err := ParseSpan(s); err == nil {
		return now.Add(-span), nil
	}
	t, err := ParseInstant(s, now.Location())
	if err != nil {
		return t, fmt.Errorf("%q is not a date or a span; write it like 2027-01-15 or 3d", s)
	}
	return t, nil
}
