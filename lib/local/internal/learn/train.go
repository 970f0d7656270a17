package learn

import (
	"slices"

	"github.com/judge/judge/lib/local/internal/feature"
)

// leastForeignShare of the examples must be in another language for a part to
// count as trained on it; names and fragments make a few look so in any set.
const leastForeignShare = 0.2

// TrainParts trains a part for each language that has examples, Korean last.
func TrainParts(examples []Example, categories []string, action []bool) []Part {
	var parts []Part
	for _, korean := range []bool{false, true} {
		var own []Example
		for _, e := range examples {
			if e.Text.Korean() == korean {
				own = append(own, e)
			}
		}
		if len(own) > 0 {
			m := train(own, action, tableSize(korean))
			m.adjustsForMail = !korean && canAdjustForMail(own) // the bare Korean is speech, not mail
			parts = append(parts, Part{
				Model:      m,
				Korean:     korean,
				Foreign:    foreignShare(own) > leastForeignShare,
				Categories: categories,
				Action:     action,
			})
		}
	}
	return parts
}

// tableSize is the most bytes in a table. A smaller one is faster, as more of it
// stays in cache; Korean has far more features that matter.
func tableSize(korean bool) int {
	if korean {
		return 3 << 20
	}
	return 1536 << 10
}

func foreignShare(examples []Example) float32 {
	r := feature.NewReader()
	foreign := float32(0)
	for _, e := range examples {
		r.Reset(e.Text)
		for sentence, _ := r.Next(); sentence != ""; {
			sentence, _ = r.Next()
		}
		foreign += indicator(r.Foreign())
	}
	return foreign / float32(len(examples))
}

// train returns a model for categories of which isAction says whether each needs
// action. The same examples in the same order give the same model.
func train(examples []Example, isAction []bool, tableSize int) *Model {
	c := newCorpus(examples)
	heads, samples := c.trainHeads(len(isAction))
	m := &Model{categories: len(isAction), network: trainNetwork(samples, isAction)}
	m.pack(c, heads, tableSize)
	return m
}

// trainHeads trains the heads once for each fold, without that fold. What they
// then make of it is what the network learns from, and the heads that it returns
// are the averages.
func (c *corpus) trainHeads(categories int) ([]head, []sample) {
	tasks := tasks(categories)
	mean := make([]head, len(tasks))
	for h := range mean {
		mean[h].weights = make([]float32, len(c.ids))
	}
	var samples []sample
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
		for _, d := range unseen {
			weight := bareWeight
			if d.labelled() {
				weight = 1
			}
			samples = append(samples, d.sample(heads, weight))
		}
		for _, e := range joined(unseen, heads) {
			samples = append(samples, c.read(e, false).sample(heads, joinedWeight))
		}
	}
	return mean, samples
}

// bareWeight keeps a great many bare examples from drowning the labelled ones.
func (c *corpus) bareWeight() float32 {
	var labelled float32
	for _, d := range c.docs {
		labelled += indicator(d.labelled())
	}
	const (
		most           = 6    // times the weight of the labelled ones
		fewestLabelled = 1000 // fewer count as this many, or the bare ones would count for nothing
	)
	return min(1, most*max(labelled, fewestLabelled)/(float32(len(c.docs))-labelled+1))
}

func (d *document) sample(heads []head, weight float32) sample {
	return sample{
		in: d.inputs(heads), category: d.Category, action: d.Action, weight: weight,
	}
}

// inputs scores a document as a Scorer would.
func (d *document) inputs(heads []head) []float32 {
	s := newScores(len(heads))
	bias := make([]float32, len(heads))
	from := 0
	for _, end := range d.ends {
		for h := range heads {
			s.addSentence(h, heads[h].sum(d.features[from:end]), sentenceNorm(end-from))
		}
		s.sentences++
		from = end
	}
	for h := range heads {
		s.envelope[h] = heads[h].sum(d.features[from:])
		bias[h] = heads[h].bias
	}
	s.features = from
	s.Shape = d.shape
	in := make([]float32, inputCount(len(heads)))
	s.inputs(in, bias)
	return in
}
