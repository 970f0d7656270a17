package decider

import (
	"context"

	"github.com/judge/judge/lib/internal/encoder"
	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/local"
)

// An Encoder is an *encoder.Encoder. As an interface it keeps the adapter out of the
// programs that only ask about a decider's traits.
type Encoder interface {
	Installed() bool
	Read([]*prepared.Message) []encoder.Reading
}

// revise settles nothing. It replaces the embedded classifier's opinion with that of
// both offline judges, which the deciders after it then use in the same way.
type revise struct {
	encoder    Encoder
	classifier *local.Classifier
}

func (d revise) traits() Traits {
	traits := inProcess(encoder.Name)
	if d.encoder != nil && d.encoder.Installed() {
		traits.Batch = 16 // a third of a second of one core, and one write to the state file
	}
	return traits
}

func (d revise) decide(_ context.Context, batch []*trial) {
	if len(batch) == 0 || !d.encoder.Installed() {
		return
	}
	var worded []*trial
	var messages []*prepared.Message
	for _, t := range batch {
		if _, ok := t.opinion.Words(); ok {
			worded = append(worded, t)
			messages = append(messages, &t.message)
		}
	}
	for i, reading := range d.encoder.Read(messages) {
		t := worded[i]
		words, _ := t.opinion.Words()
		t.opinion = d.classifier.Revise(&t.message, &t.opinion, encoder.Combine(&t.message, &reading, words))
		t.opinion.Verdict.Backend = encoder.Name
	}
}
