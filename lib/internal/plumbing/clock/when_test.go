package clock

import (
	"testing"
	"time"
)

func TestParseFuture(t *testing.T) {
	zone, _ := Zone("Europe/Berlin")
	saturday := time.Date(2027, 3, 27, 14, 0, 0, 0, zone) // the clocks go forward that night
	for text, want := range map[string]string{
		"90m":              "2027-03-27T15:30:00+01:00",
		"3pm":              "2027-03-27T15:00:00+01:00",
		"09:00":            "2027-03-28T09:00:00+02:00",
		"Tomorrow":         "2027-03-28T00:00:00+01:00",
		"sat":              "2027-04-03T00:00:00+02:00",
		"2027-04-01":       "2027-04-01T00:00:00+02:00",
		"2027-04-01 08:30": "2027-04-01T08:30:00+02:00",
		"2027-03-27":       "",
		"03/04/2027":       "",
		"15":               "",
	} {
		got, err := ParseFuture(text, saturday)
		if (err != nil) != (want == "") || (err == nil && got.Format(time.RFC3339) != want) {
			t.Errorf("%q: got %v, %v; want %q", text, got, err, want)
		}
	}
}
