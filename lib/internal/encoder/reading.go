package encoder

import (
	"math"
	"slices"
	"strings"

	"github.com/judge/judge/lib/internal/encoder/bert"
	"github.com/judge/judge/lib/internal/encoder/excerpt"
	"github.com/judge/judge/lib/internal/encoder/kernel"
	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/triage"
)

// The head's outputs for a token: a score for each category of the built-in presets, in
// their order, and then the log odds that its sentence is the one that needs action.
const (
	categories       = 7
	actionCategories = 5 // the first ones
	noiseCategory    = 6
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

// isNoise reports whether that is the likeliest category.
func (r *Reading) isNoise() bool { return r.Scores[noiseCategory] == slices.Max(r.Scores[:]) }

// readingVersion changes whenever the same adapter would read a message differently, so
// that stored readings are not used.
const readingVersion = 1

func (m *model) read(workspace *bert.Workspace, message *prepared.Message) (Reading, error) {
	text := excerpt.Of(message, m.tokenizer)
	outputs, err := m.bert.Run(workspace, text.Tokens)
	if err != nil {
		return Reading{}, err
	}
	r := Reading{Scores: scoresOf(outputs), Whole: text.Whole}
	sentence := deciding(text.Spans, outputs)

	// The scores are an average, in which one request at the end of a long mail is faint.
	// So that sentence is read alone too, unless it is a newsletter's call to act.
	ask, found := text.ClosingAsk()
	if found && !text.Whole && !r.isNoise() {
		tokens := excerpt.Of(&prepared.Message{Message: &triage.Message{}, Body: ask}, m.tokenizer).Tokens
		outputs, err := m.bert.Run(workspace, tokens)
		if err != nil {
			return Reading{}, err
		}
		alone := Reading{Scores: scoresOf(outputs)}
		if alone.LogOdds() > max(0, r.LogOdds()) {
			r.Scores = alone.Scores
			sentence = ask
		}
	}
	r.From = int32(strings.Index(message.Body, sentence))
	r.To = r.From + int32(len(sentence))
	return r, nil
}

// deciding returns the sentence that the head marks most. The head has had few examples,
// so where some sentences have the marks of a request, it chooses among those.
func deciding(spans []excerpt.Span, outputs kernel.Matrix) (sentence string) {
	someAsk := slices.ContainsFunc(spans, excerpt.Span.MayAsk)
	best := float32(math.Inf(-1))
	for _, span := range spans {
		score := mean(outputs, span.From, span.To, decidingOutput)
		if score > best && (!someAsk || span.MayAsk()) {
			best = score
			sentence = span.Sentence
		}
	}
	return sentence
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
