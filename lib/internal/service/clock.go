package service

import (
	"fmt"
	"sync"
	"time"

	"github.com/judge/judge/lib/internal/store"
)

// A machine with no battery for its clock starts in 1970, and learns the time a little later.
// What is stamped meanwhile would be filed in that year, and lapse when the clock is set.
const firstRealYear = 1980

// surelyPast stands in when the state file knows of no time.
func surelyPast() time.Time { return time.Date(2026, time.December, 1, 0, 0, 0, 0, time.UTC) }

func isUnset(t time.Time) bool { return t.Year() < firstRealYear }

// SteadyClock returns the settings' clock, which while it is not set goes on from the latest
// time that is known.
func (s Settings) SteadyClock() func() time.Time {
	var mu sync.Mutex
	latest := s.Now()
	var offset time.Duration
	if isUnset(latest) {
		offset = s.clockOffset(latest)
		s.OnWarning(fmt.Errorf("warning: the clock says %d, so the time is taken to be %s; set the clock",
			latest.Year(), latest.Add(offset).In(s.Zone).Format(time.RFC3339)))
	}
	return func() time.Time {
		now := s.Now()
		mu.Lock()
		defer mu.Unlock()
		if !isUnset(now) {
			latest = now
			offset = 0
			return now
		}
		if offset == 0 {
			offset = latest.Sub(now)
		}
		return now.Add(offset)
	}
}

// clockOffset is kept in the state file, so that time passes from one run to the next.
func (s Settings) clockOffset(now time.Time) time.Duration {
	offset := surelyPast().Sub(now)
	if s.State == nil || s.State.Size() == 0 {
		return offset
	}
	// A state file that fails here fails the command too, which reports it.
	_ = s.State.Update(func(tx *store.Tx) error {
		for latest := range tx.ItemsBefore(0) {
			if !isUnset(latest.DecidedAt) {
				offset = max(latest.DecidedAt.Sub(now), tx.ClockOffset())
			}
			break
		}
		tx.PutClockOffset(offset)
		return nil
	})
	return offset
}
