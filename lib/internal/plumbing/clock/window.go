package clock

import (
	"fmt"
	"strings"
	"time"
)

// A Window is a part of every day, such as 22:00-07:00. It includes its start
// and not its end. The zero Window is empty.
type Window struct{ from, to int } // minutes after midnight

// ParseWindow reads "22:00-07:00" or "10pm - 7am".
func ParseWindow(s string) (Window, error) {
	text := strings.NewReplacer(" ", "", "–", "-", "—", "-", "~", "-", "TO", "-").Replace(strings.ToUpper(s))
	first, second, _ := strings.Cut(text, "-")
	from, okFrom := minuteOfDay(first)
	to, okTo := minuteOfDay(second)
	if !okFrom || !okTo || from == to {
		return Window{}, fmt.Errorf("%q is not a part of the day; write two different times, like 22:00-07:00", s)
	}
	return Window{from: from, to: to}, nil
}

func minuteOfDay(s string) (int, bool) {
	if s == "24:00" {
		return 0, true
	}
	for _, layout := range []string{"15:04", "15:04:05", "15.04", "3:04PM", "3PM", "15"} {
		if t, err := time.Parse(layout, s); err == nil {
			return t.Hour()*60 + t.Minute(), true
		}
	}
	return 0, false
}

// UnmarshalText implements encoding.TextUnmarshaler. Empty text is no window.
func (w *Window) UnmarshalText(text []byte) (err error) {
	if len(text) > 0 {
		*w, err = ParseWindow(string(text))
	}
	return err
}

func (w Window) String() string {
	return fmt.Sprintf("%02d:%02d-%02d:%02d", w.from/60, w.from%60, w.to/60, w.to%60)
}

// IsZero reports whether the window is empty.
func (w Window) IsZero() bool { return w.from == w.to }

// Contains reports whether the wall clock of t, in t's zone, is in the window.
func (w Window) Contains(t time.Time) bool {
	minute := t.Hour()*60 + t.Minute()
	if w.from <= w.to {
		return w.from <= minute && minute < w.to
	}
	return minute >= w.from || minute < w.to
}

// StartDay returns the day on which the window began, for a t that is in it. That
// is the day before t's if the window has passed midnight.
func (w Window) StartDay(t time.Time) time.Weekday {
	const week = 7
	if t.Hour()*60+t.Minute() < w.from {
		return (t.Weekday() + week - 1) % week
	}
	return t.Weekday()
}
