package modelclient

import (
	"encoding/json"
	"sync"

	"github.com/judge/judge/lib/model"
)

// A tokenCap keeps a Client under Options.MaxTokens. A call's tokens are known only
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
	usage, err := likelyUsage(r)
	if err != nil {
		return nil, err
	}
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
	switch code := model.CodeOf(err); {
	case reported != nil:
		used := reported.InputTokens + reported.OutputTokens
		t.taken += used
		t.excess = max(t.excess, used-guess)
		t.isGauged = true
	case code == model.Unavailable || code == model.Rejected || code == model.Denied || code == model.OverBudget:
		// The model never ran.
	default:
		t.taken += reserved
		t.isGauged = t.isGauged || err == nil
	}
}

// likelyUsage is the rule of thumb for one call.
func likelyUsage(r model.Request) (model.Usage, error) {
	schema, err := json.Marshal(r.Schema)
	input := tokens(r.Instructions + r.Input + string(schema))
	return model.Usage{InputTokens: input, OutputTokens: answerTokens(r.Schema)}, err
}
