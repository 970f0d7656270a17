package outcomes

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/rubric"
)

var now = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

// A campaign is a simulation whose truth is known. Each person is keen or not, and
// a fit or not; each send is rated 2, 3 or 4 for timing and scores 85, 90 or 95.
type campaign struct {
	people, sendsEach int
	base              float64 // the rate without a send
	lift              float64 // what a send of the middle score adds
	slope             float64 // what each step of the rating adds to that
	keenness          float64 // a person's rates are 1 + or - this times the mean
	samePerPerson     bool    // all of a person's sends have one rating
}

const holdoutShare = 0.2

func (c campaign) rateAt(timing int) float64 { return c.base + c.lift + c.slope*float64(timing-3) }

// auc is over the three ratings, which are equally frequent.
func (c campaign) auc() float64 {
	var right, pairs float64
	for hit := 2; hit <= 4; hit++ {
		for miss := 2; miss <= 4; miss++ {
			weight := c.rateAt(hit) * (1 - c.rateAt(miss))
			pairs += weight
			if hit > miss {
				right += weight
			} else if hit == miss {
				right += weight / 2
			}
		}
	}
	return right / pairs
}

func (c campaign) run(random *rand.Rand) *Report {
	study := Study{Now: now}
	for person := range c.people {
		factor := 1 + c.keenness*float64(2*random.IntN(2)-1)
		holdout := random.Float64() < holdoutShare
		timing := 2 + random.IntN(3)
		for range c.sendsEach {
			if !c.samePerPerson {
				timing = 2 + random.IntN(3)
			}
			ratings := rubric.PerDimension{
				RecipientValue: 3 + random.IntN(2), Relevance: 3 + random.IntN(2), Timing: timing,
				Actionability: 3 + random.IntN(2), BusinessFit: 2 + random.IntN(3),
			}
			scoring := &store.Scoring{Score: float64(75 + 5*timing), Ratings: ratings}
			s := store.Send{Recipient: fmt.Sprint("u", person), At: now, Holdout: holdout, Scoring: scoring}
			rate := c.rateAt(timing)
			if holdout {
				rate = c.base
			}
			if random.Float64() < rate*factor {
				s.Outcomes = []store.Outcome{{Event: "adopted", At: now}}
			}
			study.Add(&s)
		}
	}
	return study.Reports([]string{"adopted"})[0]
}

// coverage counts how often each kind of interval held the truth.
type coverage map[string][2]int

func (c coverage) note(what string, low, high, truth float64) {
	counts := c[what]
	if low <= truth && truth <= high {
		counts[0]++
	}
	counts[1]++
	c[what] = counts
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	runs := testenv.Size(100, 2000)
	for name, c := range map[string]campaign{
		"one send each": {people: 600, sendsEach: 1, base: 0.1, lift: 0.15, slope: 0.08},
		"small":         {people: 40, sendsEach: 1, base: 0.1, lift: 0.15, slope: 0.08},
		"rare":          {people: 600, sendsEach: 1, base: 0.005, lift: 0.015, slope: 0.005},
		"people differ": {people: 100, sendsEach: 8, base: 0.2, lift: 0.15, slope: 0.08, keenness: 0.9, samePerPerson: true},
		"few people":    {people: 25, sendsEach: 12, base: 0.2, lift: 0.15, slope: 0.08, keenness: 0.9},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(1, 2))
			covered := coverage{}
			for range runs {
				r := c.run(random)
				covered.note("rate", r.Low, r.High, c.rateAt(3))
				for _, band := range r.Bands {
					covered.note("band", band.Low, band.High, c.rateAt((band.From-75)/5))
				}
				for _, rating := range r.Dimensions[2].Ratings {
					covered.note("rating", rating.Low, rating.High, c.rateAt(rating.Rating))
				}
				if r.AUC != nil {
					covered.note("auc", r.AUC.Low, r.AUC.High, c.auc())
				}
				if r.Holdout != nil {
					covered.note("lift", r.Holdout.Lift.Low, r.Holdout.Lift.High, c.lift)
				}
			}
			for _, what := range []string{"rate", "band", "rating", "auc", "lift"} {
				got := float64(covered[what][0]) / float64(covered[what][1])
				t.Logf("%s: %.3f", what, got)
				// Wilson's interval is itself only near 95%, and so many runs are a sample too.
				least := 0.94 - 3*math.Sqrt(0.95*0.05/float64(runs))
				tooWide := name == "one send each" && what == "band" && got > 0.99
				if !(got >= least) || tooWide {
					t.Errorf("%s: covered in %d of %d", what, covered[what][0], covered[what][1])
				}
			}
		})
	}
}

func TestRandomOutcomesGiveNoFindings(t *testing.T) {
	runs := testenv.Size(100, 2000)
	for name, c := range map[string]campaign{
		"one send each": {people: 600, sendsEach: 1, base: 0.2},
		"small":         {people: 60, sendsEach: 1, base: 0.4},
		"rare":          {people: 800, sendsEach: 1, base: 0.02},
		"people differ": {people: 100, sendsEach: 8, base: 0.4, keenness: 0.9, samePerPerson: true},
		"few people":    {people: 30, sendsEach: 12, base: 0.4, keenness: 0.9, samePerPerson: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(3, 4))
			claims := 0
			for range runs {
				if len(c.run(random).Findings) > 0 {
					claims++
				}
			}
			t.Logf("%d of %d runs have a finding", claims, runs)
			if claims > max(runs/100, 2) {
				t.Errorf("%d of %d runs have a finding", claims, runs)
			}
		})
	}
}

func TestRealEffectsAreFound(t *testing.T) {
	for _, c := range []struct {
		campaign
		want []string
	}{
		{campaign{people: 3000, sendsEach: 1, base: 0.1, lift: 0.15, slope: 0.08}, []string{"score more", "timing more", "lift more"}},
		{campaign{people: 3000, sendsEach: 1, base: 0.3, slope: -0.1}, []string{"score less", "timing less"}},
		{campaign{people: 3000, sendsEach: 1, base: 0.3, lift: -0.15}, []string{"lift less"}},
	} {
		var got []string
		for _, f := range c.run(rand.New(rand.NewPCG(5, 6))).Findings {
			got = append(got, f.About+" "+f.Direction)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v: found %q", c, got)
		}
	}
}

// In a slow month half are held out, and in a busy one a tenth. Sending does nothing.
func TestAChangeInTheHoldoutsShareIsNotLift(t *testing.T) {
	study := Study{Now: now}
	for _, month := range []struct {
		policy                 string
		holdoutEvery, hitEvery int
	}{{"slow", 2, 21}, {"busy", 10, 3}} {
		for i := range 2100 {
			s := store.Send{
				Recipient: fmt.Sprint(month.policy, i), At: now, Holdout: i%month.holdoutEvery == 0,
				Scoring: &store.Scoring{Policy: rubric.PolicyID{Hash: month.policy}},
			}
			if i%month.hitEvery == 0 {
				s.Outcomes = []store.Outcome{{Event: "adopted", At: now}}
			}
			study.Add(&s)
		}
	}
	if r := study.Reports(study.Events())[0]; r.Holdout.Lift.Value != 0 || len(r.Findings) > 0 {
		t.Errorf("lift is %+v, with the findings %v", r.Holdout.Lift, r.Findings)
	}
}

func independent(hits, n int) []trial {
	trials := make([]trial, n)
	for i := range trials {
		trials[i] = trial{person: i, hit: i < hits, weight: 1}
	}
	return trials
}

// The figures are the worked examples of Newcombe's two papers of 1998.
func TestIndependentTrialsGivePublishedIntervals(t *testing.T) {
	if got := rate(independent(81, 263)); got.Low != 0.2553 || got.High != 0.3662 {
		t.Errorf("81 of 263: %+v", got)
	}
	if got := rate(independent(0, 20)); got.Low != 0 || got.High != 0.1611 {
		t.Errorf("0 of 20: %+v", got)
	}
	low, high := difference(rateOf(independent(56, 70)), rateOf(independent(48, 80)), z95)
	if rounded(low) != 0.0524 || rounded(high) != 0.3339 {
		t.Errorf("56 of 70 less 48 of 80: %v to %v", low, high)
	}
}

func TestAUCIsTheShareOfPairsInOrder(t *testing.T) {
	trials := independent(2, 5)
	for i, value := range []float64{95, 90, 90, 85, 100} {
		trials[i].value = value
	}
	// 95 beats two of the three misses; 90 beats one and ties with one.
	if got := aucOf(trials).value; math.Abs(got-3.5/6) > 1e-12 {
		t.Errorf("got %v", got)
	}
	if aucOf(independent(2, 5)).known() {
		t.Error("equal scores have an AUC")
	}
}
