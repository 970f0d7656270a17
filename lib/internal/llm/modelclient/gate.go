package modelclient

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/model"
)

const (
	// longestHold is the longest Retry-After that calls wait out. Past it they fail.
	longestHold = 2 * time.Minute
	// After outageCalls calls in a row have failed through no fault of their message, the
	// server is taken to be down, and calls fail at once for outagePause.
	outageCalls = 3
	outagePause = 30 * time.Second
	// haltPause is when a long-lived process tries a denied key again.
	haltPause = 5 * time.Minute
	forever   = 100 * 365 * 24 * time.Hour
)

// A gate lets what one call learns about the service hold back the others.
type gate struct {
	reopens bool // a halt ends after haltPause

	mu       sync.Mutex
	until    time.Time
	cause    error // if nil, calls wait for until; otherwise they fail
	failures int   // in a row
}

// A haltError is a call that was not made, because of an earlier one's failure.
type haltError struct{ error }

func (e haltError) Unwrap() error { return e.error }

// Halted reports whether err is about the run and not about one record: a call
// that was not even made.
func Halted(err error) bool {
	code := model.CodeOf(err)
	return errors.As(err, new(haltError)) || code == model.OverBudget || code == model.Pending
}

func (g *gate) pass(ctx context.Context) error {
	for ctx.Err() == nil {
		g.mu.Lock()
		wait := time.Until(g.until)
		cause := g.cause
		g.mu.Unlock()
		switch {
		case wait <= 0:
			return nil
		case cause != nil:
			return haltError{cause}
		}
		_ = clock.Sleep(ctx, wait) // the loop looks at ctx
	}
	return ctx.Err()
}

func (g *gate) shut(d time.Duration, cause error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if until := time.Now().Add(d); until.After(g.until) {
		g.until = until
		g.cause = cause
	}
}

// hold makes every call wait for d.
func (g *gate) hold(d time.Duration) { g.shut(d, nil) }

// halt makes every call fail with cause.
func (g *gate) halt(cause error) {
	if g.reopens {
		g.shut(haltPause, cause)
	} else {
		g.shut(forever, cause)
	}
}

// record notes how a call ended, after all of its retries. isUp says that the service has
// been seen to answer all the same.
func (g *gate) record(err error, isUp bool) {
	if Halted(err) {
		return
	}
	failure := failureOf(err)
	down := failure != nil && failure.Cause != model.ThisMessage && !isUp
	g.mu.Lock()
	if down {
		g.failures++
	} else {
		g.failures = 0
	}
	failures := g.failures
	g.mu.Unlock()
	switch {
	case failure == nil:
	case failure.RetryAfter > longestHold:
		g.shut(failure.RetryAfter, err)
	case failures >= outageCalls:
		g.shut(outagePause, err)
	case mayPass(failure):
		g.hold(failure.RetryAfter)
	}
}
