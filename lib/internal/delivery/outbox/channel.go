package outbox

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/delivery/press"
	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// channelHandler sends notifications.
type channelHandler struct {
	outbox *Outbox
	Channel
}

func (c *channelHandler) claim(q queue) *job {
	now := c.outbox.Now()
	next, ok := first(c.ready(q, now))
	switch {
	case !ok:
		return nil
	case c.Chat:
		return c.claimWithinBurst(q, &next, now)
	}
	return c.single(q.tx, &next)
}

// ready yields what neither quiet hours nor a calendar hold back.
func (c *channelHandler) ready(q queue, now time.Time) iter.Seq[item.Item] {
	if c.Chat && c.outbox.Quiet.Contains(now.In(c.outbox.Voice.Zone)) {
		return c.unblocked(q.tx, q.ofKinds(c.outbox.urgentKinds...))
	}
	return c.unblocked(q.tx, q.all())
}

func (c *channelHandler) unblocked(tx *store.Tx, items iter.Seq[item.Item]) iter.Seq[item.Item] {
	return filter(items, func(it *item.Item) bool { return !c.awaitsCalendar(tx, it) })
}

func (c *channelHandler) isUrgent(it *item.Item) bool {
	return slices.Contains(c.outbox.urgentKinds, it.Kind())
}

// awaitsCalendar reports whether a calendar is about to be tried, by this process
// or another. The notification waits for that, so that it can say how it went.
func (c *channelHandler) awaitsCalendar(tx *store.Tx, it *item.Item) bool {
	return slices.ContainsFunc(it.Deliveries, func(d item.Delivery) bool {
		untried := d.Calendar && d.Open() && d.Error == ""
		if !untried {
			return false
		}
		if c.outbox.hasWorkingCalendar(d.Destination()) {
			return true
		}
		return d.Status == triage.Sending && tx.Alive(d.Owner)
	})
}

func (c *channelHandler) single(tx *store.Tx, it *item.Item) *job {
	row := claim(tx, it, c.To)
	r := record.Of(tx, it)
	r.Route = it.RouteOnDelivery(c.To)
	n := triage.Notification{
		Key:         notificationKey(it, c.To),
		Urgent:      c.isUrgent(it),
		MaybeRepeat: row.MaybeRepeat,
		Record:      record.Append(nil, &r),
	}
	if _, hasButtons := c.Notifier.(triage.ButtonNotifier); hasButtons {
		n.Title, n.Body = c.outbox.Voice.ForPhone(&r, row.Card.IsReminder)
		n.Link = wording.Link(&r)
		n.Slot, n.Buttons = press.Deal(tx, it, c.To, c.outbox.Voice)
	} else {
		n.Title, n.Body = c.outbox.Voice.Single(&r)
	}
	return c.job(n, []ticket{ticketOf(it)}, nil)
}

// notificationKey is the same for each try of one notification. That of a resend
// differs, or a receiver that honours keys would drop it.
func notificationKey(it *item.Item, to item.Destination) string {
	key := triage.Hash(it.Source, it.ItemID, it.Revision)
	if it.Recurs {
		key = triage.Hash(key, it.ReceivedAt.UTC().String())
	}
	for _, d := range it.Deliveries {
		if d.Destination() == to && d.Status == triage.Sent {
			key += "r"
		}
	}
	return key
}

// digest claims all the items. It names the most important first, and of equals the newest.
func (c *channelHandler) digest(tx *store.Tx, items []item.Item) *job {
	d := wording.Digest{Total: len(items)}
	var tickets []ticket
	var named []*item.Item
	for i := range items {
		it := &items[i]
		tickets = append(tickets, ticketOf(it))
		if claim(tx, it, c.To).MaybeRepeat {
			d.MaybeRepeat = true
		}
		named = append(named, it)
	}
	slices.SortFunc(named, func(a, b *item.Item) int {
		return cmp.Or(cmp.Compare(c.standing(a), c.standing(b)), cmp.Compare(b.Seq, a.Seq))
	})
	named = named[:min(len(named), wording.DigestItems)]
	section := wording.Section{Total: len(items)}
	for _, it := range named {
		section.Records = append(section.Records, record.Of(tx, it))
	}
	d.Sections = []wording.Section{section}
	n := c.outbox.Voice.Digest(d)
	n.Urgent = slices.ContainsFunc(named, c.isUrgent)
	return c.job(n, tickets, named)
}

// A standing is an item's place in a burst's digest.
type standing int

const (
	cannotWait standing = iota
	urgentCategory
	personWaits // a storm is made of alerts, so whatever else needs action comes before them
	sureAlert
	inDoubt
)

func (c *channelHandler) standing(it *item.Item) standing {
	switch {
	case it.Verdict.Priority == triage.Now:
		return cannotWait
	case c.isUrgent(it):
		return urgentCategory
	case it.Verdict.Unsure:
		return inDoubt
	case it.Verdict.Category == triage.Alert:
		return sureAlert
	}
	return personWaits
}

// job sends n for the items of the tickets. named is nil unless n is a digest, and then
// has those of them that the user will read, and not only see counted.
func (c *channelHandler) job(n triage.Notification, tickets []ticket, named []*item.Item) *job {
	settle := func(tx *store.Tx, out item.Outcome) {
		out.Digest = named != nil
		for _, t := range tickets {
			out.ShownAt = time.Time{}
			if !out.Digest || slices.ContainsFunc(named, func(it *item.Item) bool { return it.Seq == t.seq }) {
				out.ShownAt = c.outbox.Now()
			}
			t.settle(tx, c.To, out)
		}
	}
	return &job{
		tickets: tickets,
		send:    func(ctx context.Context) (string, error) { return c.Notifier.Notify(ctx, n) },
		settle:  settle,
	}
}
