package local

import "github.com/judge/judge/lib/triage"

// These are for package pipeline, which weighs who wrote a message together with its words.

// SureOfNone is the chance of action below which a verdict is sure.
const SureOfNone = sureOfNone

// ActionCategory returns the category that a message has if it needs action. fromWords is
// false if an invitation or the lack of any text has settled the matter.
func (c *Classifier) ActionCategory(o *Opinion) (category string, fromWords bool) {
	if !o.fromWords {
		return c.names[c.likeliest(make([]float32, len(c.names)), true)], false
	}
	return c.names[o.reading.ifAction], true
}

// Reweigh returns an opinion's verdict at another chance of action. It stays unsure
// if it was so for another reason than its chance.
func (c *Classifier) Reweigh(o *Opinion, p float64) triage.Verdict {
	r := o.reading
	r.p = p
	v := c.decide(r)
	hadOtherDoubt := o.Verdict.Unsure && o.Verdict.PAction < sureOfNone
	v.Unsure = v.Unsure || (hadOtherDoubt && !v.Action)
	return v
}
