package clock

import (
	"testing"
	"time"
)

func FuzzParseCell(f *testing.F) {
	for _, seed := range []string{"14/01/2027 15:30", "1/14/27 3:30 PM GMT+9", "14-Jan-27", "2027. 1. 14. 오후 3:30", "46401.65"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		for _, order := range []DateOrder{"", DayFirst, MonthFirst} {
			got, err := ParseCell(s, time.UTC, order)
			if err != nil {
				continue
			}
			if again, err := ParseInstant(got.Format(time.RFC3339Nano), time.UTC); err != nil || !again.Equal(got) {
				t.Errorf("%q is %v, which reads back as %v, %v", s, got, again, err)
			}
		}
	})
}

func FuzzSpansAndWindows(f *testing.F) {
	for _, seed := range []string{"1h30m", "2 weeks", "9999999999w", "tomorrow", "3pm", "10pm - 7am"} {
		f.Add(seed)
	}
	now := time.Date(2027, 1, 14, 15, 30, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, s string) {
		if span, err := ParseSpan(s); err == nil && span < 0 {
			t.Errorf("%q is the span %v", s, span)
		}
		if until, err := ParseFuture(s, now); err == nil && !until.After(now) {
			t.Errorf("%q is %v, which is past", s, until)
		}
		if w, err := ParseWindow(s); err == nil {
			if again, err := ParseWindow(w.String()); err != nil || again != w {
				t.Errorf("%q is %v, which reads back as %v, %v", s, w, again, err)
			}
		}
	})
}
