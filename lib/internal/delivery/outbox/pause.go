package outbox

import (
	"fmt"
	"time"

	"github.com/judge/judge/lib/internal/store"
)

// longestPause bounds a Retry-After. One request an hour harms no service, and a header
// that is out of all reason must not keep an alert from the user for a day.
const longestPause = time.Hour

// pause tells every run, this one included, that the service has asked for a wait.
func (w *worker) pause(tx *store.Tx, wait time.Duration) {
	now := w.outbox.Now()
	tx.PutPause(w.to, store.Pause{From: now, Until: now.Add(min(wait, longestPause))})
}

// heedPause takes on a stored pause that is new to this process. From then on it runs by
// the monotonic clock. One that begins in the future was stored under a wrong clock.
func (w *worker) heedPause(tx *store.Tx) (isNew bool) {
	pause := tx.Pause(w.to)
	now := w.outbox.Now()
	if !pause.Covers(now) || pause.Until.Equal(w.heeded) {
		return false
	}
	w.heeded = pause.Until
	w.backoff.pausedUntil = time.Now().Add(pause.Until.Sub(now))
	return true
}

// pauseError says why a run that has something to send sends nothing.
func (w *worker) pauseError() error {
	until := w.heeded.In(w.outbox.Voice.Zone).Format(time.TimeOnly)
	return fmt.Errorf("%s: it has asked for no requests until %s (what is owed goes with the first run after that)",
		w.to.Channel, until)
}
