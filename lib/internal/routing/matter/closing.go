package matter

import (
	"slices"
	"strings"

	"github.com/judge/judge/lib/internal/language/cue"
	"github.com/judge/judge/lib/internal/language/particulars"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/internal/verdict/people"
	"github.com/judge/judge/lib/internal/verdict/people/site"
	"github.com/judge/judge/lib/triage"
)

// This file has the ways in which a message closes a matter.

// close resolves an ask. If its push has not left this transaction, it never will.
func (d *Desk) close(a *ask, by triage.Closer) {
	if d.uncommitted[a.item.Seq] {
		a.item.Retract(triage.WhyAlreadyClosed)
	}
	a.item.Resolve(by)
	d.put(&a.item)
}

// closeBy closes the asks that somebody else's message says are over, and reports
// whether there were any.
func (d *Desk) closeBy(c *Case) bool {
	open := d.openAsks(c.matter)
	if len(open) == 0 || c.signs.Has(triage.Unauthenticated) {
		return false
	}
	ending := c.read().ending
	if ending == "" {
		return false
	}
	ended := slices.DeleteFunc(open, func(a *ask) bool { return d.cameAfter(a, c) || !c.ends(a) })
	switch {
	case len(ended) == 0:
		return false
	case ending == triage.ClosedByFinished && c.isAutomatic() && c.hasSubjectOf(ended):
	case ending == triage.ClosedByWithdrawn || c.tie == bySubject:
		ended = closest(c.note, ended)
	}
	if d.resolvesOn(ending) {
		for _, a := range ended {
			d.close(a, ending)
		}
		c.matter.EndedAt = clock.Later(c.matter.EndedAt, c.at())
	}
	return true
}

// ends reports whether a message that says that something is over may speak for an ask.
func (n *note) ends(a *ask) bool {
	c := n.read()
	if n.conflictsWith(a.note) || particulars.Differ(c.Amounts, a.read().Amounts) {
		return false
	}
	isAsker := n.sender.ID() == a.sender.ID()
	switch {
	case n.isAutomatic():
		return isAsker || (site.Of(n.sender) == site.Of(a.sender) && a.speaksForSite())
	case n.signs.Has(triage.ForSomebodyElse):
		return false
	case c.ending == triage.ClosedByWithdrawn && !isAsker:
		// Somebody else in the thread may be speaking of their own task, unless they tell me.
		return a.isAddressedTo(n.sender) && n.signs.Has(triage.NamesMe|triage.OnlyMe)
	case c.ending == triage.ClosedByWithdrawn:
		return true
	}
	// "The replica is fixed" does not end an ask for the rollback plan. "Merged" does.
	about := slices.DeleteFunc(cue.Topics(c.sentences.First(cue.Finished|cue.Recovered)), isStateWord)
	return isAsker && (len(about) == 0 || particulars.Share(about, a.read().topics()) || n.signs.Has(triage.OnlyMe))
}

// hasSubjectOf reports whether all the asks have its very subject, and so are about one thing.
func (n *note) hasSubjectOf(asks []*ask) bool {
	subject := n.read().subject
	return subject != "" && !slices.ContainsFunc(asks, func(a *ask) bool { return a.read().subject != subject })
}

func (n *note) isAddressedTo(p people.Person) bool {
	return p.ID() != "" && strings.Contains(strings.ToLower(n.To), p.ID())
}

// closest picks, of several different asks, the one that a message is most likely about:
// the one that shares most with it, and of equals the latest. Its reminders go with it.
func closest(n *note, asks []*ask) []*ask {
	shared := func(a *ask) int {
		count := 0
		for _, topic := range n.read().topics() {
			if slices.Contains(a.read().topics(), topic) {
				count++
			}
		}
		return count
	}
	best := 0
	for i, a := range asks {
		if shared(a) >= shared(asks[best]) {
			best = i
		}
	}
	isReminder := func(i int) bool { return i < len(asks) && asks[i].item.Why == triage.WhyChased }
	first := best
	for first > 0 && isReminder(first) {
		first--
	}
	end := best + 1
	for isReminder(end) {
		end++
	}
	return asks[first:end]
}

// closeEarlierRevisions lets a monitor that has only an id say that all is well again.
func (d *Desk) closeEarlierRevisions(c *Case) {
	if c.signs.Has(triage.Spam) || c.read().ending != triage.ClosedByFinished {
		return
	}
	for _, it := range d.tx.WithID(c.ItemID) {
		if it.Source != c.Source || !isUnsettled(&it) || it.ReceivedAt.After(c.at()) {
			continue
		}
		c.dismiss(triage.WhyClosesMatter)
		if d.resolvesOn(triage.ClosedByFinished) {
			d.close(&ask{item: it}, triage.ClosedByFinished)
		}
	}
}

// mostReplies is how many of the user's replies a matter keeps for mail that is read after them.
const mostReplies = 8

// receiveMine closes what the user's own message answers.
func (d *Desk) receiveMine(c *Case) {
	c.matter = d.findMine(c.note)
	if c.matter == nil && c.Thread == "" && c.InReplyTo == "" {
		return
	}
	if c.matter == nil {
		c.matter = new(store.Matter) // what it answers may be read later
	}
	reply := store.Reply{At: c.at(), Recipients: c.recipients(), Promise: c.onlyPromises(), Forward: c.isForward()}
	if c.InReplyTo != "" {
		reply.Parent = people.ThreadKey(c.Source, c.InReplyTo)
	}
	c.matter.Replies = append(c.matter.Replies, reply)
	slices.SortStableFunc(c.matter.Replies, func(a, b store.Reply) int { return a.At.Compare(b.At) })
	c.matter.Replies = last(c.matter.Replies, mostReplies)

	for _, a := range d.asks(c.matter) {
		switch {
		case a.item.Doubtful() && !reply.Promise && !reply.At.Before(a.at()) && d.resolvesOn(triage.ClosedByReply):
			d.close(a, triage.ClosedByReply) // the user has read the thread, whoever they answered
		case !a.isAnsweredBy(reply):
		case reply.Promise:
			d.keepOpen(a)
		case isUnsettled(&a.item) && d.resolvesOn(triage.ClosedByReply):
			d.close(a, triage.ClosedByReply)
		}
	}
}

// keepOpen follows a promise. The user has seen the ask, so it needs no push.
func (d *Desk) keepOpen(a *ask) {
	if d.uncommitted[a.item.Seq] {
		a.item.Retract(triage.WhyPromised)
	}
	a.item.Promise(d.Lapse.Now)
	d.put(&a.item)
}

// isAnsweredBy reports whether a reply of the user's came after this message, and reached its sender.
func (n *note) isAnsweredBy(r store.Reply) bool {
	toSender := slices.Contains(r.Recipients, people.ContactKey(n.sender))
	switch {
	case r.Forward && !toSender:
		return false
	case r.Parent == people.ThreadKey(n.Source, n.ItemID):
		return true
	case r.At.Before(n.at()) || (r.At.Equal(n.at()) && !n.isStored):
		return false
	}
	// A list or a tracker passes a reply on, and in a chat all see it.
	return toSender || len(r.Recipients) == 0 || n.Subject == "" || n.signs.Has(triage.ListMail|triage.FromMachine)
}

// heedReplies keeps a message from being pushed if what settles it was read first.
func (d *Desk) heedReplies(c *Case) {
	if !c.isListed() {
		return
	}
	if c.at().Before(c.matter.EndedAt) && len(d.openAsks(c.matter)) == 0 {
		c.closeAtOnce(triage.ClosedByFinished)
	}
	for _, reply := range c.matter.Replies {
		switch {
		case !c.isAnsweredBy(reply) || c.ClosedBy != "":
		case reply.Promise:
			c.rule(triage.Review, triage.WhyPromised)
		case d.resolvesOn(triage.ClosedByReply):
			c.closeAtOnce(triage.ClosedByReply)
		}
	}
}

// heedFlags closes a mail that the user had dealt with before it was first read.
// An archive is read on purpose, so being in one closes nothing.
func (d *Desk) heedFlags(c *Case) {
	if !c.isListed() || c.Why.ChangesEntry() || c.ClosedBy != "" || c.Why == triage.WhyPromised {
		return
	}
	switch {
	case c.HasFlag(triage.FlagAnswered) && d.resolvesOn(triage.ClosedByAnswered):
		c.closeAtOnce(triage.ClosedByAnswered)
	case c.HasFlag(triage.FlagDeleted) && d.resolvesOn(triage.ClosedByDeleted):
		c.closeAtOnce(triage.ClosedByDeleted)
	}
}

func (c *Case) closeAtOnce(by triage.Closer) {
	c.rule(triage.Review, triage.WhyAlreadyClosed)
	c.ClosedBy = by
}
