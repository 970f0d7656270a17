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

func tasks(categories int) []task {
	list := []task{
		headAny:    {func(d *document) (bool, bool) { return d.Action != d.Disputed, true }, 1},
		headWhole:  {func(d *document) (bool, bool) { return d.Action, d.labelled() }, 0},
		headBest:   {func(d *document) (bool, bool) { return d.Action, d.labelled() }, 1},
		headBare:   {func(d *document) (bool, bool) { return d.Action, !d.labelled() }, 1},
		headSecond: {func(d *document) (bool, bool) { return d.Action != d.Disputed, !d.labelled() }, 1},
		headBulk: {func(d *document) (bool, bool) {
			return d.bulk(), d.bulk() || d.personal()
		}, 0},
		headStyle: {func(d *document) (bool, bool) { return !d.labelled(), true }, 0},
	}
	for c := range categories {
		list = append(list, task{func(d *document) (bool, bool) { return d.Category == c, d.labelled() }, 0.3})
	}
	return list
}

// A trial is one example as a task sees it.
type trial struct {
	*document
	yes bool
}

const (
	epochs    = 10
	firstRate = 2.2
	keep      = 180 // of 256 features
)

// trainHead fits a head by stochastic gradient descent, leaving out a random
// part of the features at each step.
func trainHead(t task, docs []*document, ids []feature.ID) head {
	var trials []trial
	for _, d := range docs {
		if yes, known := t.answer(d); known {
			trials = append(trials, trial{d, yes})
		}
	}
	h := head{weights: make([]float32, len(ids))}
	f := fitter{head: &h, pace: paces(trials, ids), rng: 1}
	steps := epochs * len(trials)
	for step := range steps {
		i := step % len(trials)
		if i == 0 {
			shuffle(&f.rng, trials)
		}
		f.step(trials[i], t.best, firstRate*float32(steps-step)/float32(steps))
	}
	return h
}

// paces lets a feature learn faster the more it favours one answer, as naive
// Bayes sees it (Wang and Manning 2012).
func paces(trials []trial, ids []feature.ID) []float32 {
	const smoothing, slowest, fastest = 0.7, 0.4, 5
	features := len(ids)
	counts := make([][2]float32, features)
	seenIn := make([]int32, features)
	totals := [2]float32{1, 1}
	for i, t := range trials {
		side := int(truth(t.yes))
		for _, f := range t.features {
			if seenIn[f] != int32(i+1) {
				seenIn[f] = int32(i + 1)
				counts[f][side]++
				totals[side]++
			}
		}
	}
	share := totals[1] / (totals[0] + totals[1])
	pace := make([]float32, features)
	for f, c := range counts {
		if seenIn[f] != 0 {
			ratio := log((c[1]/share + smoothing) / (c[0]/(1-share) + smoothing))
			pace[f] = (slowest + min(float32(ratio*ratio), fastest)) * ids[f].Pace()
		}
	}
	return pace
}

// A fitter is a head in training.
type fitter struct {
	*head
	pace []float32
	rng  random
	kept []int32 // the features that this step sees
}

// step moves the weights toward the truth about one example. Where the best
// sentence decides, only its weights move.
func (f *fitter) step(t trial, bestShare, rate float32) {
	const boost = 256.0 / keep // makes up for the features left out
	var total, best, bestNorm float32
	var bestFrom, bestTo, from int
	f.kept = f.kept[:0]
	for i, end := range t.ends {
		start := len(f.kept)
		f.sample(t.features[from:end])
		sum, norm := f.sum(f.kept[start:]), sentenceNorm(end-from)*boost
		if score := float32(sum * norm); i == 0 || score > best {
			best, bestNorm, bestFrom, bestTo = score, norm, start, len(f.kept)
		}
		total, from = total+sum, end
	}
	envelope, norm := t.features[from:], sentenceNorm(from)*boost*(1-bestShare)
	score := f.bias + float32(f.sum(envelope)*envelopeNorm) + float32(total*norm) + float32(best*bestShare)
	push := (truth(t.yes) - Chance(score)) * rate
	if -1e-4 < push && push < 1e-4 {
		return
	}
	f.bias += float32(push * 0.05)
	f.add(envelope, push*envelopeNorm)
	if bestShare < 1 {
		f.add(f.kept, push*norm)
	}
	if bestShare > 0 {
		f.add(f.kept[bestFrom:bestTo], push*bestNorm*bestShare)
	}
}

// sample appends a random part of these features to f.kept, without a branch
// that the processor could not foresee.
func (f *fitter) sample(features []int32) {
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

func (f *fitter) add(features []int32, push float32) {
	for _, id := range features {
		f.weights[id] += float32(push * f.pace[id])
	}
}

func (h *head) sum(features []int32) (sum float32) {
	for _, id := range features {
		sum += h.weights[id]
	}
	return sum
}
