package local

import (
	_ "embed" // the shipped weights
	"errors"
	"slices"
	"sync"

	"github.com/judge/judge/lib/local/internal/learn"
)

var (
	//go:embed weights/en.bin
	englishWeights string
	//go:embed weights/ko.bin
	koreanWeights string
)

// Weights are what a Classifier has learned, for one set of categories. They
// never change, and may be shared.
type Weights struct {
	parts []learn.Part // one for each language
}

// Builtin returns the shipped weights, for the categories of the built-in
// presets, in English and Korean.
func Builtin() *Weights {
	builtin.once.Do(func() {
		for _, data := range []string{englishWeights, koreanWeights} {
			if err := builtin.weights.read(data, false); err != nil {
				panic("local: built-in weights: " + err.Error())
			}
		}
	})
	return &builtin.weights
}

// builtin has no initialiser. One that named the embedded files would make the
// linker keep them in every program that imports this package.
var builtin struct {
	once    sync.Once
	weights Weights
}

// Load reads weights that MarshalBinary wrote.
func Load(data []byte) (*Weights, error) {
	w := new(Weights)
	if err := w.read(string(data), true); err != nil {
		return nil, err
	}
	return w, nil
}

func (w *Weights) read(data string, verify bool) error {
	for {
		part, rest, err := learn.Cut(data, verify)
		if err != nil {
			return err
		}
		for _, other := range w.parts {
			samePreset := slices.Equal(other.Categories, part.Categories) && slices.Equal(other.Action, part.Action)
			if other.Korean == part.Korean || !samePreset {
				return errors.New("the file joins weights that do not belong together; train them again")
			}
		}
		w.parts = append(w.parts, part)
		data = rest
		if data == "" {
			return nil
		}
	}
}

// MarshalBinary returns the weights as a file's contents.
func (w *Weights) MarshalBinary() ([]byte, error) {
	var data []byte
	for _, part := range w.parts {
		data = part.Append(data)
	}
	return data, nil
}
