// Package local is the embedded classifier: a small trained model for English
// and Korean that needs no key, no network and a few microseconds a message.
//
// New returns a triage.Classifier with the built-in weights. Train makes
// weights for other categories, or from one's own messages.
package local

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/dates"
	"github.com/judge/judge/lib/local/internal/feature"
	"github.com/judge/judge/lib/local/internal/learn"
	"github.com/judge/judge/lib/triage"
)

// DefaultThreshold is the chance of action from which a message is given an
// action category, unless Options says otherwise.
const DefaultThreshold = 0.45

// Options set up a Classifier. The zero value is the built-in weights with the
// default preset.
type Options struct {
	// Weights are the built-in ones when nil.
	Weights *Weights
	// Preset must have the categories that the weights were trained for. It
	// may differ in which of them need action.
	Preset triage.Preset
	// Zone is for dates that name none. The default is the machine's.
	Zone *time.Location
	// Threshold, between 0 and 1, trades missed actions against false alerts:
	// lower misses fewer. Zero means DefaultThreshold.
	Threshold float64
	// Corrections are the user's own labels, oldest first. Similar messages
	// follow them. One whose category is not in the preset is ignored.
	Corrections []Example
}

// A Classifier is the embedded triage.Classifier.
type Classifier struct {
	names     []string
	trained   []bool // which categories needed action in training
	action    []bool // and which do in the preset
	zone      *time.Location
	threshold float64
	other     *language // for all but Korean
	korean    *language
}

// A language is a model, with judges to apply it.
type language struct {
	learn.Part
	judges sync.Pool
}

// New returns a Classifier, or an error if the preset does not fit the weights.
func New(o Options) (*Classifier, error) {
	if o.Weights == nil {
		o.Weights = Builtin()
	}
	if len(o.Preset.Categories) == 0 {
		o.Preset = triage.ScheduleEN()
	}
	if len(o.Weights.parts) == 0 {
		return nil, fmt.Errorf("the weights are empty; get them from Builtin, Load or Train")
	}
	if !(o.Threshold >= 0 && o.Threshold < 1) {
		return nil, fmt.Errorf("threshold %v is not between 0 and 1", o.Threshold)
	}
	first := o.Weights.parts[0]
	if names := o.Preset.Names(); !slices.Equal(slices.Sorted(slices.Values(names)), slices.Sorted(slices.Values(first.Categories))) {
		return nil, fmt.Errorf("the preset's categories (%s) are not those of the embedded classifier's weights (%s); "+
			"name a model with --backend, or make weights for this preset with `judge-classify train` and pass --weights",
			strings.Join(names, ", "), strings.Join(first.Categories, ", "))
	}
	c := &Classifier{
		names:     first.Categories,
		trained:   first.Action,
		action:    actionFlags(o.Preset, first.Categories),
		zone:      cmp.Or(o.Zone, time.Local),
		threshold: cmp.Or(o.Threshold, DefaultThreshold),
	}
	for _, part := range o.Weights.parts {
		l := &language{Part: part, judges: sync.Pool{New: func() any { return part.Model.NewJudge() }}}
		if part.Korean || c.korean == nil {
			c.korean = l
		}
		if !part.Korean || c.other == nil {
			c.other = l
		}
	}
	return c, nil
}

// Classify judges a message. It never fails, and may be called concurrently.
func (c *Classifier) Classify(_ context.Context, m triage.Message) (triage.Verdict, error) {
	text := textOf(&m)
	v := c.judge(text)
	c.heedInvitation(&v, m.Invitation)
	if v.Event = dates.Find(&m, text.Body, c.zone); v.Event != nil && (!v.Action || v.Category == triage.EventChange) {
		v.Event.Clear = false
	}
	v.Reason, v.Backend = shorten(v.Reason), "local"
	return v, nil
}

func (c *Classifier) judge(text feature.Text) triage.Verdict {
	if text.Body == "" {
		return c.blank()
	}
	l, korean := c.other, text.Korean()
	if korean {
		l = c.korean
	}
	j := l.judges.Get().(*learn.Judge)
	defer l.judges.Put(j)
	logOdds, chances := j.Read(text)
	p := c.weigh(learn.Chance(logOdds), chances)
	category := c.likeliest(chances, p >= c.threshold)
	v := c.verdict(category, p)
	v.Unsure = c.doubts(p) || korean != l.Korean || j.Foreign() && !l.Foreign
	v.Reason = j.Typical(category)
	if c.names[category] == triage.Request {
		v.Reason = j.Asking()
	}
	return v
}

// weigh turns scores into each category's chance, and returns the chance of the
// ones that need action.
func (c *Classifier) weigh(trainedAction float32, scores []float32) (p float64) {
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
	return math.Round(min(p, 1)*1000) / 1000
}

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

// The band of doubt reaches further down than up, since a missed action costs
// more than a false alert.
const (
	sureOfNone   = 0.12
	sureOfAction = 0.7
)

func (c *Classifier) doubts(p float64) bool {
	if p >= c.threshold {
		return p < sureOfAction
	}
	return p >= sureOfNone
}

func (c *Classifier) verdict(category int, p float64) triage.Verdict {
	return triage.Verdict{Category: c.names[category], Action: c.action[category], PAction: p}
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

func (c *Classifier) certain(category int, reason string) triage.Verdict {
	v := c.verdict(category, 0)
	if v.Reason = reason; v.Action {
		v.PAction = 1
	}
	return v
}

// heedInvitation lets a calendar entry say what a mail is, whatever its words.
func (c *Classifier) heedInvitation(v *triage.Verdict, invitation *triage.Invitation) {
	if invitation == nil {
		return
	}
	name, reason := triage.Appointment, "Invitation"
	if invitation.Cancelled {
		name, reason = triage.EventChange, "Cancelled"
	} else if invitation.Updated {
		name, reason = triage.EventChange, "Updated invitation"
	}
	if invitation.Title != "" {
		reason += ": " + invitation.Title
	}
	if category := slices.Index(c.names, name); category >= 0 {
		*v = c.certain(category, reason)
	}
}

// shorten makes a sentence one line of at most triage.MaxReason characters.
func shorten(sentence string) string {
	sentence = strings.ReplaceAll(sentence, "\n", " ")
	if len(sentence) <= triage.MaxReason || utf8.RuneCountInString(sentence) <= triage.MaxReason {
		return sentence
	}
	return string([]rune(sentence)[:triage.MaxReason-1]) + "…"
}
