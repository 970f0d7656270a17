package feature

import (
	"cmp"
	"slices"
)

// A Gist is what a message is about, for finding its near-duplicates: its words
// without their order, with numbers and links reduced to their kind.
type Gist struct {
	Terms  []Term // each once
	Weight int    // of all the terms

	alarms, reassurances topics
}

// A Term is a word and how much it says about the message.
type Term struct {
	Hash   uint64
	Weight int
}

// longestGist bounds the work on a long message, whose start must do.
const longestGist = 600

// Gist reads a text. It reuses the space in g.
func (r *Reader) Gist(t Text, g *Gist) {
	r.Reset(t)
	*g = Gist{Terms: g.Terms[:0]}
	for len(g.Terms) < longestGist && r.nextSentence() != "" {
		for i := range r.tokens {
			t := &r.tokens[i]
			g.Terms = append(g.Terms, Term{Hash: cmp.Or(t.stem, t.word), Weight: t.weight()})
			r.topics = r.topics.union(t.topics)
		}
	}
	slices.SortFunc(g.Terms, func(a, b Term) int { return cmp.Or(cmp.Compare(a.Hash, b.Hash), b.Weight-a.Weight) })
	g.Terms = slices.CompactFunc(g.Terms, func(a, b Term) bool { return a.Hash == b.Hash })
	for _, t := range g.Terms {
		g.Weight += t.Weight
	}
	g.alarms = r.topics.intersect(r.lexicon.alarms)
	g.reassurances = r.topics.intersect(r.lexicon.reassurances)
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

// Worse reports whether g speaks of a kind of trouble that other does not, as
// "the backup failed" does beside "the backup ran".
func (g *Gist) Worse(other *Gist) bool { return g.alarms.intersect(other.alarms) != g.alarms }

// Better reports whether g says that all is well in a way that other does not.
func (g *Gist) Better(other *Gist) bool {
	return g.reassurances.intersect(other.reassurances) != g.reassurances
}
