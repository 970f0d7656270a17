package learn

import (
	"hash/crc32"

	"github.com/judge/judge/lib/local/internal/feature"
)

// An Example is a text and the truth about it.
type Example struct {
	Text     feature.Text
	Category int // negative when only Action is known
	Action   bool
	// Disputed says that a second opinion disagrees with Action.
	Disputed bool
	// Noise says that its category is the one for promotions and chatter.
	Noise bool
	// Origin, if set, is shared by examples that resemble each other more than they do
	// the messages to come, such as the templates of one service.
	Origin string
}

func (e *Example) labelled() bool { return e.Category >= 0 }

// A document is an example whose features are numbered.
type document struct {
	*Example
	features []int32 // of each sentence in turn, then of the envelope
	ends     []int   // of the sentences, in features
	shape    feature.Shape
	fold     int
}

// bulk tells promotions and newsletters from chatter and personal mail, roughly.
func (d *document) bulk() bool { return d.Noise && (d.Text.Subject != "" || d.shape.Bulk > 1) }

// personal reports whether it is surely not bulk.
func (d *document) personal() bool { return (d.labelled() && !d.Noise) || (d.Action && !d.Disputed) }

// A corpus is a set of documents and the features in them.
type corpus struct {
	docs    []*document
	ids     []feature.ID
	counts  []int32
	numbers map[feature.ID]int32
	reader  *feature.Reader
}

const folds = 5

// longestDocument bounds the features that training reads from one example.
const longestDocument = 20_000

func newCorpus(examples []Example) *corpus {
	c := &corpus{
		numbers: map[feature.ID]int32{},
		reader:  feature.NewReader(),
		ids:     []feature.ID{0}, // number 0 is for features that the corpus lacks
		counts:  []int32{0},
	}
	for i := range examples {
		c.docs = append(c.docs, c.read(&examples[i], true))
	}
	return c
}

// read numbers an example's features. Those of an example that is not to be
// part of the corpus are not counted, and the new ones share the number 0.
func (c *corpus) read(e *Example, member bool) *document {
	d := &document{Example: e, fold: e.fold()}
	add := func(ids []feature.ID) {
		for _, id := range ids {
			n, known := c.numbers[id]
			if member && !known {
				n = int32(len(c.ids))
				c.numbers[id] = n
				c.ids = append(c.ids, id)
				c.counts = append(c.counts, 0)
			}
			if member {
				c.counts[n]++
			}
			d.features = append(d.features, n)
		}
	}
	r := c.reader
	r.Reset(e.Text)
	for len(d.features) < longestDocument {
		sentence, ids := r.Next()
		if sentence == "" {
			break
		}
		add(ids)
		d.ends = append(d.ends, len(d.features))
	}
	add(r.Envelope())
	d.shape = r.Shape()
	return d
}

// fold keeps an origin together, so that the network learns how far the heads can be
// trusted on a source that they have never seen.
func (e *Example) fold() int {
	if e.Origin != "" {
		return int(crc32.ChecksumIEEE([]byte(e.Origin)) % folds)
	}
	return Fold(e.Text, 0, folds)
}

// Fold assigns a text to one of n parts by how it starts, which keeps most
// near-duplicates together. Another salt gives another division.
func Fold(t feature.Text, salt uint64, n int) int {
	const startBytes = 32
	r := random(salt)
	for _, c := range []byte(t.Body[:min(len(t.Body), startBytes)]) {
		r = random(r.next() + uint64(c))
	}
	return int(r.next() % uint64(n))
}
