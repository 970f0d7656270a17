package clock

import (
	"testing"
	"time"
)

func TestParseInstant(t *testing.T) {
	seoul, _ := Zone("Asia/Seoul")
	want := time.Date(2027, 1, 14, 6, 30, 0, 0, time.UTC)
	for _, s := range []string{
		"2027-01-14T15:30:00+09:00", "2027-01-14t06:30:00z", "2027-01-14 15:30", "2027/1/14 3:30 pm", "2027-01-14T01:30:00-0500",
		"2027-01-14 06:30:00 UTC", "20270114T063000Z", "Thu, 14 Jan 2027 15:30:00 +0900", "Thu, 14 Jan 2027 01:30:00 EST",
		"14 Jan 2027 06:30 GMT", "1799908200", "1799908200.000000", "1799908200000", "1.7999082e9",
	} {
		if got, err := ParseInstant(s, seoul); err != nil || !got.Equal(want) {
			t.Errorf("%s: got %v, %v", s, got, err)
		}
	}
	for _, s := range []string{"03/04/2027", "yesterday", "46401", "2027-02-30", "-1", "Thu, 14 Jan 2027 01:30:00 IST", ""} {
		if got, err := ParseInstant(s, seoul); err == nil {
			t.Errorf("%q was read as %v", s, got)
		}
	}
}

func TestParseSpan(t *testing.T) {
	for s, want := range map[string]time.Duration{"90s": 90 * time.Second, "1h30m": 90 * time.Minute, "7d": 7 * Day, "7 Days": 7 * Day, "10min": 10 * time.Minute, "2 W": 14 * Day, "1H30M": 90 * time.Minute, "0": 0, "0.5d": 12 * time.Hour} {
		if got, err := ParseSpan(s); err != nil || got != want {
			t.Errorf("%s: got %v, %v", s, got, err)
		}
	}
	for _, s := range []string{"7", "-1d", "d", "1y", "1e30d", "nand", "1h2d", "200000d", "1M", "6 M ", "1mo"} {
		if got, err := ParseSpan(s); err == nil {
			t.Errorf("%q was read as %v", s, got)
		}
	}
}

func TestWindow(t *testing.T) {
	for _, tt := range []struct{ window, at, want string }{
		{"22:00-07:00", "2027-01-14T21:59:59-05:00", "outside"},
		{"10pm – 7am", "2027-01-14T22:00:00-05:00", "Thursday"},
		{"22:00-07:00", "2027-01-17T06:59:59-05:00", "Saturday"},
		{"22:00-07:00", "2027-01-17T07:00:00-05:00", "outside"},
		{"12:00-13:00", "2027-01-14T12:30:10-05:00", "Thursday"},
	} {
		w, err := ParseWindow(tt.window)
		at, _ := time.Parse(time.RFC3339, tt.at)
		got := "outside"
		if w.Contains(at) {
			got = w.StartDay(at).String()
		}
		if err != nil || got != tt.want {
			t.Errorf("%s at %s: got %s, %v", tt.window, tt.at, got, err)
		}
	}
}

func FuzzParseInstant(f *testing.F) {
	for _, seed := range []string{"2027-01-14 15:30", "1799908200.5", "Thu, 14 Jan 2027 01:30:00 EST"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if got, err := ParseInstant(s, time.UTC); err == nil {
			if again, err := ParseInstant(got.Format(time.RFC3339Nano), time.UTC); err != nil || !again.Equal(got) {
				t.Errorf("%q is %v, which reads back as %v, %v", s, got, again, err)
			}
		}
	})
}
