package rubric

import (
	"fmt"
	"slices"
)

// A Path is the least change that turns a result into Send. It says what to
// improve in the message, not what to claim about it.
type Path struct {
	// Resolve lists the missing fields, the checks that did not pass, and the
	// dimensions that have no rating.
	Resolve []string `json:"resolve"`
	// Raise is the fewest rating steps. Among equals it has the highest score,
	// and then favours the dimensions that come first.
	Raise []Step `json:"raise"`
	// Score is the score after all that. It is nil while a rating is absent,
	// and Raise is then what is needed even if that rating proves to be 4.
	Score *float64 `json:"score"`
}

// A Step raises one rating.
type Step struct {
	Dimension string `json:"dimension"`
	From      int    `json:"from"`
	To        int    `json:"to"`
}

// advise completes the path, and says each step of it in words.
func (s *Scorer) advise(r *Result, ratings vector) {
	if r.PathToSend == nil {
		r.PathToSend = &Path{}
	}
	path := r.PathToSend
	goal := s.goal(ratings)
	for i, from := range ratings {
		d := &dimensions[i]
		to := goal[i]
		if from != unrated && to > from {
			path.Raise = append(path.Raise, Step{Dimension: d.ID, From: from, To: to})
			r.RequiredChanges = append(r.RequiredChanges, fmt.Sprintf(
				"Raise %s from %d to %d, so that this is true: %s", d.ID, from, to, d.Anchors[to]))
		}
	}
	if !slices.Contains(ratings[:], unrated) {
		path.Score = new(s.total(goal))
	}
}

// goal returns the nearest ratings that earn Send. Every path must meet the
// minimums. After that a step is worth its weight wherever it is taken, so
// always taking the heaviest is both the shortest way and the best of its
// length. It ends, because top ratings score 100.
func (s *Scorer) goal(ratings vector) vector {
	for i, rating := range ratings {
		if rating == unrated {
			rating = topRating
		}
		ratings[i] = max(rating, s.minimums[i])
	}
	for s.total(ratings) < s.thresholds.Send {
		best := -1
		for i, rating := range ratings {
			if rating < topRating && (best < 0 || s.weights[i] > s.weights[best]) {
				best = i
			}
		}
		ratings[best]++
	}
	return ratings
}
