package outbox

import (
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
)

const (
	// burstWindow is the time in which a chat gets at most Burst single messages.
	burstWindow = 10 * time.Minute
	// urgentDigestEvery is how often a stream sends a digest for the sake of what cannot wait.
	urgentDigestEvery = time.Minute
)

// claimWithinBurst claims next, or something more pressing, or a digest, or nothing for now.
func (c *channelHandler) claimWithinBurst(q queue, next *item.Item, now time.Time) *job {
	burst := c.recentBurst(q.tx, now)
	urgent, hasUrgent := first(c.unblocked(q.tx, q.ofKinds(item.CannotWait)))
	overflowing := !burst.DigestAt.IsZero()
	var claimed *job
	switch {
	case hasUrgent && len(burst.Urgent) < c.outbox.Burst:
		// It has an allowance of its own, so that a storm of lesser messages does not hide it.
		claimed = c.single(q.tx, &urgent)
		burst.Urgent = append(burst.Urgent, now)
		c.refundIfRefused(claimed, func(b *store.Burst) { b.Urgent = without(b.Urgent, now) })
	case !overflowing && len(burst.Singles) < c.outbox.Burst:
		claimed = c.single(q.tx, next)
		burst.Singles = append(burst.Singles, now)
		c.refundIfRefused(claimed, func(b *store.Burst) { b.Singles = without(b.Singles, now) })
	case isDigestDue(burst, q.round, hasUrgent, now):
		q.only = 0 // a digest is of all that waits
		claimed = c.digest(q.tx, slices.Collect(c.ready(q, now)))
		before := burst
		burst.DigestAt = time.Time{}
		burst.LastDigest = now
		c.refundIfRefused(claimed, func(b *store.Burst) {
			b.DigestAt = before.DigestAt
			b.LastDigest = before.LastDigest
		})
	case overflowing:
		return nil
	case len(burst.Singles) > 0:
		burst.DigestAt = burst.Singles[0].Add(burstWindow)
	default:
		burst.DigestAt = now.Add(burstWindow)
	}
	q.tx.PutBurst(c.To, burst)
	return claimed
}

// isDigestDue reports whether what is over the burst goes now. A run that ends sends it
// early, but only once in a window, or runs of one message each would never be quieted.
func isDigestDue(burst store.Burst, r round, hasUrgent bool, now time.Time) bool {
	sinceLast := now.Sub(burst.LastDigest).Abs()
	switch {
	case r.flush:
		return true
	case !burst.DigestAt.IsZero() && !now.Before(burst.DigestAt):
		return true
	case hasUrgent:
		return r.last || sinceLast >= urgentDigestEvery
	}
	return r.last && sinceLast >= burstWindow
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

// refundIfRefused has a job that surely did not arrive give back what its claim counted.
func (c *channelHandler) refundIfRefused(j *job, refund func(*store.Burst)) {
	settle := j.settle
	j.settle = func(tx *store.Tx, out item.Outcome) {
		settle(tx, out)
		if out.Result == item.TryAgain && !out.MayHaveArrived {
			burst := tx.Burst(c.To)
			refund(&burst)
			tx.PutBurst(c.To, burst)
		}
	}
}

func without(times []time.Time, t time.Time) []time.Time {
	if i := slices.IndexFunc(times, t.Equal); i >= 0 {
		return slices.Delete(times, i, i+1)
	}
	return times
}
