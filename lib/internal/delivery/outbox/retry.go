package outbox

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/triage"
)

// A send makes one attempt at a delivery.
type send = func(context.Context) (id string, err error)

// A result is how a send went. Err is nil if it arrived.
type result struct {
	id string
	triage.DeliveryError
}

func newResult(id string, err error) result {
	r := result{id: id}
	if known, ok := errors.AsType[*triage.DeliveryError](err); ok {
		r.DeliveryError = *known
	}
	r.Err = err
	return r
}

// outcome is what the result means for an item.
func (r result) outcome() item.Outcome {
	switch {
	case r.Err == nil:
		return item.Outcome{Result: item.Delivered, ID: r.id}
	case isFinal(r.Err):
		return item.Outcome{Result: item.GivenUp, Error: r.Error(), MayHaveArrived: errors.Is(r.Err, errMayExist)}
	}
	return item.Outcome{Result: item.TryAgain, Error: r.Error(), MayHaveArrived: r.Unknown}
}

// worthRetrying reports whether sending again at once may help, and cannot make a duplicate.
func (r result) worthRetrying() bool {
	return r.Err != nil && !isFinal(r.Err) && !r.Permanent && !r.Unknown
}

const (
	// usualTries is how often a send is made, unless the service says when to come back.
	usualTries      = 4
	firstBackoff    = 500 * time.Millisecond
	defaultRetryFor = 30 * time.Second
)

// Try delivers something that has no row in the outbox, with the same retries.
func Try(ctx context.Context, retryFor time.Duration, send send) error {
	return attempt(ctx, send, usualTries, retryFor).Err
}

// attempt sends, and tries again for as long as that is worth it.
func attempt(ctx context.Context, send send, tries int, retryFor time.Duration) result {
	deadline := time.Now().Add(cmp.Or(retryFor, defaultRetryFor))
	backoff := firstBackoff
	for try := 1; ; try++ {
		// A send that is cut off has an unknown outcome, so a stop lets it finish.
		r := newResult(send(context.WithoutCancel(ctx)))
		wait := cmp.Or(r.RetryAfter, backoff)
		outOfTries := r.RetryAfter == 0 && try >= tries
		outOfTime := time.Now().Add(wait).After(deadline)
		if !r.worthRetrying() || outOfTries || outOfTime {
			return r
		}
		if clock.Sleep(ctx, wait) != nil {
			return r
		}
		backoff = min(2*backoff, Every)
	}
}
