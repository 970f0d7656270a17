package question

import (
	"encoding/json"
	"fmt"
	"math"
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
	answers := make(Answers, len(s.questions))
	for i, q := range s.questions {
		var err error
		if answers[i], err = q.answer(given[q.id]); err != nil {
			return nil, err
		}
	}
	return answers, nil
}

func (q question) answer(given gjson.Result) (Answer, error) {
	a := Answer{ID: q.id, Type: q.kind}
	if q.kind == Noul {
		a.Noul = math.Abs(given.Num) // a model may write -0
		return a, nil
	}
	p, byLabel := make([]float64, len(q.criteria)), given.Map()
	for i, c := range q.criteria {
		p[i] = math.Abs(byLabel[c.label].Num)
	}
	switch total := sum(p); {
	case math.Abs(total-1) <= exact:
	case len(p) == 1 || total > 0 && math.Abs(total-1) <= slack(len(p)):
		p, a.RescaledFrom = normalised(p), total // a lone label is certain, whatever was said
	default:
		return Answer{}, fmt.Errorf("the probabilities for %s total %.4g, not 1", pathName(q.id), total)
	}
	for i, c := range q.criteria {
		a.Options = append(a.Options, Option{Label: c.label, Criterion: c.meaning, Probability: p[i]})
	}
	if q.kind == Score {
		a.Score, a.Confidence = score(p)
		return a, nil
	}
	best, confidence := choose(p)
	a.Choice, a.Confidence = q.criteria[best].label, confidence
	return a, nil
}

// MarshalJSON writes the answers as one object, keeping their order.
func (answers Answers) MarshalJSON() ([]byte, error) {
	return appendObject(nil, answers, func(a Answer) (string, []byte) { return a.ID, a.appendJSON(nil) }), nil
}

// MarshalJSON writes the answer in System One's form.
func (a Answer) MarshalJSON() ([]byte, error) { return a.appendJSON(nil), nil }

func (a Answer) appendJSON(b []byte) []byte {
	b = jsonl.AppendString(append(b, `{"type":`...), string(a.Type))
	switch a.Type {
	case Noul:
		return append(appendNumber(jsonl.AppendKey(b, "noul"), a.Noul), '}')
	case Choice:
		b = jsonl.AppendString(jsonl.AppendKey(b, "choice"), a.Choice)
	case Score:
		b = appendNumber(jsonl.AppendKey(b, "score"), a.Score)
	}
	b = appendNumber(jsonl.AppendKey(b, "confidence"), a.Confidence)
	if a.Type == Score {
		b = appendObject(jsonl.AppendKey(b, "legend"), a.Options, func(o Option) (string, []byte) { return o.Label, o.Criterion })
	}
	b = appendObject(jsonl.AppendKey(b, "probabilities"), a.Options, func(o Option) (string, []byte) {
		return o.Label, appendNumber(nil, o.Probability)
	})
	if a.RescaledFrom != 0 {
		b = appendNumber(jsonl.AppendKey(b, "rescaled_from"), a.RescaledFrom)
	}
	return append(b, '}')
}

func appendObject[T any](b []byte, items []T, member func(T) (key string, value []byte)) []byte {
	b = append(b, '{')
	for i, item := range items {
		if i > 0 {
			b = append(b, ',')
		}
		key, value := member(item)
		b = append(append(jsonl.AppendString(b, key), ':'), value...)
	}
	return append(b, '}')
}

// appendNumber keeps every digit: rounded probabilities miss a total of 1, and
// strict clients refuse them.
func appendNumber(b []byte, f float64) []byte { return strconv.AppendFloat(b, f, 'g', -1, 64) }
