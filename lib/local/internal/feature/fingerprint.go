package feature

import (
	"cmp"
	"slices"
)

// A Fingerprint is what a message is about, for finding its near-duplicates: its words
// without their order, with numbers and links reduced to their kind.
type Fingerprint struct {
	Terms  []Term // in order, and each word once
	Weight int    // of all the terms

	Alarms, Reassurances TopicBits
}

// TopicBits is a set of topics in a form that can be stored.
type TopicBits [2]uint64

func (s topics) bits() TopicBits { return TopicBits{s.low, s.high} }

func (b TopicBits) exceed(other TopicBits) bool { return b[0]&^other[0] != 0 || b[1]&^other[1] != 0 }

// A Term is the hash of a word, and in its lowest bits how much the word says about the message.
type Term uint32

const weightBits = 4

func newTerm(hash uint64, weight int) Term {
	const spread = 0x9e3779b97f4a7c15 // 2^64 over the golden ratio, which makes the top bits depend on all
	return Term((hash*spread)>>(32+weightBits))<<weightBits | Term(weight)
}

func (t Term) word() uint32 { return uint32(t >> weightBits) }

func (t Term) weight() int { return int(t & (1<<weightBits - 1)) }

// mostTerms bounds the work on a long message, whose start must do.
const mostTerms = 600

// Fingerprint reads a text.
func (r *Reader) Fingerprint(t Text) (f Fingerprint) {
	r.Reset(t)
	for len(f.Terms) < mostTerms && r.nextSentence() != "" {
		for i := range r.tokens {
			t := &r.tokens[i]
			f.Terms = append(f.Terms, newTerm(cmp.Or(t.stem, t.word), t.weight()))
			r.topics = r.topics.union(t.topics)
		}
	}
	// In falling order, a word's greatest weight comes first, and is the one that stays.
	slices.SortFunc(f.Terms, func(a, b Term) int { return cmp.Compare(b, a) })
	f.Terms = slices.CompactFunc(f.Terms, func(a, b Term) bool { return a.word() == b.word() })
	for _, t := range f.Terms {
		f.Weight += t.weight()
	}
	f.Alarms = r.topics.intersect(r.lexicon.alarms).bits()
	f.Reassurances = r.topics.intersect(r.lexicon.reassurances).bits()
	return f
}

// A Probe compares one fingerprint with many.
type Probe struct {
	*Fingerprint
	// most has, for each group of words, the greatest weight that any of them has here.
	most [1 << 12]uint8
}

// NewProbe returns the probe of f.
func NewProbe(f *Fingerprint) *Probe {
	p := &Probe{Fingerprint: f}
	for _, t := range f.Terms {
		most := p.mostOf(t)
		*most = max(*most, uint8(t.weight()))
	}
	return p
}

func (p *Probe) mostOf(t Term) *uint8 { return &p.most[t.word()%uint32(len(p.most))] }

// Likeness returns the share of their weight that two fingerprints have in common. If that
// is under least, as it nearly always is, it may return 0, which is quicker to find.
func (p *Probe) Likeness(other *Fingerprint, least float64) float64 {
	share := func(weight int) float64 { return 2 * float64(weight) / float64(max(p.Weight+other.Weight, 1)) }
	if share(min(p.Weight, other.Weight)) < least {
		return 0
	}
	atMost := 0
	for _, t := range other.Terms {
		atMost += min(t.weight(), int(*p.mostOf(t)))
	}
	if share(atMost) < least {
		return 0
	}

	shared := 0
	rest := p.Terms
	for _, t := range other.Terms {
		for len(rest) > 0 && rest[0].word() > t.word() {
			rest = rest[1:]
		}
		if len(rest) > 0 && rest[0].word() == t.word() {
			shared += min(t.weight(), rest[0].weight())
		}
	}
	return share(shared)
}

// weight is low for what varies between two messages from one template, and
// for what all messages have.
func (t *token) weight() int {
	const (
		numberOrGrammar = 1
		name            = 3
		contentWord     = 10
	)
	switch {
	case t.stem == 0 || t.functionWord:
		return numberOrGrammar
	case t.part == shapeName:
		return name
	}
	return contentWord
}

// Worse reports whether f speaks of a kind of trouble that other does not, as
// "the backup failed" does beside "the backup ran".
func (f *Fingerprint) Worse(other *Fingerprint) bool { return f.Alarms.exceed(other.Alarms) }

// Better reports whether f says that all is well in a way that other does not.
func (f *Fingerprint) Better(other *Fingerprint) bool {
	return f.Reassurances.exceed(other.Reassurances)
}
