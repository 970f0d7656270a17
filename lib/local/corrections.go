package local

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/judge/judge/lib/local/internal/feature"
	"github.com/judge/judge/lib/triage"
)

// A memory holds the user's corrections, which teach in two ways. A message
// that is nearly the same as a corrected one gets its category. And corrections
// that keep pointing one way make the model lean that way for their kind.
type memory struct {
	corrected []corrected
	holders   map[uint64][]holder // the corrections that have each term
	leans     map[kind]lean
	searches  sync.Pool
}

type corrected struct {
	gist     feature.Gist
	from     string
	category int
	action   bool
}

type holder struct{ index, weight int32 }

// A kind is the messages of one source that would get one action category.
type kind struct {
	source   string
	category int
}

// A lean counts the missed actions of a kind, less its false alerts.
type lean int

// logOdds is zero for the first few, so that a stray correction moves nothing
// but its own near-duplicates.
func (l lean) logOdds() float64 {
	const free, step = 2, 0.25
	return step * float64(l-max(-free, min(free, l)))
}

const steepestLean = 10

func shift(p, logOdds float64) float64 {
	odds := p * math.Exp(logOdds)
	return odds / (odds + 1 - p)
}

func sourceOf(m *triage.Message) string { return cmp.Or(m.Source, triage.DefaultSource) }

// learn goes through the corrections in order.
func (c *Classifier) learn(corrections []Example) {
	if len(corrections) == 0 {
		return
	}
	mem := &memory{holders: map[uint64][]holder{}, leans: map[kind]lean{}}
	mem.searches.New = func() any { return &search{reader: feature.NewReader(), shared: make([]int32, len(mem.corrected))} }
	reader := feature.NewReader()
	for _, e := range corrections {
		text, category := textOf(&e.Message), slices.Index(c.names, e.Category)
		if text.Body == "" || category < 0 && e.Category != "" {
			continue
		}
		o := c.read(text)
		if category < 0 {
			if category = o.ifNone; e.Action {
				category = o.ifAction
			}
		}
		one := corrected{from: e.Message.From, category: category, action: c.action[category]}
		reader.Gist(text, &one.gist)
		mem.add(one)

		k := kind{sourceOf(&e.Message), o.ifAction}
		if said := shift(o.p, mem.leans[k].logOdds()) >= c.threshold; said && !one.action {
			mem.leans[k] = max(mem.leans[k]-1, -steepestLean)
		} else if !said && one.action {
			mem.leans[k] = min(mem.leans[k]+1, steepestLean)
		}
	}
	c.memory = mem
}

func (mem *memory) add(one corrected) {
	for _, t := range one.gist.Terms {
		mem.holders[t.Hash] = append(mem.holders[t.Hash], holder{int32(len(mem.corrected)), int32(t.Weight)})
	}
	mem.corrected = append(mem.corrected, one)
}

// A search is the space that recall works in.
type search struct {
	reader *feature.Reader
	gist   feature.Gist
	shared []int32 // the weight in common with each correction
}

// How much of their weight two messages share when they are near-duplicates.
const (
	alike           = 0.7
	alikeFromSender = 0.55
)

// recall finds the corrected message that is most like this one, and of equals
// the newest. It passes over one that differs in whether anything is wrong.
func (mem *memory) recall(m *triage.Message, text feature.Text) (category int, found bool) {
	s := mem.searches.Get().(*search)
	defer mem.searches.Put(s)
	s.reader.Gist(text, &s.gist)
	clear(s.shared)
	for _, t := range s.gist.Terms {
		for _, h := range mem.holders[t.Hash] {
			s.shared[h.index] += min(h.weight, int32(t.Weight))
		}
	}
	best := alikeFromSender
	for i, shared := range s.shared {
		if shared == 0 {
			continue
		}
		old := &mem.corrected[i]
		likeness := 2 * float64(shared) / float64(s.gist.Weight+old.gist.Weight)
		switch {
		case likeness < best, likeness < alike && (m.From == "" || !strings.EqualFold(m.From, old.from)):
		case old.action && s.gist.Better(&old.gist), !old.action && s.gist.Worse(&old.gist):
		default:
			best, category, found = likeness, old.category, true
		}
	}
	return category, found
}
