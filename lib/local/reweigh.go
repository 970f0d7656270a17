package local

import "github.com/judge/judge/lib/triage"

// These are for package pipeline, which weighs who wrote a message together with its words.

// ActionCategory returns the category that a message has if it needs action. fromWords is
// false if an invitation or the lack of any text has settled the matter.
func (c *Classifier) ActionCategory(o *Opinion) (category string, fromWords bool) {
	if !o.fromWords {
		return c.names[c.likeliest(make([]float32, len(c.names)), true)], false
	}
	return c.names[o.reading.ifAction], true
}

// Reweigh returns an opinion's verdict at another chance of action. It stays unsure if it
// was so for another reason than its chance, unless that is its language and anyLanguage is set.
func (c *Classifier) Reweigh(o *Opinion, p float64, anyLanguage bool) triage.Verdict {
	r := o.reading
	hadOtherDoubt := o.Verdict.Unsure && !c.decide(r).Unsure
	r.p = p
	r.foreign = r.foreign && !anyLanguage
	v := c.decide(r)
	v.Unsure = v.Unsure || (hadOtherDoubt && !v.Action)
	return v
}
