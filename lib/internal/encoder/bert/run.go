package bert

import (
	"math"
	"runtime"
	"slices"

	"github.com/tphakala/simd/f32"
	"github.com/tphakala/simd/i8"

	"github.com/judge/judge/lib/internal/encoder/compact"
	"github.com/judge/judge/lib/internal/encoder/kernel"
)

// headWidth is the number of columns that each head of attention works on.
const headWidth = 32

// A Workspace is the memory for one run at a time. The zero value is ready.
type Workspace struct {
	state             kernel.Matrix // a row for each token
	query, key, value kernel.Matrix
	attended, wide    kernel.Matrix
	out               kernel.Matrix

	low, weights, transposed kernel.Matrix
	input, operand           kernel.Rounded
	packed                   kernel.Packed
	scratch                  []float32
}

// Run returns the head's outputs for each token. They last until w's next use.
func (m *Model) Run(w *Workspace, tokens []int32) (kernel.Matrix, error) {
	if err := m.embed(w, tokens); err != nil {
		return kernel.Matrix{}, err
	}
	for i := range m.layers {
		m.layers[i].attend(w)
		m.layers[i].feedForward(w)
	}
	w.out.Reset(len(tokens), len(m.headBias))
	addToRows(w.out, m.headBias)
	w.input.Set(w.state)
	kernel.MulAdd(w.out, &w.input, &m.head)
	runtime.KeepAlive(m.file)
	return w.out, nil
}

func (m *Model) embed(w *Workspace, tokens []int32) error {
	w.state.Reset(len(tokens), m.width)
	word := make([]int8, m.width)
	for i, token := range tokens {
		if err := compact.Read(m.file, wordsName, int(token)*m.width, word); err != nil {
			return err
		}
		row := w.state.Row(i)
		i8.Dequantize(row, word, m.wordScales[token], 0)
		f32.Add(row, row, m.positions[i*m.width:][:m.width])
		f32.Add(row, row, m.segments[:m.width])
	}
	m.firstNorm.apply(w.state)
	return nil
}

func (l *layer) attend(w *Workspace) {
	tokens := w.state.Rows
	width := w.state.Cols
	w.query.Reset(tokens, width)
	w.key.Reset(tokens, width)
	w.value.Reset(tokens, width)
	w.input.Set(w.state)
	l.query.addTo(w.query, w)
	l.key.addTo(w.key, w)
	l.value.addTo(w.value, w)

	w.attended.Reset(tokens, width)
	for first := 0; first < width; first += headWidth {
		w.weights.Reset(tokens, tokens)
		w.mulAdd(w.weights, w.query.Columns(first, headWidth), w.key.Columns(first, headWidth))
		for i := range tokens {
			kernel.Softmax(w.weights.Row(i), float32(1/math.Sqrt(headWidth)))
		}
		w.transposed.Transpose(w.value.Columns(first, headWidth))
		w.mulAdd(w.attended.Columns(first, headWidth), w.weights, w.transposed)
	}

	w.input.Set(w.attended)
	l.mix.addTo(w.state, w)
	l.attentionNorm.apply(w.state)
}

func (l *layer) feedForward(w *Workspace) {
	w.wide.Reset(w.state.Rows, len(l.widen.bias))
	w.input.Set(w.state)
	l.widen.addTo(w.wide, w)
	w.scratch = slices.Grow(w.scratch[:0], 2*w.wide.Cols)[:2*w.wide.Cols]
	for i := range w.wide.Rows {
		kernel.GELU(w.wide.Row(i), w.scratch)
	}
	w.input.Set(w.wide)
	l.narrow.addTo(w.state, w)
	l.outputNorm.apply(w.state)
}

// mulAdd adds the product of a and the transpose of b to out.
func (w *Workspace) mulAdd(out, a, b kernel.Matrix) {
	w.operand.Set(b)
	w.packed.Set(&w.operand)
	w.operand.Set(a)
	kernel.MulAdd(out, &w.operand, &w.packed)
}

// addTo maps w.input, and adds the result to out.
func (l *linear) addTo(out kernel.Matrix, w *Workspace) {
	addToRows(out, l.bias)
	kernel.MulAdd(out, &w.input, &l.weights)

	w.low.Reset(out.Rows, len(l.up.Values)/len(l.up.Scales))
	kernel.MulAdd(w.low, &w.input, &l.down)
	w.operand.Set(w.low)
	kernel.MulAdd(out, &w.operand, &l.up)
}

func addToRows(m kernel.Matrix, vector []float32) {
	for i := range m.Rows {
		f32.Add(m.Row(i), m.Row(i), vector)
	}
}

func (n norm) apply(m kernel.Matrix) {
	for i := range m.Rows {
		kernel.LayerNorm(m.Row(i), n.weight, n.bias)
	}
}
