package outcomes

import (
	"cmp"
	"math"
	"slices"
)

// The messages to one person are not independent trials: somebody who acts on one
// tends to act on the next. So each estimate here finds how many independent
// trials its sample is worth, and takes Wilson's interval for that many.

// A trial is one send, and whether the event followed.
type trial struct {
	person int // numbered from 0
	hit    bool
	weight float64 // in a rate
	value  float64 // in an AUC: the score or the rating
}

// A share is an estimate between 0 and 1, with the number of independent trials
// that it is worth. The zero share says that nothing is known.
type share struct {
	value float64
	// measured is what the spread between people shows, or 0 if it shows nothing.
	measured    float64
	least, most float64 // what it can be worth
	people      float64
}

func (s share) known() bool { return s.most > 0 }

// trials discounts a spread that was measured on few people, about as Student's
// t would. That takes more the further out z is.
func (s share) trials(z float64) float64 {
	lostPeople := 1 + (z*z+1)/2
	discounted := s.measured * (1 - lostPeople/s.people)
	return min(max(discounted, s.least), s.most)
}

// interval is Wilson's, at z standard errors.
func (s share) interval(z float64) (low, high float64) {
	if !s.known() {
		return 0, 1
	}
	n := s.trials(z)
	pull := z * z / n
	centre := (s.value + pull/2) / (1 + pull)
	margin := z * math.Sqrt(s.value*(1-s.value)/n+pull/(4*n)) / (1 + pull)
	return max(centre-margin, 0), min(centre+margin, 1)
}

// difference is Newcombe's interval for a less b.
func difference(a, b share, z float64) (low, high float64) {
	aLow, aHigh := a.interval(z)
	bLow, bHigh := b.interval(z)
	d := a.value - b.value
	return d - math.Hypot(a.value-aLow, bHigh-b.value), d + math.Hypot(aHigh-a.value, b.value-bLow)
}

// zFor returns the standard errors beyond which chance goes, on either side, with this probability.
func zFor(chance float64) float64 { return math.Sqrt2 * math.Erfcinv(chance) }

// byPerson sums a number over the trials of each person who has any.
func byPerson(trials []trial, of func(i int) float64) []float64 {
	last := 0
	for _, t := range trials {
		last = max(last, t.person)
	}
	places := make([]int, last+1) // in sums, counted from 1
	sums := make([]float64, 0, len(trials))
	for i, t := range trials {
		if places[t.person] == 0 {
			sums = append(sums, 0)
			places[t.person] = len(sums)
		}
		sums[places[t.person]-1] += of(i)
	}
	return sums
}

func sumOfSquares(numbers []float64) (sum float64) {
	for _, n := range numbers {
		sum += n * n
	}
	return sum
}

// measure returns a share, from each person's part in its error.
func measure(value float64, errs []float64) share {
	s := share{value: value, people: float64(len(errs))}
	if variance := sumOfSquares(errs); variance > 0 {
		s.measured = value * (1 - value) / variance
	}
	return s
}

// rateOf estimates how often the event follows.
func rateOf(trials []trial) share {
	var total, hits, squaredWeights float64
	for _, t := range trials {
		total += t.weight
		squaredWeights += t.weight * t.weight
		if t.hit {
			hits += t.weight
		}
	}
	if total == 0 {
		return share{}
	}
	rate := hits / total
	errs := byPerson(trials, func(i int) float64 {
		if trials[i].hit {
			return trials[i].weight * (1 - rate) / total
		}
		return -trials[i].weight * rate / total
	})
	// At best each send is a trial of its own, and at worst each person is one.
	s := measure(rate, errs)
	s.most = total * total / squaredWeights
	s.least = total * total / sumOfSquares(byPerson(trials, func(i int) float64 { return trials[i].weight }))
	return s
}

// aucOf estimates the chance that a send with the event has a higher value than
// one without, a tie counting half. It is not known if there is nothing to compare.
func aucOf(unsorted []trial) share {
	trials := slices.Clone(unsorted)
	slices.SortFunc(trials, func(a, b trial) int { return cmp.Compare(a.value, b.value) })
	n := float64(len(trials))
	hits := float64(countHits(trials))
	misses := n - hits
	if hits == 0 || misses == 0 || trials[0].value == trials[len(trials)-1].value {
		return share{}
	}
	// A trial's placement is the share of the other kind that it is rightly ordered against.
	placements := make([]float64, 0, len(trials))
	var auc, hitsBelow, missesBelow, ties float64
	for rest := trials; len(rest) > 0; {
		equal := leadingEquals(rest)
		rest = rest[len(equal):]
		size := float64(len(equal))
		hitsHere := float64(countHits(equal))
		missesHere := size - hitsHere
		ofHit := (missesBelow + missesHere/2) / misses
		ofMiss := 1 - (hitsBelow+hitsHere/2)/hits
		for _, t := range equal {
			if t.hit {
				placements = append(placements, ofHit)
			} else {
				placements = append(placements, ofMiss)
			}
		}
		auc += ofHit * hitsHere / hits
		hitsBelow += hitsHere
		missesBelow += missesHere
		ties += size*size*size - size
	}
	auc = min(auc, 1) // against rounding
	// DeLong's variance, summed by person as Obuchowski does.
	errs := byPerson(trials, func(i int) float64 {
		if trials[i].hit {
			return (placements[i] - auc) / hits
		}
		return (placements[i] - auc) / misses
	})
	// That one vanishes when a few hits happen to share a value. The variance if
	// values meant nothing (Mann and Whitney's, with ties) does not, and bounds it.
	byChance := (n + 1 - ties/(n*(n-1))) / (12 * hits * misses)
	const coinVariance = 0.25
	s := measure(auc, errs)
	s.most = coinVariance / byChance
	s.least = s.most * n / sumOfSquares(byPerson(trials, func(int) float64 { return 1 }))
	return s
}

func leadingEquals(sorted []trial) []trial {
	end := slices.IndexFunc(sorted, func(t trial) bool { return t.value != sorted[0].value })
	if end < 0 {
		return sorted
	}
	return sorted[:end]
}

func countHits(trials []trial) (hits int) {
	for _, t := range trials {
		if t.hit {
			hits++
		}
	}
	return hits
}
