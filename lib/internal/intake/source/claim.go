package source

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/store"
)

const (
	// defaultPatience is how long a run waits for another to finish with a feed.
	defaultPatience = 10 * time.Second
	// staleAfter is how long a feed's reader is trusted without a success.
	staleAfter = 5 * saveEvery
	// A run that waits asks again after a pause that grows from minPause to maxPause.
	minPause = 5 * time.Millisecond
	maxPause = time.Second
	// runNameLength makes it as good as impossible that an old cursor passes for a new run's.
	runNameLength = 8
)

var (
	errHeld = errors.New("an earlier judge-classify still has it and has not got to its end; " +
		"if that one hangs, stop it")
	errEnded = errors.New("judge-classify ends before it has read it all; run it by hand to see why")
)

// claim makes this process the feed's only reader, and loads its position. It calls
// onWait if that takes so long that other inputs should go ahead.
func (f *feed) claim(ctx context.Context, onWait func()) (bool, error) {
	if f.opts.State == nil {
		return true, nil
	}
	began := time.Now()
	warned := false
	for ctx.Err() == nil {
		overdue := time.Since(began) >= cmp.Or(f.opts.Patience, defaultPatience)
		var ours, stuck bool
		err := f.opts.State.Update(func(tx *store.Tx) error {
			ours = f.take(tx)
			if !ours && overdue {
				stuck = f.checkReader(tx)
			}
			return nil
		})
		if err != nil {
			return false, err
		}
		if ours {
			return true, nil
		}
		if overdue && !f.opts.Follow {
			f.giveUp(ctx, stuck)
			return false, nil
		}
		if overdue && !warned {
			warned = true
			onWait()
			f.opts.Warn(f.common.Name + ": another run is reading it; waiting for that to end")
		}
		_ = clock.Sleep(ctx, min(minPause+time.Since(began)/4, maxPause))
	}
	return false, ctx.Err()
}

// giveUp leaves the feed to another run, which is an error only if that one is stuck.
func (f *feed) giveUp(ctx context.Context, stuck bool) {
	if stuck {
		f.report(ctx, errHeld)
	} else {
		f.opts.Note(f.common.Name + ": another run is reading it, so this one leaves it")
	}
}

// take claims the feed unless its reader is alive. A reader that was killed
// could not record its failure, so that is done here.
func (f *feed) take(tx *store.Tx) bool {
	stored := tx.Feed(f.stored.Key)
	if stored.Reader != tx.Owner() && tx.Alive(stored.Reader) {
		return false
	}
	if stored.Unfinished && stored.FailingSince.IsZero() {
		fail(&stored, f.opts.Now(), errEnded)
	}
	// What the last reader sent and nobody committed, this one finds again.
	tx.Pass(&stored, tx.Sent(stored.Key))
	tx.KeepSent(stored.Key, store.Sent{})
	stored.Passed = store.Turn{Run: rand.Text()[:runNameLength]}

	stored.Name = f.stored.Name
	stored.Reader = tx.Owner()
	stored.Unfinished = true
	f.holdSince(&stored)
	tx.PutFeed(stored)
	f.load(stored)
	f.fileID = tx.FileID()
	f.timeline = tx.Timeline()
	return true
}

// holdSince keeps a span such as 7d from moving on with the clock. What it skips is skipped
// for good, so a long pause or a clock that is ahead would lose mail that no run has read.
func (f *feed) holdSince(stored *store.Feed) {
	if f.opts.SinceSpan == 0 {
		return
	}
	if stored.SinceSpan != f.opts.SinceSpan || f.opts.Since.Before(stored.Since) {
		stored.Since = f.opts.Since
		stored.SinceSpan = f.opts.SinceSpan
	}
	f.common.Since = stored.Since
}

// checkReader starts an outage for a reader that shows no success, which that
// reader ends if it is only slow. It reports whether the outage is old enough
// to tell of.
func (f *feed) checkReader(tx *store.Tx) (stuck bool) {
	stored := tx.Feed(f.stored.Key)
	now := f.opts.Now()
	if stored.FailingSince.IsZero() && now.Sub(stored.LastSuccess).Abs() >= staleAfter {
		fail(&stored, now, errHeld)
		tx.PutFeed(stored)
	}
	return !stored.FailingSince.IsZero() && now.Sub(stored.FailingSince).Abs() >= store.OutageAfter
}
