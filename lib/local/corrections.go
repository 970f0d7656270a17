package local

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/internal/language/prose"
	"github.com/judge/judge/lib/internal/verdict/people"
	"github.com/judge/judge/lib/local/internal/feature"
	"github.com/judge/judge/lib/triage"
)

// The user's corrections teach in two ways. A message that is nearly the same as
// a corrected one gets its category (see Duplicate). And corrections that keep
// pointing one way bias the model that way for their group.

// A group is the messages of one sender in one source that would get one action category.
type group struct {
	source, sender string
	category       int
}

func groupOf(m *prepared.Message, r reading) group {
	return group{source: cmp.Or(m.Source, triage.DefaultSource), sender: people.One(m.From).ID(), category: r.ifAction}
}

// A bias counts the missed actions of a group, less its false alerts.
type bias int

const (
	// toleratedBias moves nothing, so that a stray correction reaches only its
	// own near-duplicates.
	toleratedBias = 2
	maxBias       = 10
	// biasStep is the log odds that each further correction adds.
	biasStep = 0.25
)

func (b bias) logOdds() float64 {
	tolerated := max(-toleratedBias, min(toleratedBias, b))
	return biasStep * float64(b-tolerated)
}

// shift adds log odds to a probability.
func shift(p, logOdds float64) float64 {
	odds := p * math.Exp(logOdds)
	return odds / (odds + 1 - p)
}

// A Lesson is what a correction teaches. Working that out costs as much as judging the
// message, so package pipeline, which it is for, keeps its lessons in the state file.
type Lesson struct {
	Category string
	Action   bool

	// These are for near-duplicates.
	From        string
	Fingerprint feature.Fingerprint
	Specifics   specifics

	// These are the message's group, and its chance of action by the weights alone. Sender
	// is empty if the lesson biases no group.
	Source, Sender string
	IfAction       int
	P              float64
}

// Study reads a correction. One with no category gets the likeliest that fits its Action.
// One with a category that the weights lack reaches only its near-duplicates.
func (c *Classifier) Study(e Example) Lesson {
	m := prepared.New(&e.Message)
	l := Lesson{Category: e.Category, Action: e.Action}
	if m.Body == "" {
		return l
	}
	l.From = prose.Visible(m.From)
	l.Fingerprint = fingerprintOf(&m)
	l.Specifics = specificsOf(&m)

	r := c.readMessage(&m)
	category := slices.Index(c.names, e.Category)
	switch {
	case e.Category == "" && e.Action:
		category = r.ifAction
	case e.Category == "":
		category = r.ifNone
	case category < 0:
		return l
	}
	l.Category = c.names[category]
	l.Action = c.action[category]
	g := groupOf(&m, r)
	l.Source = g.source
	l.Sender = g.sender
	l.IfAction = g.category
	l.P = r.p
	return l
}

// Taught returns the classifier that has had these lessons, oldest first, and no others.
func (c *Classifier) Taught(lessons []Lesson) *Classifier {
	taught := *c
	taught.lessons = lessons
	taught.biases = nil
	if len(lessons) > 0 {
		taught.biases = map[group]bias{}
	}
	for i := range lessons {
		l := &lessons[i]
		g := group{source: l.Source, sender: l.Sender, category: l.IfAction}
		saidAction := shift(l.P, taught.biases[g].logOdds()) >= c.threshold
		switch {
		case g.sender == "": // nothing shows that the group's messages are related
		case saidAction && !l.Action:
			taught.biases[g] = max(taught.biases[g]-1, -maxBias)
		case !saidAction && l.Action:
			taught.biases[g] = min(taught.biases[g]+1, maxBias)
		}
	}
	return &taught
}

// How much of their weight two messages share when they are near-duplicates.
const (
	alike           = 0.7
	alikeFromSender = 0.55
)

var readers sync.Pool // of *feature.Reader

func fingerprintOf(m *prepared.Message) feature.Fingerprint {
	reader, ok := readers.Get().(*feature.Reader)
	if !ok {
		reader = feature.NewReader()
	}
	defer readers.Put(reader)
	return reader.Fingerprint(feature.TextOf(m))
}

// Duplicate returns the category of the corrected message that is most like m, and of
// equals the newest. An invitation has no near-duplicate: its calendar entry says
// what it is, and its words are the same for every meeting.
func (c *Classifier) Duplicate(m *prepared.Message) (category string, found bool) {
	if len(c.lessons) == 0 || m.Body == "" || m.Invitation != nil {
		return "", false
	}
	probe := feature.NewProbe(new(fingerprintOf(m)))
	from := prose.Visible(m.From)
	specificsOfMessage := sync.OnceValue(func() specifics { return specificsOf(m) })
	best := alikeFromSender
	for i := range c.lessons {
		l := &c.lessons[i]
		least := best
		if from == "" || !strings.EqualFold(from, l.From) {
			least = max(least, alike)
		}
		likeness := probe.Likeness(&l.Fingerprint, least)
		if likeness < least || l.differsInTrouble(probe.Fingerprint) {
			continue
		}
		if l.Action || l.Specifics.cover(specificsOfMessage()) {
			best = likeness
			category = l.Category
			found = true
		}
	}
	return category, found
}

// differsInTrouble tells "the backup failed" from "the backup finished": they
// share most of their words, but a correction of one says nothing of the other.
func (l *Lesson) differsInTrouble(other *feature.Fingerprint) bool {
	if l.Action {
		return other.Better(&l.Fingerprint)
	}
	return other.Worse(&l.Fingerprint)
}
