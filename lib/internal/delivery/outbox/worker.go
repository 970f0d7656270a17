package outbox

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
)

// A handler knows one kind of destination: channels, or calendars.
type handler interface {
	// claim picks what to send next from the queue and claims its rows, or returns nil.
	claim(queue) *job
}

// A job is one send: one item, or a digest of many.
type job struct {
	tickets []ticket
	send    send
	// settle records how the send went.
	settle func(*store.Tx, item.Outcome)

	result result
	// landed is closed once the result is committed, or that has failed.
	landed chan struct{}
}

func (j *job) seqs() []uint64 {
	seqs := make([]uint64, len(j.tickets))
	for i, t := range j.tickets {
		seqs[i] = t.seq
	}
	return seqs
}

// A worker sends to one destination. It works through the queue one job at a time, and
// beside that sends the items that callers wait for.
type worker struct {
	outbox  *Outbox
	to      item.Destination
	handler handler
	woken   chan struct{}
	slots   chan struct{} // holds a token for each send that is under way

	mu      sync.Mutex // guards what follows; it is taken inside a lease, never around one
	backoff backoff
	heeded  time.Time // the end of the latest stored pause that backoff has
	// inFlight has each item's job, from its claim until its result is committed.
	inFlight map[uint64]*job
	// unsettled are the jobs whose results could not be committed, as on a full disk.
	unsettled []*job
	reported  string // the last failure that was reported
}

func newWorker(o *Outbox, to item.Destination, h handler, sendsAtOnce int) *worker {
	return &worker{
		outbox:   o,
		to:       to,
		handler:  h,
		woken:    make(chan struct{}, 1),
		slots:    make(chan struct{}, sendsAtOnce),
		inFlight: map[uint64]*job{},
	}
}

func (w *worker) wake() {
	select {
	case w.woken <- struct{}{}:
	default: // it is about to look anyway
	}
}

// serve drains the queue whenever there may be something in it, until it is given its last round.
func (w *worker) serve(ctx context.Context, last <-chan round) {
	serveRounds(w.woken, last, func(r round) { w.drain(ctx, r) })
}

func serveRounds(woken <-chan struct{}, last <-chan round, drain func(round)) {
	for {
		drain(round{})
		select {
		case <-woken:
		case <-time.After(Every):
		case r := <-last:
			drain(r)
			return
		}
	}
}

// drain sends until nothing more can be sent now.
func (w *worker) drain(ctx context.Context, r round) {
	if err := w.settleLeftovers(); err != nil {
		w.report(err)
		return
	}
	for ctx.Err() == nil && w.sendNext(ctx, r) {
		if w == w.outbox.calendar {
			w.outbox.wakeChannels() // a notification was waiting to say how it went
		}
	}
}

// deliver sends one item's row, or waits for the send that has it already.
func (w *worker) deliver(ctx context.Context, seq uint64) {
	if w.sendNext(ctx, round{only: seq}) {
		return
	}
	w.mu.Lock()
	other := w.inFlight[seq]
	w.mu.Unlock()
	if other != nil {
		select {
		case <-other.landed:
		case <-ctx.Done():
		}
	}
}

// sendNext claims a job, sends it and commits how that went. It reports whether it did all that.
func (w *worker) sendNext(ctx context.Context, r round) bool {
	select {
	case w.slots <- struct{}{}:
		defer func() { <-w.slots }()
	case <-ctx.Done():
		return false
	}
	j, tries, err := w.claim(r)
	if j != nil {
		defer close(j.landed)
		j.result = attempt(ctx, j.send, tries, w.outbox.RetryFor)
		w.learn(j)
		err = w.settle(j)
	}
	if err != nil {
		w.report(err)
	}
	return j != nil && err == nil
}

// claim returns the next job, if there is one, and how often to try it.
func (w *worker) claim(r round) (j *job, tries int, err error) {
	var pauseErr error
	err = w.outbox.State.Update(func(tx *store.Tx) error {
		w.mu.Lock()
		defer w.mu.Unlock()
		if _, isOwed := first(tx.Owed(w.to, 0)); !isOwed {
			clear(w.backoff.rows) // any that are left were resolved
			return nil
		}
		if w.heedPause(tx) && w.reported == "" {
			pauseErr = w.pauseError()
		}
		now := time.Now()
		if w.backoff.isPaused(now) {
			w.outbox.noteDown(w)
			return nil
		}
		tries = usualTries
		if w.backoff.isProbing(now) {
			tries = 1
		}
		j = w.handler.claim(queue{round: r, tx: tx, worker: w, now: now})
		if j != nil {
			j.landed = make(chan struct{})
			for _, t := range j.tickets {
				w.inFlight[t.seq] = j
			}
		}
		return nil
	})
	if err == nil {
		return j, tries, pauseErr
	}
	if j != nil {
		w.release(j)
		close(j.landed)
	}
	return nil, 0, err
}

// settle commits a job's result, or else keeps it for the next round.
func (w *worker) settle(j *job) error {
	err := w.outbox.State.Update(func(tx *store.Tx) error {
		j.settle(tx, j.result.outcome())
		if j.result.RetryAfter > 0 {
			w.pause(tx, j.result.RetryAfter)
		}
		return nil
	})
	if err == nil {
		w.release(j)
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.unsettled = append(w.unsettled, j)
	return err
}

func (w *worker) settleLeftovers() (err error) {
	w.mu.Lock()
	jobs := w.unsettled
	w.unsettled = nil
	w.mu.Unlock()
	for _, j := range jobs {
		if settleErr := w.settle(j); settleErr != nil {
			err = settleErr
		}
	}
	return err
}

func (w *worker) release(j *job) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, t := range j.tickets {
		delete(w.inFlight, t.seq)
	}
}

// learn updates what the worker believes about its destination.
func (w *worker) learn(j *job) {
	err := j.result.Err
	w.mu.Lock()
	switch {
	case err == nil:
		w.backoff.succeed(j.seqs(), time.Now())
		w.reported = ""
	case !isFinal(err):
		w.backoff.fail(j.seqs(), j.result, time.Now())
		err = fmt.Errorf("%s: %w (it stays owed: the next run, or judge-route retry, tries again)", w.to.Channel, err)
	}
	w.mu.Unlock()
	if err != nil {
		w.report(err)
	}
}

// report passes on a failure, but not the same one twice running.
func (w *worker) report(err error) {
	w.mu.Lock()
	isNew := err.Error() != w.reported
	w.reported = err.Error()
	w.mu.Unlock()
	if isNew {
		w.outbox.OnError(err)
	}
}
