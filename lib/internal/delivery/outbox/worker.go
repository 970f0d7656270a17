package outbox

import (
	"context"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
)

// A handler knows one kind of destination: channels, or calendars.
type handler interface {
	// claim picks what to send next among the available items and claims their
	// rows, or returns nil. In the last round nothing may be kept for later.
	claim(tx *store.Tx, available iter.Seq[item.Item], lastRound bool) *job
}

// A job is one send: one item, or a digest of many.
type job struct {
	seqs []uint64
	// shown are those of them that the user will read, and not only see counted.
	shown  []uint64
	digest bool
	// maybeRepeat says that the user may have had it already.
	maybeRepeat bool
	send        send
	// refund, if set, undoes what claiming counted when the job surely did not arrive.
	refund func(*store.Tx)
	// settle, if set, records the outcome in the worker's stead.
	settle func(*store.Tx, item.Outcome)
}

// A worker sends to one destination, one job at a time.
type worker struct {
	outbox  *Outbox
	to      item.Destination
	handler handler
	woken   chan struct{}

	mu sync.Mutex // one drain at a time, and guards what follows
	// probing says that the last job failed. The next is then one that has not,
	// tried once, which tells a bad row from a dead destination.
	probing bool
	// Until restEnds, the rows that failed are left alone, and so is the whole
	// destination if it is down.
	resting  map[uint64]bool
	down     bool
	restEnds time.Time
	repeated map[uint64]bool // rows that have had this run's one repeat
	reported string          // the last failure that was reported
}

func newWorker(o *Outbox, to item.Destination, h handler) *worker {
	return &worker{
		outbox:   o,
		to:       to,
		handler:  h,
		woken:    make(chan struct{}, 1),
		resting:  map[uint64]bool{},
		repeated: map[uint64]bool{},
	}
}

func (w *worker) wake() {
	select {
	case w.woken <- struct{}{}:
	default: // it is about to look anyway
	}
}

// serve drains the queue whenever there may be something in it, until stop is closed.
func (w *worker) serve(ctx context.Context, stop <-chan struct{}) {
	tick := time.Tick(Every)
	for {
		w.drain(ctx, false)
		select {
		case <-w.woken:
		case <-tick:
		case <-stop:
			w.drain(ctx, true)
			return
		}
	}
}

// drain sends until nothing more can be sent now.
func (w *worker) drain(ctx context.Context, lastRound bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if time.Now().After(w.restEnds) {
		w.probing = false
		w.down = false
		clear(w.resting)
	}
	for ctx.Err() == nil && !w.down {
		tried, err := w.sendNext(ctx, lastRound)
		if err != nil {
			w.report(err)
			return
		}
		if !tried {
			return
		}
		if w == w.outbox.calendar {
			w.outbox.wakeChannels() // a notification was waiting to say how it went
		}
	}
}

// sendNext claims a job, sends it and commits how that went.
func (w *worker) sendNext(ctx context.Context, lastRound bool) (tried bool, err error) {
	var next *job
	err = w.outbox.State.Update(func(tx *store.Tx) error {
		next = w.handler.claim(tx, w.available(tx), lastRound)
		return nil
	})
	if err != nil || next == nil {
		return false, err
	}
	tries := usualTries
	if w.probing {
		tries = 1
	}
	result := attempt(ctx, next.send, tries, w.outbox.RetryFor)
	w.learn(next, result)
	return true, w.settle(next, result)
}

// available yields the items whose row this worker may send, in the order to send them.
func (w *worker) available(tx *store.Tx) iter.Seq[item.Item] {
	oldestFirst := filter(tx.Owed(w.to, 0), func(it *item.Item) bool {
		return mayClaim(tx, it.Row(w.to)) && !w.resting[it.Seq] && !w.repeated[it.Seq]
	})
	if !w.probing {
		return oldestFirst
	}
	items := slices.Collect(oldestFirst)
	if len(items) == 0 {
		return slices.Values(items)
	}
	probe := slices.IndexFunc(items, func(it item.Item) bool { return it.Row(w.to).Error == "" })
	if probe < 0 {
		probe = rand.IntN(len(items)) // so that no few bad rows can bar the rest for ever
	}
	return slices.Values(slices.Concat(items[probe:probe+1], items[:probe], items[probe+1:]))
}

func (w *worker) settle(j *job, r result) error {
	outcome := r.outcome()
	outcome.Digest = j.digest
	return w.outbox.State.Update(func(tx *store.Tx) error {
		if j.settle != nil {
			j.settle(tx, outcome)
			return nil
		}
		for _, seq := range j.seqs {
			outcome.ShownAt = time.Time{}
			if slices.Contains(j.shown, seq) {
				outcome.ShownAt = w.outbox.Now()
			}
			settle(tx, seq, w.to, outcome)
		}
		refused := r.Err != nil && !r.Unknown
		if refused && j.refund != nil {
			j.refund(tx)
		}
		return nil
	})
}

func settle(tx *store.Tx, seq uint64, to item.Destination, outcome item.Outcome) {
	if it, found := tx.Item(seq); found {
		it.Settle(to, outcome)
		tx.Put(&it)
	}
}

// learn updates what the worker believes about its destination.
func (w *worker) learn(j *job, r result) {
	if r.Err == nil {
		w.probing = false
		w.reported = ""
		return
	}
	if isFinal(r.Err) {
		w.report(r.Err)
		return
	}
	for _, seq := range j.seqs {
		w.resting[seq] = true
		if r.Unknown && j.maybeRepeat {
			w.repeated[seq] = true
		}
	}
	w.down = w.probing || r.RetryAfter > 0
	w.probing = true
	// The rest ends just before the next tick, so that the tick tries again.
	w.restEnds = time.Now().Add(max(r.RetryAfter, Every-time.Second))
	w.report(fmt.Errorf("%s: %w (it stays owed: the next run, or judge-route retry, tries again)", w.to.Channel, r.Err))
}

// report passes on a failure, but not the same one twice running.
func (w *worker) report(err error) {
	if err.Error() != w.reported {
		w.reported = err.Error()
		w.outbox.OnError(err)
	}
}

func filter(items iter.Seq[item.Item], keep func(*item.Item) bool) iter.Seq[item.Item] {
	return func(yield func(item.Item) bool) {
		for it := range items {
			if keep(&it) && !yield(it) {
				return
			}
		}
	}
}

func first(items iter.Seq[item.Item]) (item.Item, bool) {
	for it := range items {
		return it, true
	}
	return item.Item{}, false
}
