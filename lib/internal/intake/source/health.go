package source

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/judge/judge/lib/internal/intake/place"
	"github.com/judge/judge/lib/internal/plumbing/child"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

const (
	// saveEvery is how often a followed feed shows that it is alive.
	saveEvery = time.Minute
	// LongStreak is how many bad records in a row mean that a format has changed.
	LongStreak = 10
)

// fail starts an outage, or gives the one under way a new cause.
func fail(s *store.Feed, now time.Time, cause error) {
	s.FailingSince = beganBy(s.FailingSince, now)
	s.LastError = cause.Error()
	s.Silent = false
}

// beganBy returns when something began, or now if it had not. A time in the future was
// stamped by a wrong clock, and would keep it from ever having lasted.
func beganBy(began, now time.Time) time.Time {
	if began.IsZero() || began.After(now) {
		return now
	}
	return began
}

// unrouted returns what to store of the messages that have been sent on.
func (f *feed) unrouted(stored store.Unrouted, allRouted bool) store.Unrouted {
	switch {
	case f.opts.Trial:
		return stored
	case allRouted && f.sentAny:
		return store.Unrouted{}
	case allRouted:
		return stored
	}
	return store.Unrouted{Since: beganBy(stored.Since, f.opts.Now()), Session: child.Session()}
}

// noteHealth records how a scan ended. A followed feed spares the disk while
// nothing but its position changes.
func (f *feed) noteHealth(failure error) error {
	s := &f.stored
	wasFailing := !s.FailingSince.IsZero()
	healthChanged := s.Unfinished || wasFailing != (failure != nil)
	s.Unfinished = false
	if failure == nil {
		s.LastSuccess = f.opts.Now()
		s.FailingSince = time.Time{}
		s.LastError = ""
	} else {
		fail(s, f.opts.Now(), failure)
	}
	s.Silent = isSilence(failure)
	changed := healthChanged || f.dirty || f.history.Changed
	if f.opts.Follow && !changed && time.Since(f.savedAt) < saveEvery {
		return nil
	}
	return f.Save()
}

// Count implements disk.Sink.
func (f *feed) Count(err error) {
	streak := &f.stored.Streak
	if bad, ok := errors.AsType[*triage.InputError](err); ok {
		streak.Count++
		streak.Cause = bad.Err.Error()
	} else {
		*streak = store.Streak{AfterMessage: true}
	}
}

// ResetCount implements disk.Sink.
func (f *feed) ResetCount() { f.stored.Streak = store.Streak{} }

// unreadable is the failure of a file that gives only bad records. Each of those
// is reported once, so later runs would take the file for a quiet one.
func (f *feed) unreadable() error {
	streak := f.stored.Streak
	onlyBad := streak.Count > 0 && !streak.AfterMessage
	if onlyBad || streak.Count >= LongStreak {
		return place.QuietError{Err: errors.New(streak.Cause)}
	}
	return nil
}

func (f *feed) hear() { f.heard = true }

// A silenceError is the failure of a feed that has had nothing new for this long.
type silenceError time.Duration

func (e silenceError) Error() string {
	return fmt.Sprintf("nothing new has come for over %s (its expect_every); check what writes to it",
		clock.Brief(time.Duration(e)))
}

// silence follows a scan. It notes whether that found anything new, and is the
// failure of a feed that should have had something by now.
func (f *feed) silence() error {
	now := f.opts.Now()
	f.stored.Heard = beganBy(f.stored.Heard, now)
	if f.heard {
		f.stored.Heard = now
	}
	f.heard = false
	if f.expectEvery == 0 || now.Sub(f.stored.Heard) <= f.expectEvery {
		return nil
	}
	return place.QuietError{Err: silenceError(f.expectEvery)}
}

func isSilence(failure error) bool {
	quiet, _ := errors.AsType[place.QuietError](failure)
	return errors.As(quiet.Err, new(silenceError))
}

// RecordFailure starts an outage for each of these inputs that has worked
// before, when a run cannot even begin. source is as in Options.
func RecordFailure(state *store.Store, inputs []Input, source string, now time.Time, cause error) error {
	return state.Update(func(tx *store.Tx) error {
		for _, in := range inputs {
			address, err := addressOf(in.Arg)
			if err != nil {
				continue // it names no input
			}
			stored := tx.Feed(feedKey(address, cmp.Or(in.Source, source)))
			hasWorked := !stored.LastSuccess.IsZero()
			if hasWorked && !tx.Alive(stored.Reader) {
				fail(&stored, now, fmt.Errorf("judge-classify cannot start: %w", cause))
				tx.PutFeed(stored)
			}
		}
		return nil
	})
}
