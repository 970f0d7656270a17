package outbox

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/item"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// burstWindow is the time in which a chat gets at most Burst single messages.
const burstWindow = 10 * time.Minute

// A channel is the courier for notifications.
type channel struct {
	*Outbox
	Channel
}

func (c *channel) pack(tx *store.Tx, free iter.Seq[item.Item], last bool) *parcel {
	now := c.Now()
	ready := func(yield func(item.Item) bool) {
		for it := range free {
			if !c.held(&it, now) && !c.awaitsCalendar(tx, &it) && !yield(it) {
				return
			}
		}
	}
	next, ok := first(ready)
	switch {
	case !ok:
		return nil
	case !c.Chat:
		return c.single(tx, &next)
	}

	burst := tx.Burst(c.To)
	burst.Singles = slices.DeleteFunc(burst.Singles, func(at time.Time) bool { return now.Sub(at).Abs() >= burstWindow })
	if burst.DigestAt.Sub(now) > burstWindow { // the clock was set back
		burst.DigestAt = now
	}
	var p *parcel
	switch overflowing := !burst.DigestAt.IsZero(); {
	case !overflowing && len(burst.Singles) < c.Burst:
		p = c.single(tx, &next)
		p.counted, burst.Singles = now, append(burst.Singles, now)
	case last || overflowing && !now.Before(burst.DigestAt):
		p, burst.DigestAt = c.digest(tx, slices.Collect(ready)), time.Time{}
	case overflowing:
		return nil
	default:
		burst.DigestAt = append(burst.Singles, now)[0].Add(burstWindow)
	}
	tx.PutBurst(c.To, burst)
	return p
}

func first[T any](seq iter.Seq[T]) (v T, ok bool) {
	for v := range seq {
		return v, true
	}
	return v, false
}

// held reports whether quiet hours keep an item back.
func (c *channel) held(it *item.Item, now time.Time) bool {
	return c.Chat && c.Quiet.Contains(now.In(c.Voice.Zone)) && !slices.Contains(c.Urgent, it.Verdict.Category)
}

// awaitsCalendar reports whether the calendar is about to be tried. The
// notification waits for that, so that it can say how it went.
func (c *channel) awaitsCalendar(tx *store.Tx, it *item.Item) bool {
	return slices.ContainsFunc(it.Deliveries, func(d item.Delivery) bool {
		ours := c.calendar != nil && d.Destination() == c.calendar.to && !c.calendarDown.Load()
		return d.Calendar && d.Open() && d.Error == "" && (ours || d.Status == triage.Sending && tx.Alive(d.Owner))
	})
}

func (c *channel) single(tx *store.Tx, it *item.Item) *parcel {
	row := it.Row(c.To)
	take(tx, row)
	tx.Put(it)
	r := tx.Record(it)
	r.Route = asDelivered(it, c.To)
	n := triage.Notification{
		Key:         triage.Hash(it.Source, it.ItemID, it.Revision) + resendSuffix(it, c.To),
		Urgent:      slices.Contains(c.Urgent, it.Verdict.Category),
		MaybeRepeat: row.MaybeRepeat,
		Record:      record.JSON(&r),
	}
	n.Title, n.Body = c.Voice.Single(&r)
	return c.parcel(n, it.Seq)
}

// resendSuffix makes the key of a resend differ from that of the first send, or
// a receiver that honours keys would drop it.
func resendSuffix(it *item.Item, to item.Destination) (suffix string) {
	for _, d := range it.Deliveries {
		if d.Destination() == to && d.Status == triage.Sent {
			suffix += "r"
		}
	}
	return suffix
}

// asDelivered is an item's route as it will stand once a destination has it,
// which is how that destination should see it.
func asDelivered(it *item.Item, to item.Destination) triage.Route {
	after := *it
	after.Deliveries = slices.Clone(it.Deliveries)
	row := after.Row(to)
	row.Status, row.Error = triage.Sent, ""
	Settle(&after)
	route := after.Route()
	route.MaybeRepeat = row.MaybeRepeat
	return route
}

func (c *channel) digest(tx *store.Tx, items []item.Item) *parcel {
	d, seqs, urgent := wording.Digest{Total: len(items)}, make([]uint64, len(items)), false
	for i := range slices.Backward(items) { // newest first
		it := &items[i]
		row := it.Row(c.To)
		take(tx, row)
		tx.Put(it)
		seqs[i], d.MaybeRepeat = it.Seq, d.MaybeRepeat || row.MaybeRepeat
		if slices.Contains(c.Urgent, it.Verdict.Category) {
			d.Records, urgent = slices.Insert(d.Records, 0, tx.Record(it)), true
		} else if len(d.Records) < wording.DigestItems {
			d.Records = append(d.Records, tx.Record(it))
		}
		d.Records = d.Records[:min(len(d.Records), wording.DigestItems)]
	}
	n := c.Voice.Digest(d)
	n.Urgent = urgent
	p := c.parcel(n, seqs...)
	p.digest = true
	return p
}

func (c *channel) parcel(n triage.Notification, seqs ...uint64) *parcel {
	return &parcel{seqs: seqs, repeats: n.MaybeRepeat, send: func(ctx context.Context) (string, error) { return c.Notifier.Notify(ctx, n) }}
}

// record gives back the place in the burst that a refused message took.
func (c *channel) record(tx *store.Tx, _ *item.Item, p *parcel, out outcome) {
	if out.Err == nil || out.Unknown || p.counted.IsZero() {
		return
	}
	burst := tx.Burst(c.To)
	if i := slices.IndexFunc(burst.Singles, p.counted.Equal); i >= 0 {
		burst.Singles = slices.Delete(burst.Singles, i, i+1)
		tx.PutBurst(c.To, burst)
	}
}
