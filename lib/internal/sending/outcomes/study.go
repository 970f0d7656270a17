// Package outcomes says whether scores meant anything: it turns the ledger's sends
// and what followed them into rates, with their uncertainty. It does no I/O.
package outcomes

import (
	"maps"
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/sending/contact"
	"github.com/judge/judge/lib/internal/sending/recipient"
	"github.com/judge/judge/lib/internal/store"
)

// A Study collects sends, oldest first, and then reports on them.
type Study struct {
	Now time.Time
	// Within, if set, counts only the events that followed so soon, and only the
	// sends that have had so long.
	Within time.Duration
	// Replay, if set, judges the sends again under another policy.
	Replay *contact.Replay

	sent, heldOut []observation
	people        map[string]int
	events        map[string]bool
	leftOut       LeftOut
}

// LeftOut counts the entries of the ledger that a report does not use.
type LeftOut struct {
	Expired   int `json:"expired"`    // reservations that nobody confirmed in time
	TooRecent int `json:"too_recent"` // still to go, or younger than Within
}

// An observation is what a study keeps of a send.
type observation struct {
	person  int
	scoring *store.Scoring // may be nil
	events  []string

	replayScore float64
	replayKept  bool
}

// Add takes the next entry of the ledger.
func (st *Study) Add(s *store.Send) {
	if st.people == nil {
		st.people = map[string]int{}
		st.events = map[string]bool{}
	}
	switch {
	case contact.StatusOf(s, st.Now) == contact.Expired:
		st.leftOut.Expired++
	case s.At.Add(st.Within).After(st.Now):
		st.leftOut.TooRecent++
	case s.Holdout:
		st.heldOut = append(st.heldOut, st.observe(s))
	default:
		o := st.observe(s)
		if st.Replay != nil {
			o.replayScore, o.replayKept = st.Replay.Next(s)
		}
		st.sent = append(st.sent, o)
	}
}

func (st *Study) observe(s *store.Send) observation {
	key := recipient.Key(s.Recipient)
	if _, seen := st.people[key]; !seen {
		st.people[key] = len(st.people)
	}
	o := observation{person: st.people[key], scoring: s.Scoring}
	for _, outcome := range s.Outcomes {
		st.events[outcome.Event] = true
		if st.Within == 0 || outcome.At.Sub(s.At) <= st.Within {
			o.events = append(o.events, outcome.Event)
		}
	}
	return o
}

// Events lists the events that followed any send.
func (st *Study) Events() []string { return slices.Sorted(maps.Keys(st.events)) }

// Reports returns one report for each event. They are made together because the
// more questions are asked, the more a finding must stand out.
func (st *Study) Reports(events []string) []*Report {
	var reports []*Report
	var questions []question
	for _, event := range events {
		w := writer{study: st, report: &Report{Event: event}}
		w.write()
		reports = append(reports, w.report)
		questions = append(questions, w.questions...)
	}
	answer(questions)
	return reports
}
