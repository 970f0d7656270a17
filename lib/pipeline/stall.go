package pipeline

import (
	"context"
	"errors"

	"github.com/judge/judge/lib/internal/delivery/outbox"
	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/plumbing/child"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/plumbing/stream"
	"github.com/judge/judge/lib/internal/store"
)

// This file keeps input that is read but not routed from looking like a quiet inbox.

// routeAndReport is routeAll, and keeps the state file told that it works.
func (r *Router) routeAndReport(ctx context.Context, queue *stream.Queue[*arrival]) error {
	stop := clock.Repeat(outbox.Every, func() { _ = r.noteWorking() }) // catchUp reports a bad file
	err := r.routeAll(ctx, queue)
	stop()
	if err != nil {
		return err
	}
	return r.noteWorking()
}

// noteWorking follows the routing of all the input so far. What this job's judge-classify
// has read and this stage has not got, a filter between them has dropped.
func (r *Router) noteWorking() error {
	r.output.take() // so that a stage which cannot print does not count as working
	defer r.output.release()
	if r.refusedLatest.Load() {
		return nil
	}
	return r.state.Update(func(tx *store.Tx) error {
		for _, feed := range tx.Feeds() {
			if !feed.Unrouted.Since.IsZero() && feed.Unrouted.Session == child.Session() {
				feed.Unrouted = store.Unrouted{}
				tx.PutFeed(feed)
			}
		}
		endStall(tx)
		return nil
	})
}

func endStall(tx *store.Tx) {
	stall, found := tx.Stall()
	if !found {
		return
	}
	tx.DeleteStall()
	tx.CloseAlert(wording.StallID(stall))
}

// noteStall records why the stage has failed, and tells the user once that has gone on for
// long. A disk that is too full for a batch may still have room for this; if not, the
// caller reports the cause all the same.
func (r *Router) noteStall(ctx context.Context, cause error) {
	if !store.IsFault(cause) && !errors.Is(cause, store.ErrForeignCursor) {
		return
	}
	now := r.opts.Now()
	var stall store.Stall
	err := r.state.Update(func(tx *store.Tx) error {
		old, found := tx.Stall()
		stall = store.Stall{Since: now, Error: cause.Error()}
		if found && old.Since.Before(now) {
			stall.Since = old.Since
		}
		tx.PutStall(stall)
		return nil
	})
	if err == nil && r.reachesUser() && now.Sub(stall.Since) >= store.OutageAfter {
		_ = r.route(ctx, []*arrival{r.prepare(r.outbox.Voice.Stall(stall, now))})
	}
}

func (r *Router) reachesUser() bool { return r.outbox.Print || len(r.outbox.Channels) > 0 }
