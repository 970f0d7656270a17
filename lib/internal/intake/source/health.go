package source

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

const (
	// saveEvery is how often a followed feed shows that it is alive.
	saveEvery = time.Minute
	// longStreak is how many bad records in a row mean that a format has changed.
	longStreak = 10
)

// An expected error counts against a feed's health, but is not reported by the run.
type expected struct{ error }

func fail(s *store.Feed, now time.Time, cause error) {
	s.FailingSince, s.LastError = cmp.Or(s.FailingSince, now), cause.Error()
}

// noteHealth records how a scan ended. A followed feed spares the disk while
// nothing but its position changes.
func (f *feed) noteHealth(failure error) error {
	s := &f.stored
	f.dirty = f.dirty || s.Unfinished || (failure == nil) != s.FailingSince.IsZero()
	if s.Unfinished = false; failure == nil {
		s.LastSuccess, s.FailingSince, s.LastError = f.Now(), time.Time{}, ""
	} else {
		fail(s, f.Now(), failure)
	}
	if f.Follow && !f.dirty && time.Since(f.savedAt) < saveEvery {
		return nil
	}
	return f.save()
}

// noteInput counts a bad record, or with nil a message.
func (f *feed) noteInput(err error) {
	streak := &f.stored.Streak
	if bad, ok := errors.AsType[*triage.InputError](err); ok {
		streak.Count, streak.Cause = streak.Count+1, bad.Err.Error()
	} else {
		*streak = store.Streak{AfterMessage: true}
	}
}

// unreadable is the failure of a file that gives only bad records. Each of those
// is reported once, so later runs would take the file for a quiet one.
func (f *feed) unreadable() error {
	if s := f.stored.Streak; s.Count >= longStreak || s.Count > 0 && !s.AfterMessage {
		return expected{errors.New(s.Cause)}
	}
	return nil
}

// RecordFailure starts an outage for each of these inputs that has worked
// before, when a run cannot even begin. source is as in Options.
func RecordFailure(state *store.Store, args []string, source string, now time.Time, cause error) error {
	return state.Update(func(tx *store.Tx) error {
		for _, arg := range args {
			address, err := addressOf(arg)
			if stored := tx.Feed(feedKey(address, source)); err == nil && !stored.LastSuccess.IsZero() && !tx.Alive(stored.Reader) {
				fail(&stored, now, fmt.Errorf("judge-classify cannot start: %w", cause))
				tx.PutFeed(stored)
			}
		}
		return nil
	})
}
