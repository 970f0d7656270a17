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

// Name is the Backend of the embedded classifier's verdicts.
const Name = "local"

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

// Check returns the error that New would. It does not read the built-in weights,
// so a program that only checks settings need not carry them.
func (o Options) Check() error {
	if !(o.Threshold >= 0 && o.Threshold < 1) { // NaN too
		return fmt.Errorf("threshold %v is not between 0 and 1", o.Threshold)
	}
	builtin := triage.ScheduleEN().Names()
	trained := builtin
	if o.Weights != nil {
		if len(o.Weights.parts) == 0 {
			return errors.New("the weights are empty; get them from Builtin, Load or Train")
		}
		trained = o.Weights.parts[0].Categories
	}
	wanted := builtin
	if len(o.Preset.Categories) > 0 {
		wanted = o.Preset.Names()
	}
	if !slices.Equal(slices.Sorted(slices.Values(wanted)), slices.Sorted(slices.Values(trained))) {
		return fmt.Errorf("the preset's categories (%s) are not those of the embedded classifier's weights (%s); "+
			"name a model with --backend, "+
			"or make weights for this preset with `judge-classify train` and pass --weights",
			strings.Join(wanted, ", "), strings.Join(trained, ", "))
	}
	return nil
}

// A Classifier is the embedded triage.Classifier.
type Classifier struct {
	names     []string
	trained   []bool // which categories needed action in training
	action    []bool // and which do in the preset
	request   int    // the place of that category, or -1
	alarming  [2]int // and those of alert and deadline
	zone      *time.Location
	threshold float64
	other     *language // for all but Korean
	korean    *language

	lessons []Lesson
	biases  map[group]bias // nil without lessons
}

// A language is a model, with scratch space for applying it.
type language struct {
	learn.Part
	scorers sync.Pool
}

// New returns a Classifier, or an error if the preset does not fit the weights.
func New(o Options) (*Classifier, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	if o.Weights == nil {
		o.Weights = Builtin()
	}
	if len(o.Preset.Categories) == 0 {
		o.Preset = triage.ScheduleEN()
	}
	first := o.Weights.parts[0]
	c := &Classifier{
		names:     first.Categories,
		trained:   first.Action,
		action:    actionFlags(o.Preset, first.Categories),
		request:   slices.Index(first.Categories, triage.Request),
		alarming:  [2]int{slices.Index(first.Categories, triage.Alert), slices.Index(first.Categories, triage.Deadline)},
		zone:      cmp.Or(o.Zone, time.Local),
		threshold: cmp.Or(o.Threshold, DefaultThreshold),
	}
	for _, part := range o.Weights.parts {
		l := &language{Part: part, scorers: sync.Pool{New: func() any { return part.Model.NewScorer() }}}
		if part.Korean || c.korean == nil {
			c.korean = l
		}
		if !part.Korean || c.other == nil {
			c.other = l
		}
	}
	var lessons []Lesson
	for _, e := range o.Corrections {
		if e.Category == "" || slices.Contains(c.names, e.Category) {
			lessons = append(lessons, c.Study(e))
		}
	}
	return c.Taught(lessons), nil
}
