package outbox

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// burstWindow is the time in which a chat gets at most Burst single messages.
const burstWindow = 10 * time.Minute

// channelHandler sends notifications.
type channelHandler struct {
	outbox *Outbox
	Channel
}

func (c *channelHandler) claim(tx *store.Tx, available iter.Seq[item.Item], lastRound bool) *job {
	now := c.outbox.Now()
	ready := filter(available, func(it *item.Item) bool {
		return !c.heldByQuietHours(it, now) && !c.awaitsCalendar(tx, it)
	})
	next, ok := first(ready)
	if !ok {
		return nil
	}
	if !c.Chat {
		return c.single(tx, &next)
	}

	burst := c.recentBurst(tx, now)
	if claimed := c.claimUrgent(tx, ready, &burst, now); claimed != nil {
		return claimed
	}
	overflowing := !burst.DigestAt.IsZero()
	digestDue := overflowing && !now.Before(burst.DigestAt)
	var claimed *job
	switch {
	case !overflowing && len(burst.Singles) < c.outbox.Burst:
		claimed = c.single(tx, &next)
		claimed.refund = func(tx *store.Tx) { c.refund(tx, now, false) }
		burst.Singles = append(burst.Singles, now)
	case lastRound || digestDue:
		claimed = c.digest(tx, slices.Collect(ready))
		burst.DigestAt = time.Time{}
	case overflowing:
		return nil
	case len(burst.Singles) > 0:
		burst.DigestAt = burst.Singles[0].Add(burstWindow)
	default:
		burst.DigestAt = now.Add(burstWindow)
	}
	tx.PutBurst(c.To, burst)
	return claimed
}

// claimUrgent sends what cannot wait ahead of the rest, and from an allowance of its
// own, so that a storm of lesser messages does not hide it.
func (c *channelHandler) claimUrgent(tx *store.Tx, ready iter.Seq[item.Item], burst *store.Burst, now time.Time) *job {
	if len(burst.Urgent) >= c.outbox.Burst {
		return nil
	}
	next, ok := first(filter(ready, func(it *item.Item) bool { return it.Verdict.Priority == triage.Now }))
	if !ok {
		return nil
	}
	claimed := c.single(tx, &next)
	claimed.refund = func(tx *store.Tx) { c.refund(tx, now, true) }
	burst.Urgent = append(burst.Urgent, now)
	tx.PutBurst(c.To, *burst)
	return claimed
}

// recentBurst returns what the chat has been sent within the window.
func (c *channelHandler) recentBurst(tx *store.Tx, now time.Time) store.Burst {
	burst := tx.Burst(c.To)
	isOld := func(at time.Time) bool { return now.Sub(at).Abs() >= burstWindow }
	burst.Singles = slices.DeleteFunc(burst.Singles, isOld)
	burst.Urgent = slices.DeleteFunc(burst.Urgent, isOld)
	if burst.DigestAt.Sub(now) > burstWindow { // the clock was set back
		burst.DigestAt = now
	}
	return burst
}

// refund gives back the place in the burst that a refused message took.
func (c *channelHandler) refund(tx *store.Tx, countedAt time.Time, urgent bool) {
	burst := tx.Burst(c.To)
	counted := &burst.Singles
	if urgent {
		counted = &burst.Urgent
	}
	if i := slices.IndexFunc(*counted, countedAt.Equal); i >= 0 {
		*counted = slices.Delete(*counted, i, i+1)
		tx.PutBurst(c.To, burst)
	}
}

func (c *channelHandler) isUrgent(it *item.Item) bool {
	return it.Verdict.Priority == triage.Now || slices.Contains(c.outbox.Urgent, it.Verdict.Category)
}

func (c *channelHandler) heldByQuietHours(it *item.Item, now time.Time) bool {
	return c.Chat && c.outbox.Quiet.Contains(now.In(c.outbox.Voice.Zone)) && !c.isUrgent(it)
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
	n.Title, n.Body = c.outbox.Voice.Single(&r)
	return c.job(n, it.Seq)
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
	var seqs []uint64
	var named []*item.Item
	for i := range items {
		it := &items[i]
		seqs = append(seqs, it.Seq)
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
	claimed := c.job(n, seqs...)
	claimed.digest = true
	claimed.shown = nil
	for _, it := range named {
		claimed.shown = append(claimed.shown, it.Seq)
	}
	return claimed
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

func (c *channelHandler) job(n triage.Notification, seqs ...uint64) *job {
	return &job{
		seqs:        seqs,
		shown:       seqs,
		maybeRepeat: n.MaybeRepeat,
		send:        func(ctx context.Context) (string, error) { return c.Notifier.Notify(ctx, n) },
	}
}
