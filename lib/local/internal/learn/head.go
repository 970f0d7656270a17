package learn

// A head is a logistic regression over all the features of a corpus.
type head struct {
	weights []float32
	bias    float32
}

// A task is the question that one head answers.
type task struct {
	// answer gives the truth about an example and how much it matters, which is
	// zero when the example says nothing on this question.
	answer func(*Example) (yes bool, weight float32)
	// best is the share of the score that comes from the best sentence, as
	// opposed to the whole message.
	best float32
}

func tasks(categories int) []task {
	labelled := func(e *Example) float32 { return truth(e.Category >= 0) }
	list := []task{
		headAny:      {func(e *Example) (bool, float32) { return e.Action, 1 }, 1},
		headWhole:    {func(e *Example) (bool, float32) { return e.Action, labelled(e) }, 0},
		headBest:     {func(e *Example) (bool, float32) { return e.Action, labelled(e) }, 1},
		headBare:     {func(e *Example) (bool, float32) { return e.Action, 1 - labelled(e) }, 1},
		headSecond:   {func(e *Example) (bool, float32) { return e.Action != e.Disputed, 1 - labelled(e) }, 1},
		headLabelled: {func(e *Example) (bool, float32) { return e.Category >= 0, 1 }, 0},
	}
	for c := range categories {
		list = append(list, task{func(e *Example) (bool, float32) { return e.Category == c, labelled(e) }, T.CatBest})
	}
	return list
}

// A trial is one example as a task sees it.
type trial struct {
	*document
	yes    bool
	weight float32
}

// trainHead fits a head by stochastic gradient descent, leaving out a random
// part of the features at each step.
func trainHead(t task, docs []*document, features int) head {
	var trials []trial
	for _, d := range docs {
		if yes, weight := t.answer(d.Example); weight > 0 {
			trials = append(trials, trial{d, yes, weight})
		}
	}
	h := head{weights: make([]float32, features)}
	f := fitter{head: &h, pace: paces(trials, features), rng: 1}
	steps := T.Epochs * len(trials)
	for step := range steps {
		i := step % len(trials)
		if i == 0 {
			shuffle(&f.rng, trials)
		}
		f.step(trials[i], t.best, T.Rate*float32(steps-step)/float32(steps))
	}
	return h
}

// paces lets a feature learn faster the more it favours one answer, as naive
// Bayes sees it (Wang and Manning 2012).
func paces(trials []trial, features int) []float32 {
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
			ratio := log((c[1]/share + T.Smooth) / (c[0]/(1-share) + T.Smooth))
			pace[f] = T.Floor + min(float32(ratio*ratio), T.Cap)
		}
	}
	return pace
}

type fitter struct {
	*head
	pace []float32
	rng  random
	kept []int32
	ends []int
}

func (f *fitter) step(t trial, best, rate float32) {
	keep := uint64(T.Keep)
	boost := 256 / float32(keep)
	f.kept, f.ends = f.kept[:0], f.ends[:0]
	var total, top, topNorm float32
	var topFrom, topTo, from int
	var bits uint64
	for i, end := range t.ends {
		start := len(f.kept)
		f.kept = append(f.kept, t.features[from:end]...)
		n := start
		for k, id := range t.features[from:end] {
			if k%8 == 0 {
				bits = f.rng.next()
			}
			f.kept[n] = id
			n += int((bits&255 - keep) >> 63)
			bits >>= 8
		}
		f.kept = f.kept[:n]
		sum, norm := f.sum(f.kept[start:]), sentenceNorm(end-from)*boost
		total += sum
		if score := sum * norm; i == 0 || score > top {
			top, topNorm, topFrom, topTo = score, norm, start, n
		}
		from = end
	}
	envelope := t.features[from:]
	norm := sentenceNorm(from) * boost * (1 - best)
	score := f.bias + float32(f.sum(envelope)*envelopeNorm) + float32(total*norm) + float32(top*best)
	push := (truth(t.yes) - Chance(score)) * rate * t.weight
	if push < 1e-4 && push > -1e-4 {
		return
	}
	f.bias += float32(push * 0.05)
	f.add(envelope, push*envelopeNorm)
	if best < 1 {
		f.add(f.kept, push*norm)
	}
	if best > 0 {
		f.add(f.kept[topFrom:topTo], push*topNorm*best)
	}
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
