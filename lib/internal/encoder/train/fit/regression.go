package main

import (
	"math"

	"github.com/judge/judge/lib/internal/encoder"
)

// A vector is a language's weights, or the inputs that they multiply: encoder, embedded
// and bias for a short text, then the same for a long one.
type vector [6]float64

func vectorOf(in encoder.Inputs) vector {
	short := 1 - in.Length
	long := in.Length
	return vector{short * in.Encoder, short * in.Embedded, short, long * in.Encoder, long * in.Embedded, long}
}

// The weights are drawn toward a plain average, since some corners, such as long Korean
// mail, have few rows. pull is in rows' worth of log loss for each unit squared.
var prior = vector{0.5, 0.5, 0, 0.5, 0.5, 0}

const (
	pull  = 10
	steps = 5000
	rate  = 0.05
)

// bareWeight is what a row with no category counts for. Those sets, of Enron's mail and of
// spoken Korean, are the largest and the least like a user's messages, and both judges
// have seen other rows of the same source.
const bareWeight = 0.25

func fit(rows []*judged) encoder.Combination {
	byLanguage := map[encoder.Language][]*judged{}
	for _, j := range rows {
		byLanguage[j.inputs.Language] = append(byLanguage[j.inputs.Language], j)
	}
	combination := encoder.Combination{}
	for language, rows := range byLanguage {
		w := regress(rows)
		for i := range w {
			w[i] = math.Round(w[i]*100) / 100
		}
		combination[language] = encoder.Lengths{
			Short: encoder.Weights{Encoder: w[0], Embedded: w[1], Bias: w[2]},
			Long:  encoder.Weights{Encoder: w[3], Embedded: w[4], Bias: w[5]},
		}
	}
	return combination
}

// regress minimises the log loss by gradient descent.
func regress(rows []*judged) vector {
	w := prior
	for range steps {
		var gradient vector
		for _, j := range rows {
			x := vectorOf(j.inputs)
			var logOdds float64
			for i := range x {
				logOdds += w[i] * x[i]
			}
			miss := 1 / (1 + math.Exp(-logOdds))
			if j.Action {
				miss--
			}
			if j.Label == "" {
				miss *= bareWeight
			}
			for i := range x {
				gradient[i] += miss * x[i]
			}
		}
		for i := range w {
			w[i] -= rate * (gradient[i] + pull*(w[i]-prior[i])) / float64(len(rows))
		}
	}
	return w
}
