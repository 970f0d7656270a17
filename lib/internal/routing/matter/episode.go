package matter

import (
	"slices"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/triage"
)

// This file has the matters whose tool says how they stand: an alert that fires and
// is resolved, or a ticket that is opened and solved. Their words do not count.

// isTracked reports whether a tool has said both which matter this is, and how it stands.
func (n *note) isTracked() bool {
	state := n.Reading.State
	return n.Thread != "" && (state == triage.StateOpen || state == triage.StateClosed) && !n.isRoutine()
}

// isRoutine reports whether a tool says that it is of no account, and no rule says otherwise.
func (n *note) isRoutine() bool {
	return n.Reading.Severity == triage.SeverityRoutine && n.Reading.State != triage.StateClosed && !n.Verdict.Action
}

func (d *Desk) receiveTracked(c *Case) {
	switch {
	case c.Reading.State == triage.StateClosed:
		d.endEpisode(c)
	case !c.isListed():
	case c.matter.Muted:
		c.dismiss(triage.WhyMuted)
	case slices.ContainsFunc(d.asks(c.matter), func(a *ask) bool { return d.standsFor(a, c) }):
		c.dismiss(triage.WhySameMatter)
	case c.Reading.Episode == "": // one that the tool calls new is so, whenever it began
		d.heedReplies(c)
	}
}

// endEpisode closes what came before the all-clear.
func (d *Desk) endEpisode(c *Case) {
	ended := slices.DeleteFunc(d.asks(c.matter), func(a *ask) bool { return !isUnsettled(&a.item) || d.cameAfter(a, c) })
	if len(ended) > 0 {
		c.dismiss(triage.WhyClosesMatter)
	}
	if !d.resolvesOn(triage.ClosedByFinished) {
		return
	}
	for _, a := range ended {
		d.close(a, triage.ClosedByFinished)
	}
	c.matter.EndedAt = clock.Later(c.matter.EndedAt, c.at())
}

// standsFor reports whether an earlier ask has told the user all that c would.
func (d *Desk) standsFor(a *ask, c *Case) bool {
	if isWorse(c, &a.item) {
		return false
	}
	// An alert goes on firing after the user has closed its row, or that has lapsed.
	if c.Reading.Episode != "" {
		return c.Reading.Episode == a.Reading.Episode
	}
	if !d.waits(&a.item) {
		return false
	}
	// A ticket or a thread that says something else is news. An error's readings are not.
	if c.Verdict.Category != triage.Alert {
		return c.Text == a.Text
	}
	return c.at().Sub(c.matter.LastAt) < silenceBeforeNewRound
}

// isWorse reports whether c is more pressing than an earlier item was.
func isWorse(c *Case, earlier *item.Item) bool {
	turnsUrgent := c.Verdict.Priority == triage.Now && earlier.Priority() != triage.Now
	return turnsUrgent || (c.Decision == triage.Notify && !earlier.UserKnows())
}
