// Package bert runs a pretrained BERT with a low-rank adapter (LoRA) and a linear head.
// train/model.py computes the same in PyTorch.
package bert

import (
	"errors"

	"github.com/judge/judge/lib/internal/encoder/compact"
	"github.com/judge/judge/lib/internal/encoder/kernel"
	"github.com/judge/judge/lib/internal/encoder/safetensors"
)

// A Model never changes, and may be used concurrently.
type Model struct {
	file *compact.File // has the words' embeddings, and keeps the arrays below mapped

	width      int
	wordScales []float32
	positions  []float32
	segments   []float32
	firstNorm  norm
	layers     []layer

	head     kernel.Packed
	headBias []float32
}

type layer struct {
	query, key, value, mix linear
	attentionNorm          norm
	widen, narrow          linear
	outputNorm             norm
}

// A linear maps x to bias + weights·x + up·down·x. The last term is the adapter's.
type linear struct {
	bias     []float32
	weights  kernel.Packed
	down, up kernel.Packed
}

type norm struct{ weight, bias []float32 }

// Load joins what Convert wrote with an adapter.
func Load(file *compact.File, adapter *safetensors.File) (*Model, error) {
	l := loader{file: file, adapter: adapter}
	m := &Model{
		file:       file,
		wordScales: l.floats(wordsName + scalesSuffix),
		positions:  l.floats(positionsName),
		segments:   l.floats(segmentsName),
		firstNorm:  l.norm(firstNormName),
		head:       kernel.Pack(l.adapted("head" + weightSuffix)),
	}
	m.width = len(m.firstNorm.bias)
	for number := 0; l.floats(layerPrefix(number)+queryName+biasSuffix) != nil; number++ {
		prefix := layerPrefix(number)
		m.layers = append(m.layers, layer{
			query:         l.linear(prefix + queryName),
			key:           l.linear(prefix + keyName),
			value:         l.linear(prefix + valueName),
			mix:           l.linear(prefix + mixName),
			attentionNorm: l.norm(prefix + attentionNormName),
			widen:         l.linear(prefix + widenName),
			narrow:        l.linear(prefix + narrowName),
			outputNorm:    l.norm(prefix + outputNormName),
		})
	}
	headBias := l.adapted("head" + biasSuffix)
	if l.err != nil {
		return nil, l.err
	}
	m.headBias = headBias.Row(0)
	return m, nil
}

type loader struct {
	file    *compact.File
	adapter *safetensors.File
	err     error
}

func (l *loader) floats(name string) []float32 { return compact.Array[float32](l.file, name) }

func (l *loader) adapted(name string) kernel.Matrix {
	m, err := l.adapter.Matrix(name)
	l.err = errors.Join(l.err, err)
	return m
}

func (l *loader) norm(name string) norm {
	return norm{weight: l.floats(name + weightSuffix), bias: l.floats(name + biasSuffix)}
}

func (l *loader) linear(name string) linear {
	return linear{
		bias: l.floats(name + biasSuffix),
		weights: kernel.Packed{
			Values: compact.Array[int16](l.file, name+weightSuffix),
			Scales: l.floats(name + scalesSuffix),
		},
		down: kernel.Pack(l.adapted(name + ".down")),
		up:   kernel.Pack(l.adapted(name + ".up")),
	}
}
