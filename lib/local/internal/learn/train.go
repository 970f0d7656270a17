package learn

import (
	"cmp"
	"math"
	"slices"

	"github.com/judge/judge/lib/local/internal/feature"
)

// An Example is a text and the truth about it.
type Example struct {
	Text     feature.Text
	Category int // negative when only Action is known
	Action   bool
	// Disputed says that a second opinion disagrees with Action.
	Disputed bool
	// Bulk says that many such texts in one message would still be no action.
	Bulk bool
}

func (e *Example) labelled() bool { return e.Category >= 0 }

// A document is an example whose features are numbered.
type document struct {
	*Example
	features []int32 // of each sentence in turn, then of the envelope
	ends     []int   // of the sentences, in features
	links    int
	fold     int
}

// A corpus is a set of documents and the features in them.
type corpus struct {
	docs   []*document
	ids    []feature.ID
	counts []int32
}

const folds = 5

// mostBuckets keeps a table to 1 MiB, which loses nothing that shows.
const mostBuckets = 1 << 15

// longestDocument bounds the features that training reads from one example.
const longestDocument = 20_000

func newCorpus(examples []Example) *corpus {
	c := new(corpus)
	numbers := map[feature.ID]int32{}
	r := feature.NewReader()
	for i := range examples {
		d := &document{Example: &examples[i], fold: Fold(examples[i].Text, 0, folds)}
		add := func(ids []feature.ID) {
			for _, id := range ids {
				n, ok := numbers[id]
				if !ok {
					n = int32(len(c.ids))
					numbers[id] = n
					c.ids, c.counts = append(c.ids, id), append(c.counts, 0)
				}
				c.counts[n]++
				d.features = append(d.features, n)
			}
		}
		r.Reset(d.Text)
		for sentence, ids := r.Next(); sentence != "" && len(d.features) < longestDocument; sentence, ids = r.Next() {
			add(ids)
			d.ends = append(d.ends, len(d.features))
		}
		add(r.Envelope())
		d.links = r.Links()
		c.docs = append(c.docs, d)
	}
	return c
}

// Fold assigns a text to one of n parts by how it starts, which keeps most
// near-duplicates together. Another salt gives another division.
func Fold(t feature.Text, salt uint64, n int) int {
	r := random(salt)
	for _, c := range []byte(t.Body[:min(len(t.Body), 32)]) {
		r = random(r.next() + uint64(c))
	}
	return int(r.next() % uint64(n))
}

// Train returns a model for categories of which groups says whether each needs
// action. The same examples in the same order give the same model.
func Train(examples []Example, groups []bool) *Model {
	c := newCorpus(examples)
	heads, lessons := c.trainHeads(len(groups))
	m := &Model{categories: len(groups), mixer: trainMixer(lessons, groups)}
	m.pack(c, heads)
	return m
}

// trainHeads trains the heads once for each fold, without that fold. What they
// then make of it is what the mixer learns from, and the heads that it returns
// are the averages.
func (c *corpus) trainHeads(categories int) ([]head, []lesson) {
	tasks := tasks(categories)
	mean := make([]head, len(tasks))
	for h := range mean {
		mean[h].weights = make([]float32, len(c.ids))
	}
	var lessons []lesson
	bareWeight := c.bareWeight()
	for fold := range folds {
		rest := slices.DeleteFunc(slices.Clone(c.docs), func(d *document) bool { return d.fold == fold })
		heads := make([]head, len(tasks))
		for h, t := range tasks {
			heads[h] = trainHead(t, rest, c.ids)
			addScaled(mean[h].weights, 1.0/folds, heads[h].weights)
			mean[h].bias += float32(heads[h].bias / folds)
		}
		unseen := slices.DeleteFunc(slices.Clone(c.docs), func(d *document) bool { return d.fold != fold })
		for _, d := range slices.Concat(unseen, joined(unseen)) {
			l := lesson{in: d.inputs(heads), category: d.Category, action: d.Action, weight: 1}
			if !d.labelled() {
				l.weight = bareWeight
			}
			if d.fold < 0 {
				l.weight *= joinedWeight
			}
			lessons = append(lessons, l)
		}
	}
	return mean, lessons
}

// bareWeight keeps a great many bare examples from drowning the labelled ones.
func (c *corpus) bareWeight() float32 {
	var labelled float32
	for _, d := range c.docs {
		labelled += truth(d.labelled())
	}
	const most = 6 // times the weight of the labelled ones
	return min(1, most*max(labelled, 1000)/(float32(len(c.docs))-labelled+1))
}

// inputs scores a document as a Judge would.
func (d *document) inputs(heads []head) []float32 {
	s, bias, from := newScores(len(heads)), make([]float32, len(heads)), 0
	for _, end := range d.ends {
		for h := range heads {
			s.addSentence(h, heads[h].sum(d.features[from:end]), sentenceNorm(end-from))
		}
		s.sentences++
		from = end
	}
	for h := range heads {
		s.envelope[h], bias[h] = heads[h].sum(d.features[from:]), heads[h].bias
	}
	s.features, s.links = from, d.links
	in := make([]float32, inputCount(len(heads)))
	s.inputs(in, bias)
	return in
}

// pack rounds the weights to bytes, and gives the rows of the tables to the
// features that have the most effect.
func (m *Model) pack(c *corpus, heads []head) {
	for _, h := range heads {
		largest := max(slices.Max(append(h.weights, 1e-6)), -slices.Min(append(h.weights, 0)))
		m.scale, m.bias = append(m.scale, largest/127), append(m.bias, h.bias)
	}
	for first := 0; first < len(heads); first += rowWidth {
		group := heads[first:min(first+rowWidth, len(heads))]
		t := make([]byte, min(len(c.ids)+1, mostBuckets)*bucketSize)
		for _, f := range c.byEffect(group) {
			var row [rowWidth]int8
			for i, h := range group {
				row[i] = int8(math.Round(float64(h.weights[f] / m.scale[first+i])))
			}
			if row != [rowWidth]int8{} {
				place(t, c.ids[f], row)
			}
		}
		m.tables = append(m.tables, table(t))
	}
}

func (c *corpus) byEffect(heads []head) []int {
	effect, order := make([]float32, len(c.ids)), make([]int, len(c.ids))
	for f := range order {
		for _, h := range heads {
			effect[f] += float32(h.weights[f] * h.weights[f])
		}
		effect[f] *= float32(c.counts[f]) - 0.7 // what was seen once may never be again
		order[f] = f
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(effect[b], effect[a]), a-b) })
	return order
}
