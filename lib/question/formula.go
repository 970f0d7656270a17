package question

import (
	"math"
	"slices"
)

// exact is how near to 1 a total must be for its terms to be left alone.
const exact = 1e-6

// slack is how far from 1 the total of n probabilities may be: what rounding
// each to two decimals can cause.
func slack(n int) float64 { return 0.005*float64(n) + 0.001 }

func sum(p []float64) (total float64) {
	for _, x := range p {
		total += x
	}
	return total
}

// normalised returns p scaled to total 1; all zeros become an even spread.
func normalised(p []float64) []float64 {
	q, total := make([]float64, len(p)), sum(p)
	for i := range p {
		if total == 0 {
			q[i] = 1 / float64(len(p))
		} else {
			q[i] = p[i] / total
		}
	}
	return q
}

// mode returns the index of the first of the largest values.
func mode(p []float64) int { return slices.Index(p, slices.Max(p)) }

// choose returns the likeliest index, and how far its share has come from an
// even spread towards certainty.
func choose(p []float64) (index int, confidence float64) {
	if len(p) == 1 {
		return 0, 1
	}
	even := 1 / float64(len(p))
	return mode(p), min(max((slices.Max(normalised(p))-even)/(1-even), 0), 1)
}

// score returns the expected level. Its confidence compares the mean distance
// from the likeliest level with that of an even spread from the middle.
func score(p []float64) (level, confidence float64) {
	q, n := normalised(p), float64(len(p))
	peak := float64(mode(q))
	var spread, even float64
	for i, share := range q {
		at := float64(i)
		level += at * share
		spread += share * math.Abs(at-peak)
		even += math.Abs(at - (n-1)/2)
	}
	return level, max(0, 1-spread/(even/n))
}
