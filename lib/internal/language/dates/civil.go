package dates

import "time"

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

// String gives the form 2006-01-02, at a fraction of the cost of time.Format.
func (d date) String() string {
	year, month, day := d.parts()
	digit := func(n int) byte { return '0' + byte(n%10) }
	return string([]byte{
		digit(year / 1000), digit(year / 100), digit(year / 10), digit(year), '-',
		digit(int(month) / 10), digit(int(month)), '-', digit(day / 10), digit(day),
	})
}

// weekday counts from Monday, 1, to Sunday, 7.
func (d date) weekday() int { return (int(d)+6)%7 + 1 }

const sunday = 7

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
