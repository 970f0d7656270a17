package outbox

import (
	"cmp"
	"time"
)

// What has failed is tried again for ever. It waits half as long as it has been failing,
// at least Every and at most one of these.
const (
	longestRest = 5 * time.Minute
	// A send whose outcome is unknown may be arriving each time, and each time is a nag.
	longestRestIfUnknown = 30 * time.Minute
)

// A rest keeps something that is failing from being tried too often.
type rest struct {
	failingSince, until time.Time
	// cutShort says that a recovery has ended it once already.
	cutShort bool
}

// after returns the rest that follows one more failure.
func (r rest) after(failure result, now time.Time) rest {
	longest := longestRest
	if failure.Unknown {
		longest = longestRestIfUnknown
	}
	r.failingSince = cmp.Or(r.failingSince, now)
	r.until = now.Add(min(max(now.Sub(r.failingSince)/2, Every), longest))
	return r
}

// A backoff is what one process has learnt of a destination's failures. Its times are
// monotonic, so setting the clock changes none of them.
//
// One failure may be the fault of its row, so the next send is a probe: another row,
// tried once. If that fails too, the destination is down.
type backoff struct {
	rows map[uint64]rest
	// outage holds back all the rows that have failed, in whichever run. New ones wait
	// only until pausedUntil, so that they need not wait out a long rest.
	outage       rest
	pausedUntil  time.Time
	probingUntil time.Time
}

func (b *backoff) isPaused(now time.Time) bool { return now.Before(b.pausedUntil) }

func (b *backoff) isProbing(now time.Time) bool { return now.Before(b.probingUntil) }

// allowsRetry reports whether a row that has failed may be tried again.
func (b *backoff) allowsRetry(seq uint64, now time.Time) bool {
	return !now.Before(b.outage.until) && !now.Before(b.rows[seq].until)
}

func (b *backoff) fail(seqs []uint64, failure result, now time.Time) {
	if b.rows == nil {
		b.rows = map[uint64]rest{}
	}
	for _, seq := range seqs {
		b.rows[seq] = b.rows[seq].after(failure, now)
	}
	b.outage.failingSince = cmp.Or(b.outage.failingSince, now)
	if b.isProbing(now) {
		b.outage = b.outage.after(failure, now)
		b.pausedUntil = now.Add(Every)
	}
	b.probingUntil = now.Add(Every)
}

// succeed ends an outage, and with it the long rests. A row that fails again after that
// is itself at fault, and keeps its rest from then on.
func (b *backoff) succeed(seqs []uint64, now time.Time) {
	for _, seq := range seqs {
		delete(b.rows, seq)
	}
	if b.outage.failingSince.IsZero() {
		return
	}
	for seq, r := range b.rows {
		isLong := now.Sub(r.failingSince) >= Every
		if isLong && !r.cutShort {
			b.rows[seq] = rest{failingSince: r.failingSince, until: now, cutShort: true}
		}
	}
	*b = backoff{rows: b.rows}
}
