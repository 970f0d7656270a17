package rubric

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"iter"
)

// A Policy turns ratings into a decision. Start from [DefaultPolicy]: zero is
// a value in every field, not "unset". It is the scoring part of a policy file:
// the file's caps and other contact rules are judge-score's, so reading such a file
// into a Policy is an error.
type Policy struct {
	Name       string       `json:"name"`
	Weights    PerDimension `json:"weights"`  // they total 100
	Minimums   PerDimension `json:"minimums"` // ratings, from 0 to 4
	Thresholds Thresholds   `json:"thresholds"`
}

// PerDimension holds one number for each dimension.
type PerDimension struct {
	RecipientValue int `json:"recipient_value"`
	Relevance      int `json:"relevance"`
	Timing         int `json:"timing"`
	Actionability  int `json:"actionability"`
	BusinessFit    int `json:"business_fit"`
}

// All yields the id of each dimension with its number, in the rubric's order.
func (p PerDimension) All() iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for i, n := range p.vector() {
			if !yield(dimensions[i].ID, n) {
				return
			}
		}
	}
}

// A vector has a number for each dimension, in the order of their table.
type vector [dimensionCount]int

func (p PerDimension) vector() vector {
	return vector{p.RecipientValue, p.Relevance, p.Timing, p.Actionability, p.BusinessFit}
}

func (v vector) perDimension() PerDimension {
	return PerDimension{RecipientValue: v[0], Relevance: v[1], Timing: v[2], Actionability: v[3], BusinessFit: v[4]}
}

// Thresholds are the lowest scores that earn a decision. Under Revise, the
// decision is hold.
type Thresholds struct {
	Send   float64 `json:"send"`
	Revise float64 `json:"revise"`
}

// A PolicyID says which policy made a result. The hash covers the rules, and
// not the name.
type PolicyID struct {
	Name string `json:"name"`
	Hash string `json:"hash"`
}

// DefaultPolicy returns policy 0.1. Its weights are a hypothesis: they were not
// fitted to outcomes.
func DefaultPolicy() Policy {
	return Policy{
		Name:       "default",
		Weights:    PerDimension{RecipientValue: 35, Relevance: 25, Timing: 15, Actionability: 15, BusinessFit: 10},
		Minimums:   PerDimension{RecipientValue: 3, Relevance: 3, Timing: 2, Actionability: 3, BusinessFit: 2},
		Thresholds: Thresholds{Send: 80, Revise: 60},
	}
}

func (p Policy) id() PolicyID {
	rules := fmt.Sprint(Version, p.Weights.vector(), p.Minimums.vector(), p.Thresholds.Send, p.Thresholds.Revise)
	sum := sha256.Sum256([]byte(rules))
	return PolicyID{Name: p.Name, Hash: hex.EncodeToString(sum[:6])}
}

// validate names every fault by its key in a policy file.
func (p Policy) validate() error {
	var faults []error
	within := func(key string, value, most float64) {
		if !(value >= 0 && value <= most) { // so written that NaN fails
			faults = append(faults, fmt.Errorf("%s: is %v; use a number from 0 to %v", key, value, most))
		}
	}
	weights := p.Weights.vector()
	minimums := p.Minimums.vector()
	total := 0
	for i := range dimensions {
		within("weights."+dimensions[i].ID, float64(weights[i]), 100)
		within("minimums."+dimensions[i].ID, float64(minimums[i]), topRating)
		total += weights[i]
	}
	if total != 100 {
		faults = append(faults, fmt.Errorf(
			"weights: %v total %d; make them total 100 (one that is left out keeps its default)", weights, total))
	}
	within("thresholds.send", p.Thresholds.Send, 100)
	within("thresholds.revise", p.Thresholds.Revise, 100)
	if p.Thresholds.Revise > p.Thresholds.Send {
		faults = append(faults, fmt.Errorf(
			"thresholds.revise: %v is over thresholds.send (%v); lower it", p.Thresholds.Revise, p.Thresholds.Send))
	}
	return errors.Join(faults...)
}
