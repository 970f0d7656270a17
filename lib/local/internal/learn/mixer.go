package learn

// A mixer is a network with one hidden layer, whose outputs also see its inputs
// directly. Output 0 is the log-odds of action; the rest score the categories.
type mixer struct {
	inputs, outputs int
	// weights has a row for each hidden unit, over a constant 1 and the inputs,
	// then a row for each output, over those and the hidden units.
	weights []float32
}

const hiddenUnits = 16

func newMixer(categories int) mixer {
	m := mixer{inputs: inputCount(headCategory + categories), outputs: 1 + categories}
	m.weights = make([]float32, hiddenUnits*(1+m.inputs)+m.outputs*(1+m.inputs+hiddenUnits))
	return m
}

func (m *mixer) hiddenRow(unit int) []float32 {
	return m.weights[unit*(1+m.inputs):][:1+m.inputs]
}

func (m *mixer) outputRow(output int) []float32 {
	width := 1 + m.inputs + hiddenUnits
	return m.weights[hiddenUnits*(1+m.inputs)+output*width:][:width]
}

// An activity is the state of a mixer for one message.
type activity struct {
	all        []float32 // 1, in, hidden
	in, hidden []float32
	out        []float32
}

func (m *mixer) newActivity() activity {
	all := make([]float32, 1+m.inputs+hiddenUnits)
	all[0] = 1
	return activity{all: all, in: all[1 : 1+m.inputs], hidden: all[1+m.inputs:], out: make([]float32, m.outputs)}
}

func (m *mixer) forward(a *activity) {
	multiply(a.hidden, m.weights, a.all[:1+m.inputs])
	for u, x := range a.hidden {
		a.hidden[u] = max(0, x)
	}
	multiply(a.out, m.weights[hiddenUnits*(1+m.inputs):], a.all)
}

// A lesson is what heads that never saw an example made of it.
type lesson struct {
	in       []float32
	category int
	action   bool
	weight   float32
}

const (
	mixerSteps     = 500_000 // about; it sees each lesson 10 to 60 times
	mixerRate      = 0.02
	mixerDecay     = 3
	categoryWeight = 0.5 // of a wrong category, beside a wrong action
)

// trainMixer starts from a mixer that just repeats the heads, and decays toward
// that, so that a handful of examples cannot make it much worse.
func trainMixer(lessons []lesson, groups []bool) mixer {
	m := newMixer(len(groups))
	m.outputRow(0)[1+2*headAny+1] = inputScale
	for c := range groups {
		m.outputRow(1 + c)[1+2*(headCategory+c)] = inputScale
	}
	prior := append([]float32(nil), m.weights...)
	rng := random(1)
	for i := range hiddenUnits * (1 + m.inputs) {
		m.weights[i] = rng.signed() * 0.3
	}
	a := m.newActivity()
	steps := len(lessons) * max(10, min(60, mixerSteps/max(len(lessons), 1)))
	for step := range steps {
		i := step % len(lessons)
		if i == 0 {
			shuffle(&rng, lessons)
		}
		rate := mixerRate * float32(steps-step) / float32(steps)
		m.learn(&a, lessons[i], groups, rate)
		if step%16 == 0 {
			decay := min(1, 16*rate*mixerDecay/float32(len(lessons)))
			for i, w := range m.weights {
				m.weights[i] -= float32(decay * (w - prior[i]))
			}
		}
	}
	return m
}

// learn takes one step down the gradient of the log loss.
func (m *mixer) learn(a *activity, l lesson, groups []bool, rate float32) {
	copy(a.in, l.in)
	m.forward(a)
	errors := a.out[:1]
	errors[0] = truth(l.action) - Chance(a.out[0])
	if l.category >= 0 {
		errors = a.out
		Softmax(errors[1:], groups, l.action)
		for c, group := range groups {
			if group == l.action {
				errors[1+c] = float32((truth(c == l.category) - errors[1+c]) * categoryWeight)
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
				back += float32(e * m.outputRow(o)[1+m.inputs+u])
			}
			addScaled(m.hiddenRow(u), rate*back, a.all[:1+m.inputs])
		}
	}
	for o, e := range errors {
		if e != 0 {
			addScaled(m.outputRow(o), rate*e, a.all)
		}
	}
}

func truth(b bool) float32 {
	if b {
		return 1
	}
	return 0
}
