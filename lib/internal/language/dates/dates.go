// Package dates finds the date and time that a message speaks of, in English
// and Korean, and says whether they are certain enough for a calendar.
//
// Text is cut into sentences and tokens. A small grammar reads mentions: a day,
// a clock time or both. The mentions of the whole message are then weighed
// against each other and against its wording. Any doubt on the way costs the
// occasion its Clear flag, because a missed entry still gets a notification,
// while a wrong one misleads. docs/reference/dates.md gives the rules.
package dates

import (
	"time"

	"github.com/judge/judge/lib/triage"
)

// Find returns the occasion that m speaks of, or nil when it names no date.
// body is m.Text without quoted history and signatures; zone is the user's.
func Find(m *triage.Message, body string, zone *time.Location) *triage.Occasion {
	if m.Invitation != nil && !m.Invitation.Start.IsZero() {
		return invited(m, body, zone)
	}
	if !hasCue(body) && !hasCue(m.Subject) {
		return nil
	}
	r := read(m, body, zone)
	defer readings.Put(r)
	plan := r.choose()
	if plan.day == nil {
		return nil
	}
	occasion, sure := r.occasion(plan)
	occasion.Title = title(m.Subject, plan.day)
	occasion.Clear = sure && r.settled(plan)
	return occasion
}

const clockLayout = "15:04"

// received is the instant from which relative dates count.
func received(m *triage.Message) time.Time {
	if m.ReceivedAt.IsZero() {
		return time.Now()
	}
	return m.ReceivedAt
}

func timeKnown(m *triage.Message) bool { return !m.TimeAssumed && !m.ReceivedAt.IsZero() }
