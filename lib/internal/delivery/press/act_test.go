package press

import (
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/plumbing/clock"
)

func TestNextMorning(t *testing.T) {
	berlin, err := clock.Zone("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ name, said, quiet, want string }{
		{name: "by day", said: "2027-03-01T15:00:00+01:00", want: "2027-03-02T08:00:00+01:00"},
		{name: "at breakfast", said: "2027-03-01T07:00:00+01:00", want: "2027-03-02T08:00:00+01:00"},
		{name: "after midnight", said: "2027-03-01T23:30:00Z", want: "2027-03-02T08:00:00+01:00"},
		{name: "as the clocks change", said: "2027-03-27T22:00:00+01:00", want: "2027-03-28T08:00:00+02:00"},
		{name: "at the year's end", said: "2027-12-31T12:00:00+01:00", want: "2028-01-01T08:00:00+01:00"},
		{name: "for a late riser", said: "2027-03-01T15:00:00+01:00", quiet: "23:00-09:30", want: "2027-03-02T09:30:00+01:00"},
	} {
		collector := Collector{Voice: wording.Voice{Zone: berlin}}
		if err := collector.Quiet.UnmarshalText([]byte(c.quiet)); err != nil {
			t.Fatal(err)
		}
		said, err := time.Parse(time.RFC3339, c.said)
		if err != nil {
			t.Fatal(err)
		}
		if got := collector.nextMorning(said).Format(time.RFC3339); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
