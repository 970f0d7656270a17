package modelclient

import (
	"slices"
	"sync"

	"github.com/judge/judge/lib/model"
)

// A tokenCap keeps a Client under Options.TokenBudget. A call's tokens are known only
// once it is paid for, so each first sets aside what it is expected to use.
type tokenCap struct {
	// first is held during each call until one has been answered. A backend's own
	// prompt or a model's thinking may cost many times the rule of thumb.
	first chan struct{}

	mu       sync.Mutex
	taken    int64 // used by past calls, and set aside for those in flight
	excess   int64 // the most by which a call has passed the rule of thumb
	isGauged bool
}

// reserve sets tokens aside for r. The caller must then call settle with how the call ended.
func (t *tokenCap) reserve(limit int64, r model.Request) (settle func(*model.Usage, error), err error) {
	if limit == 0 {
		return func(*model.Usage, error) {}, nil
	}
	usage := r.LikelyUsage()
	guess := usage.InputTokens + usage.OutputTokens

	t.first <- struct{}{}
	t.mu.Lock()
	defer t.mu.Unlock()
	reserved := guess + t.excess
	fits := t.taken+reserved <= limit
	goesAlone := fits && !t.isGauged
	if !goesAlone {
		<-t.first
	}
	if !fits {
		return nil, model.Errorf(model.OverBudget, "the cap of %d tokens is reached; raise --max-tokens", limit)
	}
	t.taken += reserved
	return func(reported *model.Usage, err error) {
		t.settle(reserved, guess, reported, err)
		if goesAlone {
			<-t.first
		}
	}, nil
}

func (t *tokenCap) settle(reserved, guess int64, reported *model.Usage, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.taken -= reserved
	neverRan := []model.Code{
		model.Unavailable, model.Rejected, model.Unsupported, model.TooLarge, model.Denied, model.OverBudget,
	}
	switch {
	case reported != nil:
		used := reported.InputTokens + reported.OutputTokens
		t.taken += used
		t.excess = max(t.excess, used-guess)
		t.isGauged = true
	case !slices.Contains(neverRan, model.CodeOf(err)):
		t.taken += reserved
		t.isGauged = t.isGauged || err == nil
	}
}
