package bert

import (
	"errors"
	"fmt"
	"math"

	"github.com/tphakala/simd/f32"
	"github.com/tphakala/simd/i8"

	"github.com/judge/judge/lib/internal/encoder/compact"
	"github.com/judge/judge/lib/internal/encoder/kernel"
	"github.com/judge/judge/lib/internal/encoder/safetensors"
)

// The names of the pretrained tensors, which the compact form and the adapter keep.
const (
	wordsName     = "embeddings.word_embeddings.weight"
	positionsName = "embeddings.position_embeddings.weight"
	segmentsName  = "embeddings.token_type_embeddings.weight"
	firstNormName = "embeddings.LayerNorm"

	queryName         = "attention.self.query"
	keyName           = "attention.self.key"
	valueName         = "attention.self.value"
	mixName           = "attention.output.dense"
	attentionNormName = "attention.output.LayerNorm"
	widenName         = "intermediate.dense"
	narrowName        = "output.dense"
	outputNormName    = "output.LayerNorm"

	weightSuffix = ".weight"
	biasSuffix   = ".bias"
	scalesSuffix = ".scales"
)

func layerPrefix(number int) string { return fmt.Sprintf("encoder.layer.%d.", number) }

// Convert writes the compact form of a pretrained model: the words' embeddings in 8 bits,
// and the linear maps packed for the kernel. The adapter is no part of it, so that
// another adapter can use the same file.
func Convert(w *compact.Writer, pretrained *safetensors.File) error {
	c := converter{w: w, pretrained: pretrained}
	c.words()
	c.floats(positionsName, segmentsName, firstNormName+weightSuffix, firstNormName+biasSuffix)
	for number := 0; c.has(layerPrefix(number) + queryName + weightSuffix); number++ {
		prefix := layerPrefix(number)
		for _, name := range []string{queryName, keyName, valueName, mixName, widenName, narrowName} {
			c.linear(prefix + name)
		}
		for _, name := range []string{attentionNormName, outputNormName} {
			c.floats(prefix+name+weightSuffix, prefix+name+biasSuffix)
		}
	}
	return c.err
}

type converter struct {
	w          *compact.Writer
	pretrained *safetensors.File
	err        error
}

func (c *converter) has(name string) bool {
	rows, _ := c.pretrained.Shape(name)
	return rows > 0
}

// words goes a row at a time, since the embeddings are four fifths of the model.
func (c *converter) words() {
	words, width := c.pretrained.Shape(wordsName)
	row := make([]float32, width)
	rounded := make([]int8, width)
	scales := make([]float32, words)
	for i := 0; i < words && c.err == nil; i++ {
		c.err = c.pretrained.Read(wordsName, i*width, row)
		scales[i] = max(f32.MaxAbs(row)/math.MaxInt8, math.SmallestNonzeroFloat32)
		i8.Quantize(rounded, row, scales[i], 0)
		compact.Append(c.w, wordsName, rounded)
	}
	compact.Append(c.w, wordsName+scalesSuffix, scales)
}

func (c *converter) floats(names ...string) {
	for _, name := range names {
		rows, cols := c.pretrained.Shape(name)
		values := make([]float32, rows*cols)
		c.err = errors.Join(c.err, c.pretrained.Read(name, 0, values))
		compact.Append(c.w, name, values)
	}
}

func (c *converter) linear(name string) {
	weights, err := c.pretrained.Matrix(name + weightSuffix)
	c.err = errors.Join(c.err, err)
	packed := kernel.Pack(weights)
	compact.Append(c.w, name+weightSuffix, packed.Values)
	compact.Append(c.w, name+scalesSuffix, packed.Scales)
	c.floats(name + biasSuffix)
}
