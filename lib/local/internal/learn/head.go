package learn

import "github.com/judge/judge/lib/local/internal/feature"

// A head is a logistic regression over all the features of a corpus.
type head struct {
	weights []float32
	bias    float32
}

// A task is the question that one head answers.
type task struct {
	// answer gives the truth about an example, if the example says.
	answer func(*document) (yes, known bool)
	// best is the share of the score that comes from the best sentence, as
	// opposed to the whole message.
	best float32
}

// categoryBestShare is tuned: a category shows mostly in the message as a whole.
const categoryBestShare = 0.3

func tasks(categories int) []task {
	secondOpinion := func(d *document) bool { return d.Action != d.Disputed }
	list := []task{
		headAny:    {best: 1, answer: func(d *document) (bool, bool) { return secondOpinion(d), true }},
		headWhole:  {best: 0, answer: func(d *document) (bool, bool) { return d.Action, d.labelled() }},
		headBest:   {best: 1, answer: func(d *document) (bool, bool) { return d.Action, d.labelled() }},
		headBare:   {best: 1, answer: func(d *document) (bool, bool) { return d.Action, !d.labelled() }},
		headSecond: {best: 1, answer: func(d *document) (bool, bool) { return secondOpinion(d), !d.labelled() }},
		headBulk:   {best: 0, answer: func(d *document) (bool, bool) { return d.bulk(), d.bulk() || d.personal() }},
		headStyle:  {best: 0, answer: func(d *document) (bool, bool) { return !d.labelled(), true }},
	}
	for c := range categories {
		inCategory := func(d *document) (bool, bool) { return d.Category == c, d.labelled() }
		list = append(list, task{best: categoryBestShare, answer: inCategory})
	}
	return list
}

// A headExample is a document with one task's answer to it.
type headExample struct {
	*document
	yes bool
}

// The settings of a head's training, all tuned. Another value gives other weights.
const (
	epochs         = 10
	firstRate      = 2.2  // the learning rate, which falls evenly to zero
	biasRate       = 0.05 // of the bias, as a share of that
	keep           = 180  // of 256 features, in each step's dropout
	smallestUpdate = 1e-4 // a smaller one is not worth its time
)

// trainHead fits a head by stochastic gradient descent, leaving out a random
// part of the features at each step.
func trainHead(t task, docs []*document, ids []feature.ID) head {
	var examples []headExample
	for _, d := range docs {
		if yes, known := t.answer(d); known {
			examples = append(examples, headExample{document: d, yes: yes})
		}
	}
	h := head{weights: make([]float32, len(ids))}
	f := fitter{head: &h, rateFactor: rateFactors(examples, ids), rng: 1}
	steps := epochs * len(examples)
	for step := range steps {
		i := step % len(examples)
		if i == 0 {
			shuffle(&f.rng, examples)
		}
		f.step(examples[i], t.best, firstRate*float32(steps-step)/float32(steps))
	}
	return h
}

// rateFactors lets a feature learn faster the more it favours one answer, as
// naive Bayes sees it (Wang and Manning 2012).
func rateFactors(examples []headExample, ids []feature.ID) []float32 {
	const (
		smoothing = 0.7 // added to each count
		slowest   = 0.4 // the factor of a feature that favours neither answer
		fastest   = 5   // the most that is added to it
	)
	features := len(ids)
	counts := make([][2]float32, features)
	seenIn := make([]int32, features)
	totals := [2]float32{1, 1}
	for i, t := range examples {
		side := int(indicator(t.yes))
		for _, f := range t.features {
			if seenIn[f] != int32(i+1) {
				seenIn[f] = int32(i + 1)
				counts[f][side]++
				totals[side]++
			}
		}
	}
	share := totals[1] / (totals[0] + totals[1])
	rateFactor := make([]float32, features)
	for f, c := range counts {
		if seenIn[f] != 0 {
			ratio := log((c[1]/share + smoothing) / (c[0]/(1-share) + smoothing))
			rateFactor[f] = (slowest + min(float32(ratio*ratio), fastest)) * ids[f].RateFactor()
		}
	}
	return rateFactor
}

// A fitter is a head in training.
type fitter struct {
	*head
	rateFactor []float32
	rng        random
	kept       []int32 // the features that this step sees
}

// step moves the weights toward the truth about one example. Where the best
// sentence decides, only its weights move.
func (f *fitter) step(t headExample, bestShare, rate float32) {
	const boost = 256.0 / keep // makes up for the features left out
	var total, best, bestNorm float32
	var bestFrom, bestTo, from int
	f.kept = f.kept[:0]
	for i, end := range t.ends {
		start := len(f.kept)
		f.dropOut(t.features[from:end])
		sum := f.sum(f.kept[start:])
		norm := sentenceNorm(end-from) * boost
		if score := float32(sum * norm); i == 0 || score > best {
			best = score
			bestNorm = norm
			bestFrom = start
			bestTo = len(f.kept)
		}
		total += sum
		from = end
	}
	envelope := t.features[from:]
	norm := sentenceNorm(from) * boost * (1 - bestShare)
	score := f.bias + float32(f.sum(envelope)*envelopeNorm) + float32(total*norm) + float32(best*bestShare)
	update := (indicator(t.yes) - Sigmoid(score)) * rate
	if -smallestUpdate < update && update < smallestUpdate {
		return
	}
	f.bias += float32(update * biasRate)
	f.add(envelope, update*envelopeNorm)
	if bestShare < 1 {
		f.add(f.kept, update*norm)
	}
	if bestShare > 0 {
		f.add(f.kept[bestFrom:bestTo], update*bestNorm*bestShare)
	}
}

// dropOut appends a random part of these features to f.kept: those whose random
// byte is under keep. The subtraction stands in for a branch, which the
// processor would mispredict for one feature in three.
func (f *fitter) dropOut(features []int32) {
	n := len(f.kept)
	f.kept = append(f.kept, features...)
	var bits uint64
	for i, id := range features {
		if i%8 == 0 {
			bits = f.rng.next()
		}
		f.kept[n] = id
		n += int((bits&0xFF - keep) >> 63)
		bits >>= 8
	}
	f.kept = f.kept[:n]
}

func (f *fitter) add(features []int32, update float32) {
	for _, id := range features {
		f.weights[id] += float32(update * f.rateFactor[id])
	}
}

func (h *head) sum(features []int32) (sum float32) {
	for _, id := range features {
		sum += h.weights[id]
	}
	return sum
}
