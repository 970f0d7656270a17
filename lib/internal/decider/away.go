package decider

import (
	"context"
	"strings"

	"github.com/judge/judge/lib/internal/language/zones"
	"github.com/judge/judge/lib/triage"
)

// awayNotes settles out-of-office replies. They name a day and somebody to contact,
// which reads like a deadline and a request.
type awayNotes struct {
	category string // for such a note; empty if every category needs action
}

func (awayNotes) traits() Traits { return embedded{}.traits() }

func (d awayNotes) decide(_ context.Context, batch []*trial) {
	if d.category == "" {
		return
	}
	for _, t := range batch {
		m := &t.message
		// Bounces and help desks say "auto-replied" too, so the words must agree.
		declared := strings.HasPrefix(strings.ToLower(m.Headers["auto-submitted"]), "auto-replied")
		if (declared || m.Automatic) && m.Headers[triage.HeaderReportType] == "" && zones.SaysAway(m.Subject, m.Body) {
			// A person may type such a subject, and ask for something under it.
			unsure := !declared && t.opinion.Verdict.Action
			t.settle(triage.Verdict{Category: d.category, Unsure: unsure, Reason: t.opinion.Reason(false)})
		}
	}
}
