package press

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

const (
	// mostPages bounds one round. The cursor keeps its progress, so any heap of junk is passed in the end.
	mostPages = 5
	// A run that is over within shortRun makes no request that waits.
	shortRun = time.Second
	// longPoll is how long one request waits. Proxies commonly hang up after a minute of silence.
	longPoll = 45 * time.Second
	// Rounds that bring only junk are spaced ever wider, from the first of these to the second,
	// so that they cannot use up the requests that the notifications need.
	quickestPace = 100 * time.Millisecond
	slowestPace  = 10 * time.Second
	// retryAfter is the pause after a failure, or while another process collects.
	retryAfter = 30 * time.Second
	// claimLasts is how long a process that is stopped, as by Ctrl-Z, keeps others from collecting.
	claimLasts = 10 * time.Minute
	// longestRetry bounds a wait that the service asks for.
	longestRetry = time.Hour
)

// A listener collects one channel's presses.
type listener struct {
	*Collector
	*Channel
	pace     time.Duration // the least time from the start of one round to the next
	reported string        // the last failure that was reported
}

// listen makes rounds that wait for presses, until ctx ends.
func (l *listener) listen(ctx context.Context, pause time.Duration) {
	for clock.Sleep(ctx, pause) == nil {
		pause = l.round(ctx, longPoll)
	}
}

// round collects once, and returns how long to pause before the next.
func (l *listener) round(ctx context.Context, wait time.Duration) (pause time.Duration) {
	if !l.polling.TryLock() {
		return retryAfter
	}
	defer l.polling.Unlock()
	began := time.Now()
	cursor, isOurs, err := l.claim()
	if err != nil {
		l.report(err)
	}
	if err != nil || !isOurs {
		return retryAfter
	}
	counted, err := l.collect(ctx, cursor, wait)
	switch {
	case ctx.Err() != nil:
		return 0
	case err != nil:
		return l.fail(ctx, err)
	}
	took := time.Since(began)
	if counted || took > slowestPace {
		l.pace = 0
	} else {
		l.pace = min(max(2*l.pace, quickestPace), slowestPace)
	}
	return l.pace - took
}

// claim makes this process the collector, unless another is. Telegram takes a second for a conflict.
func (l *listener) claim() (cursor string, isOurs bool, err error) {
	err = l.update(func(tx *store.Tx, c *store.Collection) {
		now := time.Now().Truncate(time.Second).UTC() // not l.Now, which each process may have fixed
		age := now.Sub(c.ClaimedAt).Abs()
		isFree := c.Owner == "" || !tx.Alive(c.Owner) || age >= claimLasts
		wantsRenewal := c.Owner == tx.Owner() && age >= claimLasts/2
		if isFree || wantsRenewal {
			c.Owner = tx.Owner()
			c.ClaimedAt = now
		}
		cursor = c.Cursor
		isOurs = c.Owner == tx.Owner()
	})
	return cursor, isOurs, err
}

// resign lets another process collect while this one lives on.
func (l *listener) resign() {
	// If this fails, the claim still ends with the process.
	_ = l.update(func(tx *store.Tx, c *store.Collection) {
		if c.Owner == tx.Owner() {
			c.Owner = ""
		}
	})
}

func (l *listener) update(change func(*store.Tx, *store.Collection)) error {
	return l.State.Update(func(tx *store.Tx) error {
		c := tx.Collection(l.To)
		change(tx, &c)
		tx.PutCollection(l.To, c)
		return nil
	})
}

// collect takes up to mostPages. It reports whether any press counted.
func (l *listener) collect(ctx context.Context, cursor string, wait time.Duration) (counted bool, err error) {
	more := false
	take := func(page triage.PressPage) ([]string, error) {
		answers, changed, err := l.commit(cursor, page)
		if changed {
			counted = true
			l.Wake()
		}
		cursor = page.Cursor
		more = page.More
		return answers, err
	}
	for range mostPages {
		more = false
		err = l.Notifier.Collect(ctx, cursor, wait, take)
		if err != nil || !more {
			break
		}
		wait = 0
	}
	return counted, err
}

// commit acts on a page and moves past it, in one transaction. A page shows that any failure is over.
func (l *listener) commit(from string, page triage.PressPage) (answers []string, changed bool, err error) {
	err = l.update(func(tx *store.Tx, c *store.Collection) {
		// A backup was put back while the page was on its way. The next round starts from
		// that one's cursor, or the presses in between would be lost.
		if c.Cursor != from {
			return
		}
		for _, p := range page.Presses {
			answer, counted := l.act(tx, l.To, p)
			answers = append(answers, answer)
			changed = changed || counted
		}
		if c.Alert != "" {
			tx.CloseAlert(c.Alert)
		}
		*c = store.Collection{Owner: c.Owner, ClaimedAt: c.ClaimedAt, Cursor: page.Cursor}
	})
	if err != nil {
		return nil, false, err
	}
	l.reported = ""
	return answers, changed, nil
}

// fail tells of a failure to collect, and returns how long to pause.
func (l *listener) fail(ctx context.Context, cause error) (pause time.Duration) {
	l.report(fmt.Errorf("%s: presses of buttons were not collected: %w", l.To.Channel, cause))
	if err := l.alertIfLasting(ctx, cause); err != nil {
		l.report(err)
	}
	pause = retryAfter
	if failure, ok := errors.AsType[*triage.DeliveryError](cause); ok {
		pause = max(pause, min(failure.RetryAfter, longestRetry))
	}
	return pause
}

// alertIfLasting notes a failure, and pushes one alert once it has lasted. Under cron
// nobody may read stderr, and a button that does nothing looks like one that works.
func (l *listener) alertIfLasting(ctx context.Context, cause error) error {
	now := l.Now()
	var failing store.Collection
	err := l.update(func(_ *store.Tx, c *store.Collection) {
		c.FailingSince = cmp.Or(c.FailingSince, now.Truncate(time.Second).UTC())
		c.LastError = cause.Error()
		failing = *c
	})
	if err != nil || failing.Alert != "" || now.Sub(failing.FailingSince) < store.OutageAfter {
		return err
	}
	// After a kill between these two the news is routed again, which is only a repeat.
	news := l.Voice.DeadButtons(l.To, failing, now)
	if err := l.Announce(ctx, news); err != nil {
		return err
	}
	return l.update(func(_ *store.Tx, c *store.Collection) { c.Alert = news.ItemID })
}

// report passes on a failure, but not the same one twice running.
func (l *listener) report(err error) {
	if err.Error() != l.reported {
		l.reported = err.Error()
		l.OnError(err)
	}
}
