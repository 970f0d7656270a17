package learn

// No whole real mail is among the examples, so on one the mixer is guessing. The
// heads that learned from real sentences judge it better: what counts is the
// sentence that asks most, unless the mail is bulk. This file gives them a say.

// A plea is the sentence that asks most, and its log-odds of being a request.
type plea struct {
	sentence string
	score    float32
}

const noPlea = -4

// hear considers the sentence whose weights were summed last.
func (j *Judge) hear(sentence string, norm float32) {
	var score float32
	for _, h := range [...]int{headBare, headSecond, headAny} {
		score += (j.model.bias[h] + float32(j.sums[h])*j.model.scale[h]*norm) / 3
	}
	if score > j.plea.score && !j.Courteous() {
		j.plea = plea{sentence, score}
	}
}

// asRealMail moves the mixer's log-odds toward those heads', as far as the
// message is written like their sentences or is longer than the examples. It
// moves down by only half, since they know nothing of bills and alerts.
func (j *Judge) asRealMail(action float32) float32 {
	s, style := &j.scores, j.in[2*headStyle]*inputScale
	if s.sentences == 1 {
		return action + Chance(2*style+1)*(j.in[2*headBare+1]*inputScale-action)/2
	}
	gap := 1 + j.plea.score - action
	if gap < 0 {
		gap /= 2
	}
	bulk, say := j.bulk(), Chance(max(2*style+6, float32(s.sentences-12)))
	return action + say*(gap*Chance(-2*bulk)-max(0, bulk))
}

// bulk returns the log-odds that the message is a newsletter or the like. Length
// alone must never make it one, or a request in a long letter would be lost.
func (j *Judge) bulk() float32 {
	s := &j.scores
	if s.Bulk+s.Links == 0 {
		return -3
	}
	signs := 5*min(s.Bulk, 12) + min(s.Fragments, 30) + 2*min(max(s.sentences-15, 0), 20)
	return 1 + j.in[2*headBulk]*inputScale + float32(signs)/10
}

// hasLetters reports whether there are enough bare examples for asRealMail.
func hasLetters(examples []Example) bool {
	bare := 0
	for i := range examples {
		if !examples[i].labelled() {
			bare++
		}
	}
	return bare >= 1000 && bare < len(examples)
}
