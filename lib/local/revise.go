package local

import (
	"slices"

	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/local/internal/learn"
)

// Words is what the weights made of a message's words, before corrections and the
// threshold have had their say. Like Assess, it is for package pipeline.
type Words struct {
	// LogOdds are those of action.
	LogOdds float64
	// LongBulk is the chance that it is a newsletter or the like.
	LongBulk float64
	// IfAction and IfNone are the places of the likeliest category that needs action,
	// and of the likeliest that does not.
	IfAction, IfNone int
	// Korean says which weights were used, and Foreign that they do not know the language.
	Korean, Foreign bool
}

// Words returns nothing if the opinion does not rest on words: the message has none, or
// it is an invitation.
func (o *Opinion) Words() (words Words, ok bool) {
	r := o.reading
	words = Words{
		LogOdds: r.logOdds, LongBulk: r.longBulk,
		IfAction: r.ifAction, IfNone: r.ifNone,
		Korean: r.korean, Foreign: r.foreign,
	}
	return words, o.fromWords
}

// A Revision is a better reading of a message's words than the weights' own.
type Revision struct {
	LogOdds float64
	// Scores compare the categories, in the order of the weights, as logarithms.
	Scores []float32
	// Asking, if set, replaces the sentence that speaks for action.
	Asking string
	// Doubtful makes the verdict unsure, whatever the odds.
	Doubtful bool
}

// Revise returns the opinion that follows from a revision of one that has Words. The
// threshold and the user's corrections apply as they do in Assess.
func (c *Classifier) Revise(m *prepared.Message, o *Opinion, revision Revision) Opinion {
	r := o.reading
	chances := slices.Clone(revision.Scores)
	r.logOdds = revision.LogOdds
	r.p = c.weigh(learn.Sigmoid(float32(r.logOdds)), chances)
	r.ifAction = c.likeliest(chances, true)
	r.ifNone = c.likeliest(chances, false)
	r.foreign = revision.Doubtful
	if revision.Asking != "" {
		r.forAction = revision.Asking
	}
	// Corrections are grouped by what the weights alone read.
	return c.conclude(m, r, groupOf(m, o.reading))
}
