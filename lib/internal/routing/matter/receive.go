package matter

import (
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/language/cue"
	"github.com/judge/judge/lib/internal/language/particulars"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// A Case is a message with the decision that it gets in the light of its matter.
type Case struct {
	Decision triage.Decision
	Why      triage.Why
	// ClosedBy is set if it is finished already, as a mail is that the user has answered.
	ClosedBy triage.Closer

	*note
	matter *store.Matter // nil if it has none yet
	tie    tie
}

func (c *Case) rule(decision triage.Decision, why triage.Why) {
	c.Decision = decision
	c.Why = why
}

func (c *Case) isListed() bool { return c.Decision != triage.Dismiss }

// Receive takes a message with the decision that it would get alone. It closes what
// the message closes, and returns the decision that stands. The caller stores the
// item and its record, and then calls File.
func (d *Desk) Receive(r *triage.Record, it *item.Item, match store.Match, decision triage.Decision, why triage.Why) Case {
	c := Case{Decision: decision, Why: why, note: newNote(r, d.Me)}
	c.ahead = d.ahead[r]
	switch {
	case r.Source == item.OwnSource:
	case c.standsAlone():
		if match == store.Edit {
			d.closeEarlierRevisions(&c)
		}
	case c.isMine():
		d.receiveMine(&c)
	default:
		c.matter, c.tie = d.find(c.note)
		if c.matter != nil {
			// A message that is decided again is not measured against itself.
			c.matter.Asks = slices.DeleteFunc(c.matter.Asks, func(seq uint64) bool { return seq == it.Seq })
			d.forgetTheFuture(&c)
			d.receiveInMatter(&c)
		}
	}
	d.heedFlags(&c)
	return c
}

// isFarAhead reports whether a time is so far after both the clock and a message that a wrong
// clock must have stamped it. Messages come out of order, but not from the future.
func (d *Desk) isFarAhead(t time.Time, c *Case) bool {
	const slack = 7 * clock.Day
	return t.After(clock.Later(d.Lapse.Now, c.at()).Add(slack))
}

// cameAfter reports whether an ask is later than a message, which then cannot end it.
func (d *Desk) cameAfter(a *ask, c *Case) bool {
	return a.at().After(c.at()) && !d.isFarAhead(a.at(), c)
}

// forgetTheFuture keeps such times from settling all that comes until then.
func (d *Desk) forgetTheFuture(c *Case) {
	m := c.matter
	if d.isFarAhead(m.LastAt, c) {
		m.LastAt = time.Time{}
	}
	if d.isFarAhead(m.EndedAt, c) {
		m.EndedAt = time.Time{}
	}
	m.Replies = slices.DeleteFunc(m.Replies, func(r store.Reply) bool { return d.isFarAhead(r.At, c) })
}

func (d *Desk) receiveInMatter(c *Case) {
	if c.isTracked() && c.Why != triage.WhyMarkedSeen {
		d.receiveTracked(c)
		return
	}
	m := c.matter
	changesEvent := c.Verdict.Category == triage.EventChange || c.Why.ChangesEntry()
	if d.closeBy(c) && !changesEvent && (c.isAutomatic() || !c.asks()) {
		c.dismiss(triage.WhyClosesMatter)
		return
	}
	if c.Why == triage.WhyMarkedSeen {
		return
	}
	// A muted subject must not hide next month's bill.
	isNewBill := c.tie == bySubject && particulars.Adds(knownFrom(d.asks(m)).amounts, c.read().Amounts)
	if m.Muted && !isNewBill {
		c.dismiss(triage.WhyMuted)
		return
	}
	// The agenda has found what is new about an event, and knows more of it than the words say.
	if c.Why.ChangesEntry() {
		return
	}
	if c.Why != triage.WhyNewAsk {
		d.fold(c)
	}
	d.heedReplies(c)
}

// dismiss leaves the reason of a message that was not listed anyway.
func (c *Case) dismiss(why triage.Why) {
	if c.isListed() {
		c.rule(triage.Dismiss, why)
	}
}

// chaseAfter is how long after an ask a person's reminder is pushed.
const chaseAfter = 3 * clock.Day

// fold keeps a message from being pushed if the user has been told all that it says.
func (d *Desk) fold(c *Case) {
	if !c.isListed() && c.signs.Has(triage.FromMachine) {
		return
	}
	// A push is measured against earlier pushes, and a quiet row against any row.
	earlier := slices.DeleteFunc(d.asks(c.matter), func(a *ask) bool {
		stands := d.waits(&a.item) || d.isAhead(&a.item)
		return !stands || (c.Decision == triage.Notify && !a.item.UserKnows())
	})
	if len(earlier) == 0 {
		return
	}
	isAsker := func(a *ask) bool { return a.sender == c.sender && d.waits(&a.item) && a.item.UserKnows() }
	chases := !c.isAutomatic() && !c.signs.Has(triage.ForSomebodyElse) && slices.ContainsFunc(earlier, isAsker) &&
		(c.Decision == triage.Notify || c.read().cues.Has(cue.Chase))
	if !c.isListed() && !chases {
		return
	}

	k := knownFrom(earlier)
	silence := c.at().Sub(c.matter.LastAt)
	inBurst := c.isChat() && !c.isAutomatic() && silence.Abs() <= burstGap && slices.ContainsFunc(earlier, isAsker)
	switch {
	case k.hasNewFacts(c.note):
	case inBurst:
		if !k.isSecondAsk(c.note) {
			c.foldIntoBurst()
		}
	case c.isAutomatic() || c.Invitation != nil:
		if !k.isNewFromMachine(c.note, silence) {
			c.dismiss(triage.WhySameMatter)
		}
	case chases && d.isOverdue(c, earlier):
		c.rule(triage.Notify, triage.WhyChased)
	case !k.isNewFromPerson(c.note):
		c.dismiss(triage.WhySameMatter)
	}
}

// foldIntoBurst lets the line that says what is wanted be the row, in place of an
// earlier "are you there?".
func (c *Case) foldIntoBurst() {
	if c.isListed() && c.makesFullAsk() {
		c.rule(triage.Review, triage.WhySameMatter)
	} else {
		c.dismiss(triage.WhySameMatter)
	}
}

// isOverdue reports whether the user last heard of the matter days ago, and has not put it off.
func (d *Desk) isOverdue(c *Case, earlier []*ask) bool {
	return !slices.ContainsFunc(earlier, func(a *ask) bool {
		isRecent := a.item.UserKnows() && c.at().Sub(a.item.ReceivedAt) < chaseAfter && !d.isFarAhead(a.at(), c)
		return isRecent || d.Lapse.Now.Before(a.item.Times.SnoozedUntil)
	})
}

// File puts a stored item in its matter, or starts one with it.
func (d *Desk) File(c *Case, it *item.Item) {
	if d.Me.Known() || c.isMine() {
		d.learned.Learn(&c.Message, c.signs)
	}
	if c.isMine() && c.asksOthers(d.Me) {
		d.tx.AddQuestion(it)
	}
	if it.Source == item.OwnSource || c.standsAlone() || (c.matter == nil && !c.isListed()) {
		return
	}
	if c.isListed() {
		d.uncommitted[it.Seq] = true
		d.notes[it.Seq] = c.note
	}
	d.save(d.join(c.matter, c.note, it, c.isListed()))
}

// join adds an item to a matter, which may be nil or new, and returns the matter.
func (d *Desk) join(m *store.Matter, n *note, it *item.Item, listed bool) *store.Matter {
	if m == nil {
		m = new(store.Matter)
	}
	if m.ID == 0 {
		m.ID = it.Seq
	}
	if it.Matter != m.ID {
		m.Count++
		it.Matter = m.ID
		d.put(it)
	}
	if !n.isMine() {
		m.LastAt = clock.Later(m.LastAt, n.at())
	}
	if listed {
		d.addAsk(m, it.Seq)
	}
	d.register(m, n, listed)
	return m
}
