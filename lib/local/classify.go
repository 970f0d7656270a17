package local

import (
	"context"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/dates"
	"github.com/judge/judge/lib/local/internal/feature"
	"github.com/judge/judge/lib/local/internal/learn"
	"github.com/judge/judge/lib/triage"
)

// Classify judges a message. It never fails, and may be called concurrently.
func (c *Classifier) Classify(_ context.Context, m triage.Message) (triage.Verdict, error) {
	text := textOf(&m)
	v, invited := c.invitation(m.Invitation)
	if !invited {
		v = c.judge(&m, text)
	}
	if v.Event = dates.Find(&m, text.Body, c.zone); v.Event != nil && (!v.Action || v.Category == triage.EventChange) {
		v.Event.Clear = false
	}
	v.Reason, v.Backend = shorten(v.Reason), "local"
	return v, nil
}

func (c *Classifier) judge(m *triage.Message, text feature.Text) triage.Verdict {
	if text.Body == "" {
		return c.blank()
	}
	o := c.read(text)
	unaided := c.decide(o)
	if c.memory == nil {
		return unaided
	}
	if category, found := c.memory.recall(m, text); found {
		return c.follow(o, category)
	}
	o.p = round(shift(o.p, c.memory.leans[kind{sourceOf(m), o.ifAction}].logOdds()))
	v := c.decide(o)
	// Corrections of other messages may quiet this one, but never hide it.
	v.Unsure = v.Unsure || !v.Action && (unaided.Action || unaided.Unsure)
	return v
}

// An opinion is what the model makes of a text.
type opinion struct {
	p float64 // the chance of action
	// The likeliest category among those that need action and those that do not,
	// and the sentence that speaks for each.
	ifAction, ifNone   int
	forAction, forNone string
	foreign            bool // in a language that the model was not taught
}

func (c *Classifier) read(text feature.Text) opinion {
	l, korean := c.other, text.Korean()
	if korean {
		l = c.korean
	}
	j := l.judges.Get().(*learn.Judge)
	defer l.judges.Put(j)
	logOdds, chances := j.Read(text)
	o := opinion{p: c.weigh(learn.Chance(logOdds), chances), foreign: korean != l.Korean || j.Foreign() && !l.Foreign}
	o.ifAction, o.ifNone = c.likeliest(chances, true), c.likeliest(chances, false)
	o.forAction, o.forNone = j.Typical(o.ifAction), j.Typical(o.ifNone)
	if o.ifAction == c.request {
		o.forAction = j.Asking()
	}
	return o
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

func (c *Classifier) decide(o opinion) triage.Verdict {
	category, reason, unsure := o.ifNone, o.forNone, o.p >= sureOfNone
	if o.p >= c.threshold {
		category, reason, unsure = o.ifAction, o.forAction, o.p < sureOfAction
	}
	return triage.Verdict{
		Category: c.names[category], Action: c.action[category], PAction: o.p,
		Unsure: unsure || o.foreign, Reason: reason,
	}
}

// The band of doubt reaches further down than up, since a missed action costs
// more than a false alert.
const (
	sureOfNone   = 0.1
	sureOfAction = 0.7
)

// follow gives a message the category of a corrected one that is much the same.
func (c *Classifier) follow(o opinion, category int) triage.Verdict {
	if c.action[category] {
		return c.certain(category, o.forAction)
	}
	return c.certain(category, o.forNone)
}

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
	name, reason := triage.Appointment, "Invitation"
	switch {
	case in == nil:
		return v, false
	case in.Cancelled:
		name, reason = triage.EventChange, "Cancelled"
	case in.Updated:
		name, reason = triage.EventChange, "Updated invitation"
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

// shorten makes a sentence one line of at most triage.MaxReason characters.
func shorten(sentence string) string {
	sentence = strings.ReplaceAll(sentence, "\n", " ")
	if len(sentence) <= triage.MaxReason || utf8.RuneCountInString(sentence) <= triage.MaxReason {
		return sentence
	}
	return string([]rune(sentence)[:triage.MaxReason-1]) + "…"
}
