package learn

import "slices"

// A network has one hidden layer, and its outputs also see its inputs
// directly. Output 0 is the log-odds of action; the rest score the categories.
type network struct {
	inputs, outputs int
	// weights has a row for each hidden unit, over a constant 1 and the inputs,
	// then a row for each output, over those and the hidden units.
	weights []float32
}

const hiddenUnits = 16

func newNetwork(categories int) network {
	n := network{inputs: inputCount(headCategory + categories), outputs: 1 + categories}
	n.weights = make([]float32, hiddenUnits*(1+n.inputs)+n.outputs*(1+n.inputs+hiddenUnits))
	return n
}

func (n *network) hiddenRow(unit int) []float32 {
	return n.weights[unit*(1+n.inputs):][:1+n.inputs]
}

func (n *network) outputRow(output int) []float32 {
	width := 1 + n.inputs + hiddenUnits
	return n.weights[hiddenUnits*(1+n.inputs)+output*width:][:width]
}

// The activations are the state of a network for one message.
type activations struct {
	all        []float32 // 1, in, hidden
	in, hidden []float32
	out        []float32
}

func (n *network) newActivations() activations {
	all := make([]float32, 1+n.inputs+hiddenUnits)
	all[0] = 1
	return activations{all: all, in: all[1 : 1+n.inputs], hidden: all[1+n.inputs:], out: make([]float32, n.outputs)}
}

func (n *network) forward(a *activations) {
	multiply(a.hidden, n.weights, a.all[:1+n.inputs])
	for u, x := range a.hidden {
		a.hidden[u] = max(0, x)
	}
	multiply(a.out, n.weights[hiddenUnits*(1+n.inputs):], a.all)
}

// A sample is an example as scored by heads that were not trained on it.
type sample struct {
	in       []float32
	category int
	action   bool
	weight   float32
}

// The settings of the network's training, all tuned. Another value gives other weights.
const (
	networkSteps   = 500_000 // about, within the bounds on epochs
	fewestEpochs   = 10
	mostEpochs     = 60
	networkRate    = 0.02
	networkDecay   = 3
	decayEvery     = 16  // steps; decay touches every weight, so it is done in batches
	initialSpread  = 0.3 // of the hidden units' random weights
	categoryWeight = 0.5 // of a wrong category, beside a wrong action
)

// trainNetwork starts from a network that just repeats the heads, and decays toward
// that, so that a handful of examples cannot make it much worse.
func trainNetwork(samples []sample, isAction []bool) network {
	n := newNetwork(len(isAction))
	n.outputRow(0)[1+bestInput(headAny)] = inputScale
	for c := range isAction {
		n.outputRow(1 + c)[1+wholeInput(headCategory+c)] = inputScale
	}
	prior := slices.Clone(n.weights)
	rng := random(1)
	for i := range hiddenUnits * (1 + n.inputs) {
		n.weights[i] = rng.signed() * initialSpread
	}
	a := n.newActivations()
	steps := len(samples) * max(fewestEpochs, min(mostEpochs, networkSteps/max(len(samples), 1)))
	for step := range steps {
		i := step % len(samples)
		if i == 0 {
			shuffle(&rng, samples)
		}
		rate := networkRate * float32(steps-step) / float32(steps)
		n.learn(&a, samples[i], isAction, rate)
		if step%decayEvery == 0 {
			decay := min(1, decayEvery*rate*networkDecay/float32(len(samples)))
			for i, w := range n.weights {
				n.weights[i] -= float32(decay * (w - prior[i]))
			}
		}
	}
	return n
}

// learn takes one step down the gradient of the log loss.
func (n *network) learn(a *activations, l sample, isAction []bool, rate float32) {
	copy(a.in, l.in)
	n.forward(a)
	errors := a.out[:1]
	errors[0] = indicator(l.action) - Sigmoid(a.out[0])
	if l.category >= 0 {
		errors = a.out
		Softmax(errors[1:], isAction, l.action)
		for c, group := range isAction {
			if group == l.action {
				errors[1+c] = float32((indicator(c == l.category) - errors[1+c]) * categoryWeight)
			} else {
				errors[1+c] = 0
			}
		}
	}
	rate *= l.weight
	for u, active := range a.hidden {
		if active > 0 {
			var back float32
			for o, e := range errors {
				back += float32(e * n.outputRow(o)[1+n.inputs+u])
			}
			addScaled(n.hiddenRow(u), rate*back, a.all[:1+n.inputs])
		}
	}
	for o, e := range errors {
		if e != 0 {
			addScaled(n.outputRow(o), rate*e, a.all)
		}
	}
}

// indicator is 1 for true and 0 for false.
func indicator(b bool) float32 {
	if b {
		return 1
	}
	return 0
}
