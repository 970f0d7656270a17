package recur

import (
	"testing"
	"time"

	"github.com/judge/judge/lib/triage"
)

// A stranger writes the rule. No rule may stop the search, or have it go back in time.
func FuzzRule(f *testing.F) {
	for _, rule := range []string{
		"FREQ=WEEKLY;BYDAY=MO,TH;COUNT=9", "FREQ=MONTHLY;BYDAY=-1FR;UNTIL=20280101T000000Z",
		"FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30", "FREQ=SECONDLY", "FREQ=MONTHLY;BYDAY=53MO",
	} {
		f.Add(rule, uint16(40))
	}
	start := time.Date(2027, 1, 14, 15, 30, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, rule string, days uint16) {
		const tenYears = 3650
		from := start.AddDate(0, 0, 1+int(days)%tenYears)
		event := &triage.Event{Start: start, Rule: rule}
		next := ByRule(event, from)
		if next.IsZero() {
			return
		}
		if !Valid(rule) || next.Before(from) {
			t.Fatalf("%q gives %v from %v", rule, next, from)
		}
		event.Rule = EndBefore(event, from)
		if later := ByRule(event, from); !later.IsZero() {
			t.Errorf("%q was cut short to %q, which still gives %v", rule, event.Rule, later)
		}
	})
}
