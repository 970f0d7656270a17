package local

import (
	"context"
	"math"
	"slices"

	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/local/internal/feature"
	"github.com/judge/judge/lib/local/internal/learn"
	"github.com/judge/judge/lib/triage"
)

// Classify judges a message. It never fails, and may be called concurrently.
func (c *Classifier) Classify(_ context.Context, m triage.Message) (triage.Verdict, error) {
	message := prepared.New(&m)
	opinion := c.Assess(&message)
	v := opinion.Verdict
	if category, found := c.Duplicate(&message); found {
		v = c.certain(slices.Index(c.names, category), "")
		v.Reason = opinion.Reason(v.Action)
	} else {
		message.DoubtUnread(&v)
	}
	v.Backend = Name
	message.Complete(&v, c.zone)
	return v, nil
}

// An Opinion is what the weights make of a message.
type Opinion struct {
	// Verdict has no date or backend yet, and its reason may be of any length.
	Verdict triage.Verdict

	reading   reading
	fromWords bool
}

// Reason returns the sentence that speaks most for action, or most against it.
func (o *Opinion) Reason(action bool) string {
	if action {
		return o.reading.forAction
	}
	return o.reading.forNone
}

// Request returns the sentence that asks most, however weakly.
func (o *Opinion) Request() string { return o.reading.request }

// Assess is the part of Classify that applies the weights. It is for package
// pipeline, which looks for near-duplicates and dates on behalf of every backend.
func (c *Classifier) Assess(m *prepared.Message) Opinion {
	v, settled := c.invitation(m.Invitation)
	if !settled && m.Body == "" {
		v = c.blank()
		settled = true
	}
	if settled {
		return Opinion{Verdict: v, reading: reading{forAction: v.Reason, forNone: v.Reason}}
	}
	r := c.readMessage(m)
	return c.conclude(m, r, groupOf(m, r))
}

// conclude applies the threshold, and the bias that corrections have given a group.
func (c *Classifier) conclude(m *prepared.Message, r reading, g group) Opinion {
	v := c.decide(r)
	if c.biases != nil {
		wasListed := v.Action || v.Unsure
		r.p = round(shift(r.p, c.biases[g].logOdds()))
		v = c.decide(r)
		// Corrections of other messages may silence this one, but it stays listed.
		if wasListed && !v.Action {
			v.Unsure = true
		}
	}
	if !v.Action && !v.Unsure {
		v.Unsure = m.HidesTrouble() || m.EndsWithOrder() || c.buriesAction(m, r)
	}
	return Opinion{Verdict: v, reading: r, fromWords: true}
}

// A reading is the model's scores for a text.
type reading struct {
	logOdds  float64 // of the categories that needed action in training
	p        float64 // the chance of those that do in the preset
	longBulk float64 // and that it is a newsletter or the like
	// The likeliest category among those that need action and those that do not,
	// and the sentence that speaks for each.
	ifAction, ifNone   int
	forAction, forNone string
	korean             bool
	foreign            bool   // in a language that the model was not taught
	request            string // the sentence that asks most
	// alarming are the sentences most like an alert and a deadline.
	alarming [2]string
}

func (c *Classifier) read(text feature.Text) reading {
	korean := text.Korean()
	lang := c.other
	if korean {
		lang = c.korean
	}
	scorer := lang.scorers.Get().(*learn.Scorer)
	defer lang.scorers.Put(scorer)
	logOdds, chances := scorer.Read(text)

	r := reading{logOdds: float64(logOdds), korean: korean, longBulk: float64(scorer.LongBulk())}
	r.p = c.weigh(learn.Sigmoid(logOdds), chances)
	r.foreign = korean != lang.Korean || (scorer.Foreign() && !lang.Foreign)
	r.ifAction = c.likeliest(chances, true)
	if c.request >= 0 && c.action[c.request] && scorer.RequestOutweighs(r.ifAction) {
		r.ifAction = c.request
	}
	r.ifNone = c.likeliest(chances, false)
	r.forAction = scorer.Typical(r.ifAction)
	r.forNone = scorer.Typical(r.ifNone)
	for i, category := range c.alarming {
		if category >= 0 {
			r.alarming[i] = scorer.Typical(category)
		}
	}
	r.request = scorer.StrongestRequest()
	if r.ifAction == c.request {
		r.forAction = r.request
	}
	return r
}

// weigh turns scores into each category's chance, and returns the chance of the
// ones that need action.
func (c *Classifier) weigh(trainedAction float32, scores []float32) (p float64) {
	if !slices.Contains(c.trained, false) {
		trainedAction = 1
	}
	learn.Softmax(scores, c.trained, true)
	learn.Softmax(scores, c.trained, false)
	for i := range scores {
		if c.trained[i] {
			scores[i] *= trainedAction
		} else {
			scores[i] *= 1 - trainedAction
		}
		if c.action[i] {
			p += float64(scores[i])
		}
	}
	return round(min(p, 1))
}

func round(p float64) float64 { return math.Round(p*1000) / 1000 }

// likeliest picks among the categories that need action, or that do not.
func (c *Classifier) likeliest(chances []float32, action bool) int {
	best := 0
	for i, chance := range chances {
		if c.action[i] == action && (c.action[best] != action || chance > chances[best]) {
			best = i
		}
	}
	return best
}

func (c *Classifier) decide(r reading) triage.Verdict {
	category := r.ifNone
	reason := r.forNone
	unsure := r.p >= sureOfNone
	if r.p >= c.threshold {
		category = r.ifAction
		reason = r.forAction
		unsure = r.p < sureOfAction
	}
	return triage.Verdict{
		Category: c.names[category], Action: c.action[category], PAction: r.p,
		Unsure: unsure || r.foreign, Reason: reason,
	}
}

// The band of doubt reaches further down than up, since a missed action costs
// more than a false alert.
const (
	sureOfNone   = 0.1
	sureOfAction = 0.7
)

// blank is the verdict on a message without words: noise, or failing that the
// last category that needs no action.
func (c *Classifier) blank() triage.Verdict {
	category := slices.Index(c.names, triage.Noise)
	for i := len(c.names) - 1; category < 0; i-- {
		if !c.action[i] || i == 0 {
			category = i
		}
	}
	return c.certain(category, "The message has no text.")
}

// invitation lets a calendar entry say what a mail is, whatever its words, if
// the preset has the category for it.
func (c *Classifier) invitation(in *triage.Invitation) (v triage.Verdict, ok bool) {
	name := triage.Appointment
	reason := "Invitation"
	switch {
	case in == nil || in.IsAnswer():
		return v, false
	case in.Cancelled:
		name = triage.EventChange
		reason = "Cancelled"
	case in.IsBooking():
		reason = "Booking"
	case in.Updated:
		name = triage.EventChange
		reason = "Updated invitation"
	}
	if in.Title != "" {
		reason += ": " + in.Title
	}
	if category := slices.Index(c.names, name); category >= 0 {
		return c.certain(category, reason), true
	}
	return v, false
}

func (c *Classifier) certain(category int, reason string) triage.Verdict {
	v := triage.Verdict{Category: c.names[category], Action: c.action[category], Reason: reason}
	if v.Action {
		v.PAction = 1
	}
	return v
}
