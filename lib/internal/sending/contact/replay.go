package contact

import (
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/rubric"
)

// A Replay judges past sends again under a policy: by their ratings, its caps and
// its suppression list. The ledger knows too little for the other rules.
type Replay struct {
	policy  *Policy
	tallies map[group]*tally
}

// Replay starts with nothing sent.
func (p *Policy) Replay() *Replay { return &Replay{policy: p, tallies: map[group]*tally{}} }

// Policy names the policy.
func (r *Replay) Policy() rubric.PolicyID { return r.policy.id }

// Next returns the score of the next send in time, and whether it would have gone.
// One whose ratings are not known is taken to have gone, and fills the caps.
func (r *Replay) Next(s *store.Send) (score float64, kept bool) {
	tallies, reached := r.policy.checkCaps(s, r.sent)
	kept = true
	if s.Scoring != nil {
		var decision rubric.Decision
		score, decision = r.policy.scorer.Weigh(s.Scoring.Ratings)
		kept = decision == rubric.Send && len(reached) == 0 && !r.policy.suppressed.has(s.Recipient)
	}
	if kept {
		for _, t := range tallies {
			t.add(s.At)
		}
	}
	return score, kept
}

func (r *Replay) sent(g group) *tally {
	if r.tallies[g] == nil {
		r.tallies[g] = g.tally(nil)
	}
	return r.tallies[g]
}
