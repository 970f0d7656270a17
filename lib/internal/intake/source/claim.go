package source

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/judge/judge/lib/internal/store"
)

const (
	// defaultPatience is how long a run waits for another to finish with a feed.
	defaultPatience = 10 * time.Second
	// staleAfter is how long a feed's reader is trusted without a success.
	staleAfter = 5 * saveEvery
)

var (
	errHeld  = errors.New("an earlier judge-classify still has it and has not got to its end; if that one hangs, stop it")
	errEnded = errors.New("judge-classify ends before it has read it all; run it by hand to see why")
)

// claim makes this process the feed's only reader, and loads its position.
func (f *feed) claim(ctx context.Context) (ours bool, err error) {
	if f.State == nil {
		return true, nil
	}
	for began, told := time.Now(), false; ctx.Err() == nil; sleep(ctx, min(time.Since(began)/4+5*time.Millisecond, time.Second)) {
		overdue, stuck := time.Since(began) >= cmp.Or(f.patience, defaultPatience), false
		err := f.State.Update(func(tx *store.Tx) error {
			if ours = f.take(tx); !ours && overdue {
				stuck = f.doubtReader(tx)
			}
			return nil
		})
		switch {
		case err != nil || ours:
			return err == nil, err
		case !overdue || told:
		case f.Follow:
			told = true
			f.Warn(f.name + ": another run is reading it; waiting for that to end")
		case stuck:
			f.report(ctx, errHeld)
			return false, nil
		default:
			f.Note(f.name + ": another run is reading it, so this one leaves it")
			return false, nil
		}
	}
	return false, ctx.Err()
}

// take claims the feed unless its reader is alive. A reader that was killed
// could record nothing, so that is done for it.
func (f *feed) take(tx *store.Tx) bool {
	stored := tx.Feed(f.stored.Key)
	if stored.Reader != tx.Owner() && tx.Alive(stored.Reader) {
		return false
	}
	if stored.Unfinished && stored.FailingSince.IsZero() {
		fail(&stored, f.Now(), errEnded)
	}
	stored.Name, stored.Reader, stored.Unfinished = f.stored.Name, tx.Owner(), true
	tx.PutFeed(stored)
	f.stored, f.at, f.fileID = stored, stored.Committed, tx.FileID()
	return true
}

// doubtReader starts an outage for a reader that shows no success, which that
// reader ends if it is only slow. It reports whether the outage is old enough
// to tell of.
func (f *feed) doubtReader(tx *store.Tx) (stuck bool) {
	stored, now := tx.Feed(f.stored.Key), f.Now()
	if stored.FailingSince.IsZero() && now.Sub(stored.LastSuccess) >= staleAfter {
		fail(&stored, now, errHeld)
		tx.PutFeed(stored)
	}
	return !stored.FailingSince.IsZero() && now.Sub(stored.FailingSince) >= store.OutageAfter
}
