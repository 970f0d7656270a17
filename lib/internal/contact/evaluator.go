// Package contact scores packets under a policy file, whose caps and quiet hours
// it checks against real sends. The command and the MCP tools both call it.
package contact

import (
	"time"

	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/rubric"
)

// An Evaluator applies a policy. It may be used concurrently.
type Evaluator struct {
	Policy *Policy
	// Store is used only under a policy with caps, and may otherwise be nil.
	Store *store.Store
	// Now is the only clock that the contact rules trust.
	Now func() time.Time
}

// Evaluate scores one packet and writes nothing. For a bad packet the error is
// a *rubric.InvalidError; any other is the state file's.
func (e Evaluator) Evaluate(raw []byte) (*rubric.Result, error) {
	packet, err := rubric.Parse(raw, e.Now())
	if err != nil {
		return nil, err
	}
	results, err := e.Batch(false).Score([]*rubric.Packet{packet})
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

// A Batch is a run of packets, in which each send counts against those after it.
type Batch struct {
	Evaluator
	reserve bool
	// assumed holds the sends that were recommended and not reserved, by
	// recipient, and under "" if a cap counts all recipients together.
	assumed map[string][]store.Send
	swept   time.Time
}

// Batch starts a run. With reserve, each send takes its slot in the ledger in
// the transaction that checked it.
func (e Evaluator) Batch(reserve bool) *Batch { return &Batch{Evaluator: e, reserve: reserve} }

// Score decides on the next packets, in order and in one lease.
func (b *Batch) Score(packets []*rubric.Packet) ([]*rubric.Result, error) {
	results := make([]*rubric.Result, len(packets))
	if !b.Policy.HasCaps() || len(packets) == 0 {
		for i, packet := range packets {
			results[i] = b.Policy.Score(packet, b.Now())
		}
		return results, nil
	}
	lease := b.Store.View
	if b.reserve {
		lease = b.Store.Update
	}
	err := lease(func(tx *store.Tx) error {
		v := b.view(tx)
		for i, packet := range packets {
			results[i] = b.Policy.score(packet, v.now, v.sent)
			if results[i].Decision == rubric.Send {
				v.add(packet)
			}
		}
		return nil
	})
	return results, err
}
