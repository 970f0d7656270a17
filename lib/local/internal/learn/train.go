package learn

import "slices"

// train returns a model for categories of which groups says whether each needs
// action. The same examples in the same order give the same model.
func train(examples []Example, groups []bool, tableSize int) *Model {
	c := newCorpus(examples)
	heads, lessons := c.trainHeads(len(groups))
	m := &Model{categories: len(groups), mixer: trainMixer(lessons, groups)}
	m.pack(c, heads, tableSize)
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
		for _, d := range unseen {
			weight := bareWeight
			if d.labelled() {
				weight = 1
			}
			lessons = append(lessons, d.lesson(heads, weight))
		}
		for _, e := range joined(unseen, heads) {
			lessons = append(lessons, c.read(e, false).lesson(heads, joinedWeight))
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

func (d *document) lesson(heads []head, weight float32) lesson {
	return lesson{
		in: d.inputs(heads), category: d.Category, action: d.Action, weight: weight,
	}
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
	s.features, s.Shape = from, d.shape
	in := make([]float32, inputCount(len(heads)))
	s.inputs(in, bias)
	return in
}
