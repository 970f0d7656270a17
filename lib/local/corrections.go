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
// a corrected one gets its category (see Duplicates). And corrections that keep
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

// learn sets the biases from the corrections, in order. It returns those that it
// could use, each with both its Category and its Action.
func (c *Classifier) learn(corrections []Example) (used []Example) {
	if len(corrections) == 0 {
		return nil
	}
	c.biases = map[group]bias{}
	for _, e := range corrections {
		m := prepared.New(&e.Message)
		category := slices.Index(c.names, e.Category)
		unknown := category < 0 && e.Category != ""
		if m.Body == "" || unknown {
			continue
		}
		r := c.readMessage(&m)
		if category < 0 {
			category = r.ifNone
			if e.Action {
				category = r.ifAction
			}
		}
		isAction := c.action[category]
		used = append(used, Example{Message: e.Message, Category: c.names[category], Action: isAction})

		g := groupOf(&m, r)
		saidAction := shift(r.p, c.biases[g].logOdds()) >= c.threshold
		switch {
		case g.sender == "": // nothing shows that the group's messages are related
		case saidAction && !isAction:
			c.biases[g] = max(c.biases[g]-1, -maxBias)
		case !saidAction && isAction:
			c.biases[g] = min(c.biases[g]+1, maxBias)
		}
	}
	return used
}

// Duplicates finds the corrected message that another is nearly the same as. It
// compares words and needs no weights, so it serves any preset. It is for package
// pipeline; a Classifier has its own.
type Duplicates struct {
	corrected []corrected
	postings  map[uint64][]posting // for each term, the corrections that have it
	searches  sync.Pool
}

type corrected struct {
	fingerprint feature.Fingerprint
	from        string
	category    string
	action      bool
	specifics   specifics
}

type posting struct{ index, weight int32 }

// A search is the scratch space of one Find.
type search struct {
	reader      *feature.Reader
	fingerprint feature.Fingerprint
	shared      []int32 // the weight in common with each correction
}

// How much of their weight two messages share when they are near-duplicates.
const (
	alike           = 0.7
	alikeFromSender = 0.55
)

// NewDuplicates indexes corrections, oldest first. Each needs both its Category
// and its Action.
func NewDuplicates(corrections []Example) *Duplicates {
	d := &Duplicates{postings: map[uint64][]posting{}}
	if len(corrections) == 0 {
		return d
	}
	d.searches.New = func() any {
		return &search{reader: feature.NewReader(), shared: make([]int32, len(d.corrected))}
	}
	reader := feature.NewReader()
	for i, e := range corrections {
		m := prepared.New(&e.Message)
		one := corrected{from: prose.Visible(m.From), category: e.Category, action: e.Action, specifics: specificsOf(&m)}
		reader.Fingerprint(feature.TextOf(&m), &one.fingerprint)
		for _, term := range one.fingerprint.Terms {
			d.postings[term.Hash] = append(d.postings[term.Hash], posting{index: int32(i), weight: int32(term.Weight)})
		}
		d.corrected = append(d.corrected, one)
	}
	return d
}

// Find returns the category of the corrected message that is most like m, and of
// equals the newest. An invitation has no near-duplicate: its calendar entry says
// what it is, and its words are the same for every meeting.
func (d *Duplicates) Find(m *prepared.Message) (category string, found bool) {
	if len(d.corrected) == 0 || m.Body == "" || m.Invitation != nil {
		return "", false
	}
	s := d.searches.Get().(*search)
	defer d.searches.Put(s)
	s.reader.Fingerprint(feature.TextOf(m), &s.fingerprint)
	clear(s.shared)
	for _, term := range s.fingerprint.Terms {
		for _, p := range d.postings[term.Hash] {
			s.shared[p.index] += min(p.weight, int32(term.Weight))
		}
	}
	from := prose.Visible(m.From)
	specificsOfMessage := sync.OnceValue(func() specifics { return specificsOf(m) })
	best := alikeFromSender
	for i, shared := range s.shared {
		if shared == 0 {
			continue
		}
		old := &d.corrected[i]
		likeness := 2 * float64(shared) / float64(s.fingerprint.Weight+old.fingerprint.Weight)
		if likeness < best {
			continue
		}
		sameSender := from != "" && strings.EqualFold(from, old.from)
		isAlike := (likeness >= alike || sameSender) && !old.differsInTrouble(&s.fingerprint)
		if isAlike && (old.action || old.specifics.cover(specificsOfMessage())) {
			best = likeness
			category = old.category
			found = true
		}
	}
	return category, found
}

// differsInTrouble tells "the backup failed" from "the backup finished": they
// share most of their words, but a correction of one says nothing of the other.
func (c *corrected) differsInTrouble(other *feature.Fingerprint) bool {
	if c.action {
		return other.Better(&c.fingerprint)
	}
	return other.Worse(&c.fingerprint)
}
