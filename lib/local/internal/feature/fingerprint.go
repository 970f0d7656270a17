package feature

import (
	"cmp"
	"slices"
)

// A Fingerprint is what a message is about, for finding its near-duplicates: its words
// without their order, with numbers and links reduced to their kind.
type Fingerprint struct {
	Terms  []Term // each once
	Weight int    // of all the terms

	alarms, reassurances topics
}

// A Term is a word and how much it says about the message.
type Term struct {
	Hash   uint64
	Weight int
}

// mostTerms bounds the work on a long message, whose start must do.
const mostTerms = 600

// Fingerprint reads a text. It reuses the space in f.
func (r *Reader) Fingerprint(t Text, f *Fingerprint) {
	r.Reset(t)
	*f = Fingerprint{Terms: f.Terms[:0]}
	for len(f.Terms) < mostTerms && r.nextSentence() != "" {
		for i := range r.tokens {
			t := &r.tokens[i]
			f.Terms = append(f.Terms, Term{Hash: cmp.Or(t.stem, t.word), Weight: t.weight()})
			r.topics = r.topics.union(t.topics)
		}
	}
	slices.SortFunc(f.Terms, func(a, b Term) int { return cmp.Or(cmp.Compare(a.Hash, b.Hash), b.Weight-a.Weight) })
	f.Terms = slices.CompactFunc(f.Terms, func(a, b Term) bool { return a.Hash == b.Hash })
	for _, t := range f.Terms {
		f.Weight += t.Weight
	}
	f.alarms = r.topics.intersect(r.lexicon.alarms)
	f.reassurances = r.topics.intersect(r.lexicon.reassurances)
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
func (f *Fingerprint) Worse(other *Fingerprint) bool {
	return f.alarms.intersect(other.alarms) != f.alarms
}

// Better reports whether f says that all is well in a way that other does not.
func (f *Fingerprint) Better(other *Fingerprint) bool {
	return f.reassurances.intersect(other.reassurances) != f.reassurances
}
