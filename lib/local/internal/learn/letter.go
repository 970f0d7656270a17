package learn

import "github.com/judge/judge/lib/local/internal/feature"

// asLetter revises the log-odds of action for a message of several sentences.
//
// No whole real mail is among the examples, so on one the mixer is guessing, and
// the heads that learned from real sentences judge better: what counts is the
// most asking sentence, unless the mail is bulk. This moves the answer toward
// theirs as far as the message is written like those sentences. It moves down by
// only half, as they know nothing of bills and alerts.
func asLetter(action float32, in []float32, shape feature.Shape) float32 {
	whole := func(head int) float32 { return in[2*head] * inputScale }
	best := func(head int) float32 { return in[2*head+1] * inputScale }

	gap := 1 + (2*best(headBare)+best(headSecond)+best(headAny))/4 - action
	if gap < 0 {
		gap /= 2
	}
	bulk := 1 + whole(headBulk) + float32(min(shape.Bulk, 12))/2 + float32(min(shape.Fragments, 30))/10
	alike := Chance(2 * (whole(headStyle) + 3))
	return action + alike*(gap*Chance(-2*bulk)-max(0, bulk))
}

// hasLetters reports whether there are enough bare examples for asLetter.
func hasLetters(examples []Example) bool {
	bare := 0
	for i := range examples {
		if !examples[i].labelled() {
			bare++
		}
	}
	return bare >= 1000 && bare < len(examples)
}
