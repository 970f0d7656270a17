package pipeline

import (
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/stream"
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
		return a.Verdict.Action && isOld && (a.From != "" || a.Thread != "")
	}
	if r.opts.MarkSeen || !slices.ContainsFunc(batch, mayHaveSequel) {
		return batch
	}
	deadline := time.Now().Add(longestHold)
	bytes := sizeOf(batch)
	for len(batch) < batchRecords && bytes < batchBytes && time.Now().Before(deadline) && queue.Wait(patience) {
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
