package encoder

import (
	"math"
	"strings"

	"github.com/judge/judge/lib/internal/encoder/bert"
	"github.com/judge/judge/lib/internal/encoder/excerpt"
	"github.com/judge/judge/lib/internal/encoder/kernel"
	"github.com/judge/judge/lib/internal/language/prepared"
)

// The head's outputs for a token: a score for each category of the built-in presets, in
// their order, and then the log odds that its sentence is the one that needs action.
const (
	categories       = 7
	actionCategories = 5 // the first ones
	decidingOutput   = categories
)

// A Reading is what the encoder alone makes of a message. It holds none of the message's
// text, and has a fixed size, so that it can be stored as it is.
type Reading struct {
	// Scores are those of the categories, as logarithms of unscaled chances.
	Scores [categories]float32
	// From and To locate in the message's Body the sentence that most calls for action.
	From, To int32
	// Whole says that all of the body was read.
	Whole bool
}

// LogOdds are those of action against no action.
func (r *Reading) LogOdds() float64 {
	return logSumExp(r.Scores[:actionCategories]) - logSumExp(r.Scores[actionCategories:])
}

func logSumExp(scores []float32) float64 {
	var sum float64
	for _, score := range scores {
		sum += math.Exp(float64(score)) // a score is far too small to overflow
	}
	return math.Log(sum)
}

// Sentence returns the sentence of the message that most calls for action.
func (r *Reading) Sentence(m *prepared.Message) string { return m.Body[r.From:r.To] }

func (m *model) read(workspace *bert.Workspace, message *prepared.Message) Reading {
	text := excerpt.Of(message, m.tokenizer)
	outputs := m.bert.Run(workspace, text.Tokens)
	r := Reading{Scores: scoresOf(outputs), Whole: text.Whole}

	best := float32(math.Inf(-1))
	var sentence string
	for _, span := range text.Spans {
		if score := mean(outputs, span.From, span.To, decidingOutput); score > best {
			best = score
			sentence = span.Sentence
		}
	}
	r.From = int32(strings.Index(message.Body, sentence))
	r.To = r.From + int32(len(sentence))
	return r
}

// scoresOf averages over the tokens. The head is linear, so that is the same as applying
// it to their average, as training does.
func scoresOf(outputs kernel.Matrix) (scores [categories]float32) {
	for category := range scores {
		scores[category] = mean(outputs, 0, outputs.Rows, category)
	}
	return scores
}

func mean(m kernel.Matrix, fromRow, toRow, column int) (sum float32) {
	for i := fromRow; i < toRow; i++ {
		sum += m.Row(i)[column]
	}
	return sum / float32(toRow-fromRow)
}
