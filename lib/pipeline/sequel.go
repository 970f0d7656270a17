package pipeline

import (
	"context"
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/stream"
	"github.com/judge/judge/lib/internal/routing/agenda"
	"github.com/judge/judge/lib/internal/store"
)

// A mailbox or a log holds an ask and, further on, its answer or its all-clear. Whether
// the ask is pushed must not depend on whether the two reach one commit. So a message
// that is not fresh waits for the rest of the input, within these bounds.
const (
	freshFor    = time.Minute
	patience    = 2 * time.Second // for the next record
	longestHold = time.Minute
)

// awaitSequel returns the batch with the records that follow it, if any might settle it.
func (r *Router) awaitSequel(batch []*arrival, queue *stream.Queue[*arrival]) []*arrival {
	now := r.opts.Now()
	mayHaveSequel := func(a *arrival) bool {
		isOld := a.HasOwnTime() && now.Sub(a.ReceivedAt).Abs() > freshFor
		// A yes is pushed as an event if the user's offer is at hand, and Sent is often read last.
		maySettle := isOld && r.opts.Calendar != nil && agenda.MaySettle(&a.Record)
		return (a.Verdict.Action || maySettle) && isOld && (a.From != "" || a.Thread != "")
	}
	if r.opts.MarkSeen || !slices.ContainsFunc(batch, mayHaveSequel) {
		return batch
	}
	return takeUntilPause(batch, queue, patience)
}

// readBeforeSending routes the start of the input before a matter that an earlier run left
// owed is pushed. What quiet hours held overnight may have been answered by now.
func (r *Router) readBeforeSending(ctx context.Context, queue *stream.Queue[*arrival]) error {
	if len(r.outbox.Channels) == 0 {
		return nil
	}
	mayBeSettled := false
	err := r.state.View(func(tx *store.Tx) error {
		for _, channel := range r.outbox.Channels {
			for it := range tx.Owed(channel.To, 0) {
				mayBeSettled = mayBeSettled || it.Matter != 0
				break
			}
		}
		return nil
	})
	if err != nil || !mayBeSettled {
		return err
	}
	const timeToLogIn = 5 * time.Second
	if batch := takeUntilPause(nil, queue, timeToLogIn); len(batch) > 0 {
		return r.route(ctx, batch)
	}
	return nil
}

// takeUntilPause adds to a batch until the input ends or pauses, or a bound is reached.
func takeUntilPause(batch []*arrival, queue *stream.Queue[*arrival], pause time.Duration) []*arrival {
	deadline := time.Now().Add(longestHold)
	bytes := sizeOf(batch)
	for len(batch) < batchRecords && bytes < batchBytes && time.Now().Before(deadline) && queue.Wait(pause) {
		more, _ := queue.Take(nil) // an error comes again at the next Take
		bytes += sizeOf(more)
		batch = append(batch, more...)
	}
	return batch
}

func sizeOf(batch []*arrival) (bytes int) {
	for _, a := range batch {
		bytes += size(&a.Message) + len(a.packed)
	}
	return bytes
}
