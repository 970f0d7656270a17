package contact

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/clock"
)

// A SendWindow is a part of the week in which messages may go. Hours that pass
// midnight belong to the day on which they start.
type SendWindow struct {
	Days  []string     `json:"days"`  // such as "mon-fri" or "sat"; none for all
	Hours clock.Window `json:"hours"` // zero for the whole day

	days [daysInWeek]bool // by time.Weekday
}

const (
	daysInWeek    = 7
	minutesInDay  = 24 * 60
	minutesInWeek = daysInWeek * minutesInDay
)

// complete reads the days.
func (w *SendWindow) complete(key string) error {
	if len(w.Days) == 0 && w.Hours.IsZero() {
		return fmt.Errorf(`%s: give days, hours or both, as in {"days": "mon-fri", "hours": "09:00-17:00"}`, key)
	}
	ranges := strings.Join(w.Days, ",")
	if len(w.Days) == 0 {
		ranges = "sun-sat"
	}
	for part := range strings.SplitSeq(strings.ReplaceAll(ranges, "–", "-"), ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first := weekday(from)
		last := weekday(to)
		if first < 0 || last < 0 {
			return fmt.Errorf(`%s.days: %q is not a day or a range of days; write "sat" or "mon-fri"`, key, part)
		}
		for day := first; day != last; day = (day + 1) % daysInWeek {
			w.days[day] = true
		}
		w.days[last] = true
	}
	return nil
}

// weekday reads a day's name, or its first three letters or more. It returns -1 for anything else.
func weekday(name string) time.Weekday {
	name = fold(name)
	for day := range time.Weekday(daysInWeek) {
		if len(name) >= len("mon") && strings.HasPrefix(fold(day.String()), name) {
			return day
		}
	}
	return -1
}

func (w *SendWindow) contains(t time.Time) bool {
	if w.Hours.IsZero() {
		return w.days[t.Weekday()]
	}
	return w.Hours.Contains(t) && w.days[w.Hours.StartDay(t)]
}

func (w *SendWindow) String() string {
	var days []string
	for i := range time.Weekday(daysInWeek) {
		day := (time.Monday + i) % daysInWeek
		if w.days[day] {
			days = append(days, day.String()[:len("Mon")])
		}
	}
	text := "on " + strings.Join(days, ", ")
	if !w.Hours.IsZero() {
		text += " at " + w.Hours.String()
	}
	return text
}

// A schedule is the times of the week, on the recipient's wall clock, that are in
// a send window and not in quiet hours.
type schedule struct {
	windows []SendWindow
	// wait has, for each minute from Sunday 00:00, the minutes until an open one.
	wait [minutesInWeek]int16
}

// newSchedule returns nil if there is no rule.
func newSchedule(quiet clock.Window, windows []SendWindow) (*schedule, error) {
	if quiet.IsZero() && len(windows) == 0 {
		return nil, nil
	}
	var faults []error
	for i := range windows {
		faults = append(faults, windows[i].complete(fmt.Sprintf("send_windows[%d]", i)))
	}
	if err := errors.Join(faults...); err != nil {
		return nil, err
	}
	s := &schedule{windows: windows}
	sunday := time.Date(2006, time.January, 1, 0, 0, 0, 0, time.UTC)
	nextOpen := -1
	// Going backwards over two weeks lets Saturday night see Monday morning.
	for minute := 2*minutesInWeek - 1; minute >= 0; minute-- {
		t := sunday.Add(time.Duration(minute) * time.Minute)
		if !quiet.Contains(t) && s.inWindow(t) {
			nextOpen = minute
		}
		s.wait[minute%minutesInWeek] = int16(nextOpen - minute)
	}
	if nextOpen < 0 {
		return nil, errors.New("send_windows: all of them are in quiet_hours, so nothing could be sent; change either")
	}
	return s, nil
}

// inWindow looks at the wall clock of t, in t's zone.
func (s *schedule) inWindow(t time.Time) bool {
	return len(s.windows) == 0 || slices.ContainsFunc(s.windows, func(w SendWindow) bool { return w.contains(t) })
}

// next returns the first open instant from t on, by the wall clock of t's zone.
func (s *schedule) next(t time.Time) time.Time {
	for {
		wait := s.wait[int(t.Weekday())*minutesInDay+t.Hour()*60+t.Minute()]
		if wait == 0 {
			return t
		}
		opens := t.Truncate(time.Minute).Add(time.Duration(wait) * time.Minute)
		// If the clocks change on the way, the wait must be looked up again from there.
		_, change := t.ZoneBounds()
		if change.After(t) && change.Before(opens) {
			opens = change
		}
		t = opens
	}
}

func (s *schedule) describeWindows() string {
	parts := make([]string, len(s.windows))
	for i := range s.windows {
		parts[i] = s.windows[i].String()
	}
	return strings.Join(parts, ", or ")
}
