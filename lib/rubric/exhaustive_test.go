package rubric_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/judge/judge/lib/rubric"
)

// The expectations here share no code or constant with the scorer. Decisions
// are written out longhand, in hundredths of a point, and paths are found by
// trying every combination.

type ratings [5]int

var names = []string{"recipient_value", "relevance", "timing", "actionability", "business_fit"}

type oracle func(ratings) (decision rubric.Decision, hundredths int)

func defaultOracle(r ratings) (rubric.Decision, int) {
	value, relevance, timing, action, fit := r[0], r[1], r[2], r[3], r[4]
	points := 875*value + 625*relevance + 375*timing + 375*action + 250*fit
	switch {
	case value <= 2, relevance <= 2, timing <= 1, fit <= 1, points < 6000:
		return "hold", points
	case action <= 2, points < 8000:
		return "revise", points
	}
	return "send", points
}

// flatOracle has ties, a weight of zero and no minimums: the awkward policy.
func flatOracle(r ratings) (rubric.Decision, int) {
	points := 500*(r[0]+r[2]) + 750*(r[3]+r[4])
	switch {
	case points < 3000:
		return "hold", points
	case points < 7250:
		return "revise", points
	}
	return "send", points
}

func combinations() (all []ratings) {
	for n := range 3125 { // in ascending table order
		all = append(all, ratings{n / 625, n / 125 % 5, n / 25 % 5, n / 5 % 5, n % 5})
	}
	return all
}

func packetRated(r ratings) []byte {
	var checks, dimensions []string
	for _, id := range []string{"claims_supported", "recipient_eligible", "action_still_needed", "delivery_allowed", "contact_window_clear"} {
		checks = append(checks, fmt.Sprintf(`%q:{"status":"pass","evidence_ids":["e"]}`, id))
	}
	for i, id := range names {
		dimensions = append(dimensions, fmt.Sprintf(`%q:{"rating":%d,"evidence_ids":["e"]}`, id, r[i]))
	}
	return fmt.Appendf(nil, `{"rubric_version":"0.1","message":"m","evaluated_at":"2026-01-02T00:00:00Z",
		"recipient_context":"c","product_context":"c","delivery_context":"c","recipient_benefit":"c","business_outcome":"c",
		"evidence":[{"id":"e","fact":"f","source":"s","observed_at":"2026-01-01T00:00:00Z","scope":"account","kind":"observed"}],
		"assessment":{"checks":{%s},"dimensions":{%s}}}`, strings.Join(checks, ","), strings.Join(dimensions, ","))
}

// nearest searches sendable for the fewest steps, then the highest score, then
// the last in ascending order, which raises the earliest dimensions.
func nearest(from ratings, sendable []ratings, expect oracle) (best ratings) {
	fewest, highest := 99, 0
candidates:
	for _, to := range sendable {
		steps := 0
		for i := range to {
			if to[i] < from[i] {
				continue candidates
			}
			steps += to[i] - from[i]
		}
		if _, points := expect(to); steps < fewest || steps == fewest && points >= highest {
			best, fewest, highest = to, steps, points
		}
	}
	return best
}

func TestEveryCombinationOfRatings(t *testing.T) {
	t.Run("default", func(t *testing.T) { testCombinations(t, rubric.DefaultPolicy(), defaultOracle) })
	t.Run("flat", func(t *testing.T) {
		testCombinations(t, rubric.Policy{
			Weights:    rubric.PerDimension{RecipientValue: 20, Timing: 20, Actionability: 30, BusinessFit: 30},
			Thresholds: rubric.Thresholds{Send: 72.5, Revise: 30},
		}, flatOracle)
	})
}

func testCombinations(t *testing.T, policy rubric.Policy, expect oracle) {
	s, results := scorer(t, policy), map[ratings]*rubric.Result{}
	var sendable []ratings
	for _, r := range combinations() {
		got := s.Score(parse(t, packetRated(r)))
		decision, points := expect(r)
		if got.Decision != decision || *got.Score*100 != float64(points) || (got.PathToSend == nil) != (decision == "send") {
			t.Fatalf("%v: got %s, want %s with %d hundredths", r, got.AppendJSON(nil), decision, points)
		}
		if results[r] = got; decision == "send" {
			sendable = append(sendable, r)
		}
	}
	for from, result := range results {
		path, to := result.PathToSend, from
		if path == nil {
			continue
		}
		for _, step := range path.Raise {
			i := slices.Index(names, step.Dimension)
			if step.From != from[i] || step.To <= step.From {
				t.Fatalf("%v: bad step %+v", from, step)
			}
			to[i] = step.To
		}
		if after := results[to]; after.Decision != rubric.Send || *after.Score != *path.Score || len(path.Resolve) > 0 {
			t.Fatalf("%v: the path %+v leads to %s, %v", from, path, after.Decision, *after.Score)
		}
		if want := nearest(from, sendable, expect); to != want {
			t.Fatalf("%v: the path leads to %v, but %v is nearer or better", from, to, want)
		}
	}
}
