// Package contact scores packets under a policy file, whose contact rules it
// checks against a ledger of real sends, and operates that ledger. The command
// and the MCP tools both call it.
package contact

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/rubric"
)

// mostInALease bounds the work of one lease, during which other processes wait.
const mostInALease = 5000

// An Evaluator applies a policy. It may be used concurrently.
type Evaluator struct {
	Policy *Policy
	// Store is used only for caps and to reserve, and may otherwise be nil.
	Store *store.Store
	// Now is the only clock that the contact rules trust.
	Now func() time.Time
}

// Scored is a result, and the place in the ledger that it took, if any.
type Scored struct {
	*rubric.Result
	slot *store.Send
}

// TookSlot reports whether the result was written to the ledger.
func (s Scored) TookSlot() bool { return s.slot != nil }

// A Batch is a run of packets, in which each send counts against those after it.
type Batch struct {
	Evaluator
	reserve bool
	// assumed holds the sends that were recommended and not reserved, by person,
	// and under "" if a cap counts all recipients together.
	assumed map[string][]store.Send
	swept   time.Time
}

// Batch starts a run. With reserve, each send takes its slot in the ledger in
// the transaction that checked it; without, nothing is written.
func (e Evaluator) Batch(reserve bool) *Batch {
	return &Batch{Evaluator: e, reserve: reserve, assumed: map[string][]store.Send{}}
}

// Score decides on the next packets, in order. If it fails, it has taken no slot.
func (b *Batch) Score(packets []*rubric.Packet) ([]Scored, error) {
	if err := b.Policy.suppressed.refresh(); err != nil {
		return nil, err
	}
	all := make([]Scored, 0, len(packets))
	if !b.Policy.HasCaps() && !b.reserve {
		for _, packet := range packets {
			all = append(all, Scored{Result: b.Policy.Score(packet, b.Now())})
		}
		return all, nil
	}
	lease := b.Store.View
	if b.reserve {
		lease = b.Store.Update
	}
	for some := range slices.Chunk(packets, mostInALease) {
		var scored []Scored
		err := lease(func(tx *store.Tx) error {
			v := b.view(tx)
			for _, packet := range some {
				scored = append(scored, v.score(packet))
			}
			return nil
		})
		if err != nil {
			return nil, errors.Join(err, b.Undo(all))
		}
		all = append(all, scored...)
	}
	return all, nil
}

// ScoreBest is Score with each slot going to the highest score, and among equals
// to the first. The results are still in the packets' order.
func (b *Batch) ScoreBest(packets []*rubric.Packet) ([]Scored, error) {
	type entrant struct {
		index int
		score float64
	}
	ranking := make([]entrant, len(packets))
	for i, packet := range packets {
		ranking[i].index = i
		if score := b.Policy.scorer.Score(packet).Score; score != nil {
			ranking[i].score = *score
		}
	}
	slices.SortStableFunc(ranking, func(a, b entrant) int { return cmp.Compare(b.score, a.score) })
	ranked := make([]*rubric.Packet, len(packets))
	for place, e := range ranking {
		ranked[place] = packets[e.index]
	}
	scored, err := b.Score(ranked)
	if err != nil {
		return nil, err
	}
	inOrder := make([]Scored, len(packets))
	for place, e := range ranking {
		inOrder[e.index] = scored[place]
	}
	return inOrder, nil
}

// Undo frees the slots of results that reached nobody.
func (b *Batch) Undo(lost []Scored) error {
	if !slices.ContainsFunc(lost, Scored.TookSlot) {
		return nil
	}
	return b.Store.Update(func(tx *store.Tx) error {
		for _, s := range lost {
			if s.TookSlot() {
				tx.DeleteSend(s.slot)
			}
		}
		return nil
	})
}
