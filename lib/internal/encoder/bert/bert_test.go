package bert_test

import (
	"math"
	"os"
	"testing"

	"github.com/judge/judge/lib/internal/encoder/bert"
	"github.com/judge/judge/lib/internal/encoder/encodertest"
	"github.com/judge/judge/lib/internal/encoder/safetensors"
)

// plain is the tiny model with the real adapter, in plain loops over float64.
type plain struct {
	*testing.T
	adapter *safetensors.File
}

type vector = []float64

func (p plain) tensor(name string) encodertest.Tensor {
	if tensor, found := encodertest.Weights()[name]; found {
		return tensor
	}
	rows, cols := p.adapter.Shape(name)
	values := make([]float32, rows*cols)
	if err := p.adapter.Read(name, 0, values); err != nil {
		p.Fatal(err)
	}
	return encodertest.Tensor{Rows: rows, Cols: cols, Values: values}
}

func (p plain) row(name string, i int) (row vector) {
	tensor := p.tensor(name)
	for _, x := range tensor.Values[i*tensor.Cols:][:tensor.Cols] {
		row = append(row, float64(x))
	}
	return row
}

func (p plain) times(name string, x vector) vector {
	tensor := p.tensor(name)
	y := make(vector, tensor.Rows)
	for i, w := range tensor.Values {
		y[i/tensor.Cols] += float64(w) * x[i%tensor.Cols]
	}
	return y
}

func sum(vectors ...vector) vector {
	total := make(vector, len(vectors[0]))
	for _, v := range vectors {
		for i, x := range v {
			total[i] += x
		}
	}
	return total
}

const layer = "encoder.layer.0."

func (p plain) linear(name string, x vector) vector {
	name = layer + name
	return sum(p.row(name+".bias", 0), p.times(name+".weight", x), p.times(name+".up", p.times(name+".down", x)))
}

func (p plain) norm(name string, x vector) vector {
	var mean, square float64
	for _, v := range x {
		mean += v / float64(len(x))
		square += v * v / float64(len(x))
	}
	weight := p.row(name+".LayerNorm.weight", 0)
	y := p.row(name+".LayerNorm.bias", 0)
	for i, v := range x {
		y[i] += weight[i] * (v - mean) / math.Sqrt(square-mean*mean)
	}
	return y
}

func attend(query vector, keys, values []vector) vector {
	const headWidth = 32
	out := make(vector, len(query))
	for first := 0; first < len(query); first += headWidth {
		weights := make(vector, len(keys))
		var total float64
		for j, key := range keys {
			for k := first; k < first+headWidth; k++ {
				weights[j] += query[k] * key[k]
			}
			weights[j] = math.Exp(weights[j] / math.Sqrt(headWidth))
			total += weights[j]
		}
		for j, value := range values {
			for k := first; k < first+headWidth; k++ {
				out[k] += weights[j] / total * value[k]
			}
		}
	}
	return out
}

func (p plain) run(tokens []int32) (outputs []vector) {
	var states, keys, values []vector
	for i, token := range tokens {
		x := p.norm("embeddings", sum(
			p.row("embeddings.word_embeddings.weight", int(token)),
			p.row("embeddings.position_embeddings.weight", i),
			p.row("embeddings.token_type_embeddings.weight", 0),
		))
		states = append(states, x)
		keys = append(keys, p.linear("attention.self.key", x))
		values = append(values, p.linear("attention.self.value", x))
	}
	for _, x := range states {
		attended := attend(p.linear("attention.self.query", x), keys, values)
		x = p.norm(layer+"attention.output", sum(x, p.linear("attention.output.dense", attended)))
		wide := p.linear("intermediate.dense", x)
		for i, v := range wide {
			wide[i] = v * math.Erfc(-v/math.Sqrt2) / 2
		}
		x = p.norm(layer+"output", sum(x, p.linear("output.dense", wide)))
		outputs = append(outputs, sum(p.row("head.bias", 0), p.times("head.weight", x)))
	}
	return outputs
}

func TestRunGivesAPlainLoopsResult(t *testing.T) {
	data, err := os.Open("../weights/adapter.safetensors")
	if err != nil {
		t.Fatal(err)
	}
	defer data.Close()
	adapter, err := safetensors.Open(data)
	if err != nil {
		t.Fatal(err)
	}
	file, err := encodertest.Tiny(t).Open()
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	model, err := bert.Load(file, adapter)
	if err != nil {
		t.Fatal(err)
	}

	var workspace bert.Workspace // a long text leaves nothing behind for a short one
	for _, length := range []int{19, 2, 7} {
		tokens := make([]int32, length)
		for i := range tokens {
			tokens[i] = int32((length + 5*i) % 100)
		}
		got, err := model.Run(&workspace, tokens)
		if err != nil {
			t.Fatal(err)
		}
		for i, row := range (plain{T: t, adapter: adapter}).run(tokens) {
			for j, want := range row {
				const allowed = 0.02 // mostly for the embeddings' 8 bits
				if !(math.Abs(float64(got.Row(i)[j])-want) < allowed) {
					t.Fatalf("token %d of %d, output %d: got %v, want %v", i, length, j, got.Row(i)[j], want)
				}
			}
		}
	}
}
