// Package local is the embedded classifier: a small trained model for English
// and Korean that needs no key, no network and a few microseconds a message.
//
// New returns a triage.Classifier with the built-in weights. Train makes
// weights for other categories, or from one's own messages.
package local

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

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
	// follow them. One whose category is not in the preset is ignored; one
	// with none gets the likeliest category that fits its Action.
	Corrections []Example
}

// A Classifier is the embedded triage.Classifier.
type Classifier struct {
	names     []string
	trained   []bool // which categories needed action in training
	action    []bool // and which do in the preset
	request   int    // the place of that category, or -1
	zone      *time.Location
	threshold float64
	other     *language // for all but Korean
	korean    *language
	memory    *memory // nil without corrections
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
		return nil, errors.New("the weights are empty; get them from Builtin, Load or Train")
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
		request:   slices.Index(first.Categories, triage.Request),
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
	c.learn(o.Corrections)
	return c, nil
}
