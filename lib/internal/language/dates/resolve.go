package dates

import (
	"time"
)

// A spec is a day as it was written, before the calendar is consulted.
type spec struct {
	counted          date // known outright, as "tomorrow" is
	year, month, dom int  // zero where not given
	swappable        bool // 03/04
	weekday          int
	// pointed says that a word such as "next" came with the weekday: toward is
	// its value, and byWeek says that it was "next week".
	pointed, byWeek bool
	toward          int

	part         period // "Friday evening"
	possessive   bool   // "Monday's"
	weekdayRange bool   // "Mon-Fri"
	recurring    bool   // "Fridays"
	needsTime    bool   // a day only if a time stands beside it
	relative     bool   // "the 5th of next month"
	doubt        bool
}

// ahead reports whether the words alone put the day in the future.
func (s spec) ahead(today date) bool { return s.counted > today || s.toward > 0 }

// latestBedtime is the hour until which a writer may still be living in yesterday.
const latestBedtime = 3

// shiftsAtMidnight reports whether the words meant another day just before today
// began, as "tomorrow" and, on a Monday, "next week" do.
func (s spec) shiftsAtMidnight(today date) bool {
	countsDays := s.counted > today && s.weekday == 0
	countsWeeksOnMonday := s.toward > 0 && today.weekday() == monday
	return s.dom == 0 && (countsDays || countsWeeksOnMonday)
}

func (s spec) named() bool { return s.counted != 0 || s.dom != 0 || s.weekday != 0 }

// A day is a spec placed on the calendar.
type day struct {
	date date
	// other is the second reading of 03/04.
	other date
	// loose marks a weekday alone, which agrees with any date that falls on it.
	loose bool
	// monthless marks "the 12th", and yearless "12 May".
	monthless, yearless bool
	// relative marks a day that depends on when the message was written.
	relative bool
	doubt    bool
}

const (
	// recentDays is how long a date without a year is taken as just gone.
	recentDays = 90
	// nearDays is how far ahead a date stays ahead in a sentence about the past.
	nearDays = 21
)

func (s spec) resolve(today date, when tense) day {
	var d day
	switch {
	case s.month != 0:
		d = s.resolveDate(today, when)
		d.yearless = s.year == 0 && s.weekday == 0
	case s.counted != 0:
		d = day{date: s.counted, relative: true}
	case s.dom != 0:
		d = day{date: s.resolveDayOfMonth(today, when), relative: true, monthless: true}
	default:
		d = s.resolveWeekday(today, when)
	}
	wrongWeekday := s.weekday != 0 && d.date.weekday() != s.weekday
	wrongDistance := s.counted != 0 && d.date != s.counted
	namedWeek := today.inWeek(monday) + date(7*s.toward)
	wrongWeek := s.byWeek && s.dom != 0 && today.weekday() != sunday && d.date.inWeek(monday) != namedWeek
	d.doubt = d.doubt || s.doubt || wrongWeekday || wrongDistance || wrongWeek
	d.relative = d.relative || s.relative
	return d
}

func (s spec) resolveDate(today date, when tense) day {
	d := s.inSomeYear(today, when)
	if !s.swappable {
		return d
	}
	s.month, s.dom = s.dom, s.month
	swapped := s.inSomeYear(today, when)
	fits := func(d day) bool {
		fitsTense := d.date >= today || when == past
		return d.date == s.counted || (d.date.weekday() == s.weekday && !d.doubt && fitsTense)
	}
	switch {
	case fits(d) && !fits(swapped):
		return d
	case fits(swapped) && !fits(d):
		return swapped
	}
	d.other = swapped.date
	return d
}

// inSomeYear supplies a missing year.
func (s spec) inSomeYear(today date, when tense) day {
	if s.year != 0 {
		return day{date: exactDate(s.year, time.Month(s.month), s.dom)}
	}
	thisYear, _, _ := today.parts()
	var behind, ahead date
	for year := thisYear - 1; ahead == 0 && year <= thisYear+8; year++ { // 29 February can be 8 years off
		if d := exactDate(year, time.Month(s.month), s.dom); d >= today {
			ahead = d
		} else if d != 0 {
			behind = d
		}
	}
	coming := day{date: ahead, doubt: ahead-today > 365-recentDays}
	if behind == 0 || ahead == 0 {
		return coming
	}
	switch {
	case ahead.weekday() == s.weekday && when != past:
		return day{date: ahead, doubt: today-behind <= recentDays}
	case when == past && ahead-today > nearDays,
		when != future && today-behind <= recentDays,
		behind.weekday() == s.weekday && ahead-today > today-behind:
		return day{date: behind}
	}
	return coming
}

func (s spec) resolveDayOfMonth(today date, when tense) date {
	year, month, _ := today.parts()
	step := time.Month(1)
	if when == past {
		step = -1
	}
	var first date
	for i := range time.Month(3) {
		y, m, _ := rolledDate(year, month+i*step, 1).parts()
		d := exactDate(y, m, s.dom)
		wrongSide := d != today && (d < today) != (when == past)
		if d == 0 || wrongSide {
			continue
		}
		if first == 0 {
			first = d
		}
		if s.weekday == 0 || (d.weekday() == s.weekday && i < 2) {
			return d
		}
	}
	return first
}

func (s spec) resolveWeekday(today date, when tense) day {
	d := day{date: today.coming(s.weekday), relative: true, loose: !s.byWeek && s.toward == 0}
	switch {
	case s.byWeek:
		// On a Sunday people differ over which week this is.
		d.date = today.inWeek(s.weekday) + date(7*s.toward)
		d.doubt = today.weekday() == sunday
		if d.doubt && s.toward == 0 && when != past {
			d.date = today.coming(s.weekday)
		}
	case s.toward < 0, when == past && s.toward == 0:
		d.date -= 7
	case s.toward > 0:
		// "Next Friday" is the coming one to some and next week's to others.
		coming := (today + 1).coming(s.weekday)
		d.date = today.inWeek(s.weekday) + date(7*s.toward)
		d.loose = true
		d.doubt = d.date != coming || coming-today < 3
	case d.date == today && !s.pointed:
		d.doubt = true // today, or a week from today
	}
	return d
}

// A date is a day of the calendar, in no zone, counted so that zero means none.
type date int

const (
	secondsPerDay = 24 * 60 * 60
	minutesPerDay = 24 * 60
	unixEpoch     = 719163 // 1 January 1970, when 1 January of year 1 is day 1
)

// dateOf returns the day that t's own clock shows.
func dateOf(t time.Time) date {
	return date((t.Unix() + int64(offsetOf(t)) + unixEpoch*secondsPerDay) / secondsPerDay)
}

// rolledDate lets an excess of days or months carry over, as time.Date does.
func rolledDate(year int, month time.Month, day int) date {
	return date(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix()/secondsPerDay + unixEpoch)
}

// exactDate returns zero for a day that does not exist, such as 30 February.
func exactDate(year int, month time.Month, day int) date {
	d := rolledDate(year, month, day)
	if _, m, dd := d.parts(); m != month || dd != day {
		return 0
	}
	return d
}

func (d date) utc() time.Time { return time.Unix((int64(d)-unixEpoch)*secondsPerDay, 0).UTC() }

func (d date) parts() (year int, month time.Month, day int) { return d.utc().Date() }

func (d date) String() string { return d.utc().Format(time.DateOnly) }

// weekday counts from Monday, 1, to Sunday, 7.
func (d date) weekday() int { return (int(d)+6)%7 + 1 }

const (
	monday = 1
	sunday = 7
)

// inWeek returns the given weekday of d's week, which starts on Monday.
func (d date) inWeek(weekday int) date { return d + date(weekday-d.weekday()) }

// coming returns the first such weekday that is d or later.
func (d date) coming(weekday int) date { return d + date((weekday-d.weekday()+7)%7) }

// addMonths stops at the end of a shorter month.
func (d date) addMonths(n int) date {
	year, month, day := d.parts()
	month += time.Month(n)
	return min(rolledDate(year, month, day), rolledDate(year, month+1, 0))
}

// at returns the instant at which clocks in zone show this minute of d. It is
// not unique when daylight saving skips that minute or repeats it.
func (d date) at(minute int, zone *time.Location) (t time.Time, unique bool) {
	year, month, day := d.parts()
	t = time.Date(year, month, day, 0, minute, 0, 0, zone)
	shows := func(t time.Time) bool { return minuteOf(t) == minute%minutesPerDay }
	shift := time.Duration(offsetOf(t.Add(-24*time.Hour))-offsetOf(t.Add(24*time.Hour))) * time.Second
	repeated := shift > 0 && (shows(t.Add(shift)) || shows(t.Add(-shift)))
	return t, shows(t) && !repeated
}

func minuteOf(t time.Time) int { return t.Hour()*60 + t.Minute() }

func offsetOf(t time.Time) int {
	_, offset := t.Zone()
	return offset
}
