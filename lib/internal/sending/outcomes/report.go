package outcomes

import (
	"fmt"
	"math"
	"slices"

	"github.com/judge/judge/lib/rubric"
)

// A Report is how often one event followed the sends.
type Report struct {
	Event string `json:"event"`
	Rate         // of all sends
	// Unscored counts the sends that have no ratings. They are in that rate alone.
	Unscored   int         `json:"unscored"`
	LeftOut    LeftOut     `json:"left_out"`
	Policies   []PolicyUse `json:"policies"`
	Bands      []Band      `json:"bands"`
	AUC        *Estimate   `json:"auc"` // of the score; nil if there is nothing to compare
	Dimensions []Dimension `json:"dimensions"`
	Holdout    *Comparison `json:"holdout,omitempty"`
	Replay     *Replay     `json:"replay,omitempty"`
	Findings   []Finding   `json:"findings"`
}

// A Rate is the share of some sends that the event followed, with its 95% interval.
type Rate struct {
	Sends  int     `json:"sends"`
	Events int     `json:"events"`
	Rate   float64 `json:"rate"`
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
}

// An Estimate is a figure with its 95% interval.
type Estimate struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// PolicyUse counts the sends that one policy scored.
type PolicyUse struct {
	rubric.PolicyID
	Sends int `json:"sends"`
}

// A Band is the sends with a score from From to under To; the last includes 100.
type Band struct {
	From int `json:"from"`
	To   int `json:"to"`
	Rate
}

// A Dimension is the sends by one of their ratings.
type Dimension struct {
	ID      string    `json:"dimension"`
	AUC     *Estimate `json:"auc"`
	Ratings []Rating  `json:"ratings"`
}

// A Rating is the sends that had it.
type Rating struct {
	Rating int `json:"rating"`
	Rate
}

// A Comparison sets sends beside would-be sends that were kept back.
type Comparison struct {
	Sent    Rate     `json:"sent"`
	HeldOut Rate     `json:"held_out"`
	Lift    Estimate `json:"lift"` // the first rate less the second
}

// A Replay is the scored sends as another policy would have judged them.
type Replay struct {
	Policy  rubric.PolicyID `json:"policy"`
	Kept    Rate            `json:"kept"`
	Dropped Rate            `json:"dropped"`
	AUC     *Estimate       `json:"auc"` // of that policy's score
}

// z95 is the half-width of a 95% interval, in standard errors.
const z95 = 1.959964

// A writer fills in one report, and notes the questions that it raises.
type writer struct {
	study     *Study
	report    *Report
	questions []question
}

func (w *writer) write() {
	r := w.report
	scored := where(w.study.sent, func(o observation) bool { return o.scoring != nil })
	r.Rate = rate(w.trials(w.study.sent))
	r.Unscored = len(w.study.sent) - len(scored)
	r.LeftOut = w.study.leftOut
	r.Policies = policiesOf(scored)
	r.Findings = []Finding{}

	byScore := w.ranked(scored, func(o observation) float64 { return o.scoring.Score })
	r.Bands = bandsOf(byScore)
	r.AUC = w.auc(byScore, "score", "a higher score")
	for id := range (rubric.PerDimension{}).All() {
		byRating := w.ranked(scored, func(o observation) float64 { return ratingIn(o, id) })
		auc := w.auc(byRating, id, "a higher rating of "+id)
		r.Dimensions = append(r.Dimensions, Dimension{ID: id, AUC: auc, Ratings: ratingsOf(byRating)})
	}
	r.Holdout = w.holdout(scored)
	if w.study.Replay != nil {
		r.Replay = w.replay(scored)
	}
}

func where[T any](all []T, wanted func(T) bool) []T {
	some := make([]T, 0, len(all))
	for _, one := range all {
		if wanted(one) {
			some = append(some, one)
		}
	}
	return some
}

func (w *writer) trials(sends []observation) []trial {
	trials := make([]trial, len(sends))
	for i, o := range sends {
		trials[i] = trial{person: o.person, hit: slices.Contains(o.events, w.report.Event), weight: 1}
	}
	return trials
}

func (w *writer) ranked(sends []observation, by func(observation) float64) []trial {
	trials := w.trials(sends)
	for i, o := range sends {
		trials[i].value = by(o)
	}
	return trials
}

func ratingIn(o observation, dimension string) float64 {
	for id, rating := range o.scoring.Ratings.All() {
		if id == dimension {
			return float64(rating)
		}
	}
	return 0
}

// rounded drops the digits that no sample here can vouch for.
func rounded(n float64) float64 {
	const scale = 1e4
	return float64(int(math.Round(n*scale))) / scale // by way of an int, which has no -0
}

func rate(trials []trial) Rate {
	s := rateOf(trials)
	low, high := s.interval(z95)
	return Rate{
		Sends:  len(trials),
		Events: countHits(trials),
		Rate:   rounded(s.value),
		Low:    rounded(low),
		High:   rounded(high),
	}
}

func estimate(value, low, high float64) *Estimate {
	return &Estimate{Value: rounded(value), Low: rounded(low), High: rounded(high)}
}

func aucEstimate(auc share) *Estimate {
	if !auc.known() {
		return nil
	}
	low, high := auc.interval(z95)
	return estimate(auc.value, low, high)
}

func policiesOf(scored []observation) []PolicyUse {
	uses := []PolicyUse{}
	for _, o := range scored {
		i := slices.IndexFunc(uses, func(u PolicyUse) bool { return u.PolicyID == o.scoring.Policy })
		if i < 0 {
			i = len(uses)
			uses = append(uses, PolicyUse{PolicyID: o.scoring.Policy})
		}
		uses[i].Sends++
	}
	return uses
}

// bandsOf leaves out the empty bands. They are narrower at the top, where the
// default policy's sends all are.
func bandsOf(byScore []trial) []Band {
	const top = 100
	edges := []int{0, 40, 60, 70, 80, 85, 90, 95, top}
	bands := []Band{}
	for i, from := range edges[:len(edges)-1] {
		to := edges[i+1]
		inBand := where(byScore, func(t trial) bool {
			return t.value >= float64(from) && (t.value < float64(to) || to == top)
		})
		if len(inBand) > 0 {
			bands = append(bands, Band{From: from, To: to, Rate: rate(inBand)})
		}
	}
	return bands
}

func ratingsOf(byRating []trial) []Rating {
	const topRating = 4
	ratings := []Rating{}
	for rating := range topRating + 1 {
		rated := where(byRating, func(t trial) bool { return t.value == float64(rating) })
		if len(rated) > 0 {
			ratings = append(ratings, Rating{Rating: rating, Rate: rate(rated)})
		}
	}
	return ratings
}

// auc also asks whether the ranking tells anything. higher names what ranks high.
func (w *writer) auc(trials []trial, about, higher string) *Estimate {
	auc := aucOf(trials)
	if auc.known() && enoughToAsk(trials) {
		const chance = 0.5
		effect := func(z float64) (low, high float64) {
			low, high = auc.interval(z)
			return low - chance, high - chance
		}
		w.ask(about, effect, "sends with "+higher)
	}
	return aucEstimate(auc)
}

// compare asks whether the event is more frequent in a than in b. which names a, beside b.
func (w *writer) compare(a, b []trial, about, which string) Estimate {
	first := rateOf(a)
	second := rateOf(b)
	effect := func(z float64) (low, high float64) { return difference(first, second, z) }
	if min(first.people, second.people) >= fewestPeople && enoughToAsk(slices.Concat(a, b)) {
		w.ask(about, effect, which)
	}
	low, high := effect(z95)
	return *estimate(first.value-second.value, low, high)
}

func (w *writer) ask(about string, effect func(z float64) (low, high float64), which string) {
	text := func(direction string) string {
		return fmt.Sprintf("%q is %s frequent after %s.", w.report.Event, direction, which)
	}
	w.questions = append(w.questions, question{report: w.report, about: about, effect: effect, text: text})
}

// holdout compares like with like: only under the policies that have both sends
// and holdouts, and with each policy weighing as much on one side as on the other.
// Or else a change in the holdout's share would pass for lift.
func (w *writer) holdout(scored []observation) *Comparison {
	heldOut := where(w.study.heldOut, func(o observation) bool { return o.scoring != nil })
	sentUnder := countByPolicy(scored)
	heldUnder := countByPolicy(heldOut)
	onBothSides := func(o observation) bool {
		return sentUnder[o.scoring.Policy.Hash] > 0 && heldUnder[o.scoring.Policy.Hash] > 0
	}
	heldOut = where(heldOut, onBothSides)
	if len(heldOut) == 0 {
		return nil
	}
	sent := w.trials(where(scored, onBothSides))
	held := w.trials(heldOut)
	for i, o := range heldOut {
		held[i].weight = sentUnder[o.scoring.Policy.Hash] / heldUnder[o.scoring.Policy.Hash]
	}
	lift := w.compare(sent, held, "lift", "a send than in the holdout")
	return &Comparison{Sent: rate(sent), HeldOut: rate(held), Lift: lift}
}

func countByPolicy(scored []observation) map[string]float64 {
	counts := map[string]float64{}
	for _, o := range scored {
		counts[o.scoring.Policy.Hash]++
	}
	return counts
}

func (w *writer) replay(scored []observation) *Replay {
	policy := w.study.Replay.Policy()
	kept := w.trials(where(scored, func(o observation) bool { return o.replayKept }))
	dropped := w.trials(where(scored, func(o observation) bool { return !o.replayKept }))
	w.compare(kept, dropped, "replay", "the sends that "+policy.Name+" keeps than after those that it drops")
	auc := aucOf(w.ranked(scored, func(o observation) float64 { return o.replayScore }))
	return &Replay{Policy: policy, Kept: rate(kept), Dropped: rate(dropped), AUC: aucEstimate(auc)}
}
