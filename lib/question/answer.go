package question

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/model"
)

// Answers are in the order of their questions. As JSON they are one object,
// keyed by ID.
type Answers []Answer

// An Answer holds a model's estimate, which is not calibrated. Which of Noul,
// Choice and Score is set depends on Type.
type Answer struct {
	ID   string
	Type Type

	Noul   float64 // the chance of yes
	Choice string  // the likeliest label; the earliest wins a tie
	Score  float64 // the expected level, counted from 0

	// Confidence is 1 for certainty and 0 for an even spread. Neither it nor
	// Options is set for a Noul.
	Confidence float64
	Options    []Option
	// RescaledFrom is the total of the model's own numbers if they had to be
	// rescaled to total 1, and otherwise 0.
	RescaledFrom float64
	// Reason is the model's own account of its answer, if the Set is Explained.
	Reason string
}

// Likeliest returns the label or level with the highest probability. A Noul has none.
func (a Answer) Likeliest() (best Option) {
	for i, o := range a.Options {
		if i == 0 || o.Probability > best.Probability {
			best = o
		}
	}
	return best
}

// An Option is one label or level of a question.
type Option struct {
	Label       string
	Criterion   json.RawMessage // as the question gave it
	Probability float64
}

// Read validates a model's reply to Prompt and works out the answers. Its
// error is a *model.Error.
func (s *Set) Read(reply json.RawMessage) (Answers, error) {
	reply, err := model.Request{Schema: s.schema, Check: s.checkTotals}.Accept(string(reply))
	if err != nil {
		return nil, err
	}
	return s.answers(reply)
}

func (s *Set) checkTotals(reply json.RawMessage) error {
	_, err := s.answers(reply)
	return err
}

// answers reads a reply that fits the schema.
func (s *Set) answers(reply json.RawMessage) (Answers, error) {
	given := gjson.GetBytes(reply, "answers").Map()
	reasons := gjson.GetBytes(reply, "reasons").Map()
	answers := make(Answers, len(s.questions))
	for i, q := range s.questions {
		answer, err := q.answer(given[q.id])
		if err != nil {
			return nil, err
		}
		answer.Reason = reasons[q.id].Str
		answers[i] = answer
	}
	return answers, nil
}

func (q question) answer(given gjson.Result) (Answer, error) {
	a := Answer{ID: q.id, Type: q.kind}
	if q.kind == Noul {
		a.Noul = math.Abs(given.Num) // a model may write -0
		return a, nil
	}
	p := make([]float64, len(q.criteria))
	byLabel := given.Map()
	for i, c := range q.criteria {
		p[i] = math.Abs(byLabel[c.label].Num)
	}
	total := sum(p)
	if miss := math.Abs(total - 1); miss > exact {
		loneLabel := len(p) == 1 // which is certain, whatever was said
		fromRounding := total > 0 && miss <= slack(len(p))
		if !loneLabel && !fromRounding {
			return Answer{}, fmt.Errorf("the probabilities for %s total %.4g, not 1", pathName(q.id), total)
		}
		p = normalised(p)
		a.RescaledFrom = total
	}
	for i, c := range q.criteria {
		a.Options = append(a.Options, Option{Label: c.label, Criterion: c.meaning, Probability: p[i]})
	}
	if q.kind == Score {
		a.Score, a.Confidence = score(p)
		return a, nil
	}
	best, confidence := choose(p)
	a.Choice = q.criteria[best].label
	a.Confidence = confidence
	return a, nil
}

// MarshalJSON writes the answers as one object, keeping their order.
func (answers Answers) MarshalJSON() ([]byte, error) {
	return appendObject(nil, answers, func(a Answer) (string, []byte) { return a.ID, a.appendJSON(nil) }), nil
}

// MarshalJSON writes the answer in System One's form.
func (a Answer) MarshalJSON() ([]byte, error) { return a.appendJSON(nil), nil }

func (a Answer) appendJSON(b []byte) []byte {
	b = a.appendEstimate(jsonl.AppendString(append(b, `{"type":`...), string(a.Type)))
	if a.Reason != "" {
		b = jsonl.AppendString(jsonl.AppendKey(b, "reason"), a.Reason)
	}
	return append(b, '}')
}

func (a Answer) appendEstimate(b []byte) []byte {
	switch a.Type {
	case Noul:
		return appendNumber(jsonl.AppendKey(b, "noul"), a.Noul)
	case Choice:
		b = jsonl.AppendString(jsonl.AppendKey(b, "choice"), a.Choice)
	case Score:
		b = appendNumber(jsonl.AppendKey(b, "score"), a.Score)
	}
	b = appendNumber(jsonl.AppendKey(b, "confidence"), a.Confidence)
	if a.Type == Score {
		b = appendObject(jsonl.AppendKey(b, "legend"), a.Options, func(o Option) (string, []byte) {
			return o.Label, o.Criterion
		})
	}
	b = appendObject(jsonl.AppendKey(b, "probabilities"), a.Options, func(o Option) (string, []byte) {
		return o.Label, appendNumber(nil, o.Probability)
	})
	if a.RescaledFrom != 0 {
		b = appendNumber(jsonl.AppendKey(b, "rescaled_from"), a.RescaledFrom)
	}
	return b
}

func appendObject[T any](b []byte, items []T, member func(T) (key string, value []byte)) []byte {
	b = append(b, '{')
	for i, item := range items {
		if i > 0 {
			b = append(b, ',')
		}
		key, value := member(item)
		b = jsonl.AppendString(b, key)
		b = append(b, ':')
		b = append(b, value...)
	}
	return append(b, '}')
}

// appendNumber keeps every digit: rounded probabilities miss a total of 1, and
// strict clients refuse them.
func appendNumber(b []byte, f float64) []byte { return strconv.AppendFloat(b, f, 'g', -1, 64) }

// exact is how near to 1 a total must be for its terms to be left alone.
const exact = 1e-6

// slack is how far from 1 the total of n probabilities may be: what rounding
// each to two decimals can cause.
func slack(n int) float64 { return 0.005*float64(n) + 0.001 }

func sum(p []float64) (total float64) {
	for _, x := range p {
		total += x
	}
	return total
}

// normalised returns p scaled to total 1; all zeros become an even spread.
func normalised(p []float64) []float64 {
	q := make([]float64, len(p))
	total := sum(p)
	for i := range p {
		if total == 0 {
			q[i] = 1 / float64(len(p))
		} else {
			q[i] = p[i] / total
		}
	}
	return q
}

// mode returns the index of the first of the largest values.
func mode(p []float64) int { return slices.Index(p, slices.Max(p)) }

// choose returns the likeliest index, and how far its share has come from an
// even spread towards certainty.
func choose(p []float64) (index int, confidence float64) {
	if len(p) == 1 {
		return 0, 1
	}
	even := 1 / float64(len(p))
	largest := slices.Max(normalised(p))
	confidence = (largest - even) / (1 - even)
	return mode(p), min(max(confidence, 0), 1)
}

// score returns the expected level. Its confidence compares the mean distance
// from the likeliest level with that of an even spread from the middle.
func score(p []float64) (level, confidence float64) {
	q := normalised(p)
	n := float64(len(p))
	peak := float64(mode(q))
	var spread, even float64
	for i, share := range q {
		at := float64(i)
		level += at * share
		spread += share * math.Abs(at-peak)
		even += math.Abs(at - (n-1)/2)
	}
	return level, max(0, 1-spread/(even/n))
}
