package outbox

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/judge/judge/lib/triage"
)

// A send makes one attempt at a delivery.
type send = func(context.Context) (id string, err error)

type outcome struct {
	id string
	triage.DeliveryError
}

// tries is how often a send is made, unless the service says when to come back.
const tries = 4

// Try delivers something that has no row in the outbox, with the same retries.
func Try(ctx context.Context, retryFor time.Duration, send send) error {
	return attempt(ctx, send, tries, retryFor).Err
}

// attempt sends, and tries again for as long as that is likely to help and
// cannot make a duplicate.
func attempt(ctx context.Context, send send, tries int, retryFor time.Duration) outcome {
	deadline := time.Now().Add(cmp.Or(retryFor, 30*time.Second))
	for try, backoff := 1, 500*time.Millisecond; ; try, backoff = try+1, min(2*backoff, Every) {
		id, err := send(context.WithoutCancel(ctx)) // a send that is cut off has an unknown outcome
		out := outcome{id: id}
		if known, ok := errors.AsType[*triage.DeliveryError](err); ok {
			out.DeliveryError = *known
		}
		out.Err = err
		wait := cmp.Or(out.RetryAfter, backoff)
		if err == nil || isFinal(err) || out.Permanent || out.Unknown ||
			out.RetryAfter == 0 && try >= tries || time.Now().Add(wait).After(deadline) {
			return out
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return out
		}
	}
}
