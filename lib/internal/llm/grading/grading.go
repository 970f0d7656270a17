// Package grading compares a model's answers to one question with the truth.
package grading

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/verdict/accuracy"
	"github.com/judge/judge/lib/question"
)

// The classes of a yes/no question.
const (
	Yes = "yes"
	No  = "no"
)

// thresholds are those of a Report's table.
var thresholds = [...]float64{0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9}

// Options are for a yes/no question.
type Options struct {
	// Threshold is the least chance that counts as a yes.
	Threshold float64
	// Positive, if set, is the one label that means yes. All others then mean no.
	Positive string
}

// A Tally counts the answers to one question.
type Tally struct {
	question question.Question
	opts     Options
	classes  []string

	records      int
	confusion    map[string]map[string]int
	squaredError float64
	// reached counts, for each threshold, the answers whose chance is at least that.
	// hits counts those of them that were right.
	reached, hits [len(thresholds)]int
}

// New returns an empty Tally.
func New(q question.Question, opts Options) *Tally {
	t := &Tally{question: q, opts: opts, confusion: map[string]map[string]int{}}
	for _, option := range q.Options {
		t.classes = append(t.classes, option.Label)
	}
	if q.Type == question.Noul {
		t.classes = []string{Yes, No}
	}
	for _, truth := range t.classes {
		t.confusion[truth] = map[string]int{}
	}
	return t
}

// ErrNotYesOrNo is the error for a label that needs Options.Positive.
var ErrNotYesOrNo = errors.New("is neither yes nor no")

// Truth returns the class that a label stands for. A level may be given by its
// number or its words. The error never quotes the label, which may be anybody's text.
func (t *Tally) Truth(label string) (string, error) {
	label = strings.TrimSpace(label)
	if t.question.Type == question.Noul {
		return t.yesOrNo(label)
	}
	if slices.Contains(t.classes, label) {
		return label, nil
	}
	for _, option := range t.question.Options {
		isLevelsWords := t.question.Type == question.Score && isSame(label, gjson.ParseBytes(option.Criterion).Str)
		if isSame(label, option.Label) || isLevelsWords {
			return option.Label, nil
		}
	}
	return "", fmt.Errorf("is none of the question's options: %.200s", strings.Join(t.classes, ", "))
}

func (t *Tally) yesOrNo(label string) (string, error) {
	isAnyOf := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return isSame(label, word) })
	}
	switch {
	case t.opts.Positive != "" && isAnyOf(t.opts.Positive):
		return Yes, nil
	case t.opts.Positive != "" || isAnyOf("no", "n", "false", "0"):
		return No, nil
	case isAnyOf("yes", "y", "true", "1"):
		return Yes, nil
	}
	return "", ErrNotYesOrNo
}

// isSame allows for letter case, and for the 1.0 that a spreadsheet makes of 1.
func isSame(label, class string) bool {
	return strings.EqualFold(label, class) || label == class+".0" || label == class+",0"
}

// Add counts an answer, and reports whether it was right.
func (t *Tally) Add(truth string, a question.Answer) (isRight bool) {
	best := a.Likeliest()
	predicted := best.Label
	// The threshold table follows one claim: for a yes/no question, that of yes.
	claim := best
	chances := a.Options
	if a.Type == question.Noul {
		claim = question.Option{Label: Yes, Probability: a.Noul}
		chances = []question.Option{claim}
		predicted = No
		if a.Noul >= t.opts.Threshold {
			predicted = Yes
		}
	}
	t.records++
	t.confusion[truth][predicted]++
	for _, option := range chances {
		miss := option.Probability
		if option.Label == truth {
			miss = 1 - option.Probability
		}
		t.squaredError += miss * miss
	}
	for i, threshold := range thresholds {
		if claim.Probability < threshold {
			break
		}
		t.reached[i]++
		if claim.Label == truth {
			t.hits[i]++
		}
	}
	return predicted == truth
}

// A Report sums up a Tally.
type Report struct {
	Question string        `json:"question"`
	Type     question.Type `json:"type"`
	Records  int           `json:"records"`
	// Threshold is set for a yes/no question.
	Threshold *float64 `json:"threshold,omitempty"`
	Accuracy  float64  `json:"accuracy"`
	// Scores are those of yes. For other questions they are the mean over the
	// classes that were true or answered.
	accuracy.Scores
	// Brier is the mean squared error of the chance of yes, or else of all the
	// options' chances together.
	Brier    float64  `json:"brier"`
	Baseline Baseline `json:"baseline"`
	Classes  []Class  `json:"classes"`
	// Confusion counts by the truth and then by the answer.
	Confusion  map[string]map[string]int `json:"confusion"`
	Thresholds []Cut                     `json:"thresholds"`
}

// A Baseline is what a model would score that knew only how common each class is.
type Baseline struct {
	Accuracy float64 `json:"accuracy"`
	Brier    float64 `json:"brier"`
}

// A Class is one label, and how many records truly have it.
type Class struct {
	Label   string `json:"label"`
	Records int    `json:"records"`
	accuracy.Scores
}

// A Cut is the result of keeping only the answers whose chance is at least Threshold:
// the chance of yes, or else that of the likeliest option.
type Cut struct {
	Threshold float64 `json:"threshold"`
	Kept      int     `json:"kept"`
	accuracy.Scores
}

// Report sums up the answers so far.
func (t *Tally) Report() Report {
	r := Report{
		Question:  t.question.ID,
		Type:      t.question.Type,
		Records:   t.records,
		Brier:     accuracy.Round(t.squaredError / float64(max(t.records, 1))),
		Confusion: map[string]map[string]int{},
	}
	right := 0
	for _, label := range t.classes {
		truly, answered := t.margins(label)
		if truly+answered == 0 && t.question.Type != question.Noul {
			continue
		}
		hits := t.confusion[label][label]
		right += hits
		scores := accuracy.ScoresOf(hits, answered, truly)
		r.Classes = append(r.Classes, Class{Label: label, Records: truly, Scores: scores})
	}
	for _, truth := range r.Classes {
		r.Confusion[truth.Label] = map[string]int{}
		for _, answer := range r.Classes {
			r.Confusion[truth.Label][answer.Label] = t.confusion[truth.Label][answer.Label]
		}
	}
	r.Accuracy = accuracy.Share(right, t.records)
	r.Baseline = t.baseline(r.Classes)
	r.Scores = t.mean(r.Classes)
	wanted := t.records
	if t.question.Type == question.Noul {
		yes := r.Classes[0]
		r.Threshold = &t.opts.Threshold
		r.Scores = yes.Scores
		wanted = yes.Records
	}
	for i, threshold := range thresholds {
		scores := accuracy.ScoresOf(t.hits[i], t.reached[i], wanted)
		r.Thresholds = append(r.Thresholds, Cut{Threshold: threshold, Kept: t.reached[i], Scores: scores})
	}
	return r
}

func (t *Tally) margins(label string) (truly, answered int) {
	for _, other := range t.classes {
		truly += t.confusion[label][other]
		answered += t.confusion[other][label]
	}
	return truly, answered
}

func (t *Tally) baseline(classes []Class) Baseline {
	commonest := 0
	brier := 0.0
	for _, c := range classes {
		commonest = max(commonest, c.Records)
		rate := float64(c.Records) / float64(max(t.records, 1))
		if t.question.Type != question.Noul || c.Label == Yes {
			brier += rate * (1 - rate)
		}
	}
	return Baseline{Accuracy: accuracy.Share(commonest, t.records), Brier: accuracy.Round(brier)}
}

// mean works from the counts, since the classes' own scores are rounded.
func (t *Tally) mean(classes []Class) accuracy.Scores {
	var sum accuracy.Scores
	for _, c := range classes {
		truly, answered := t.margins(c.Label)
		hits := float64(t.confusion[c.Label][c.Label])
		sum.Precision += hits / float64(max(answered, 1))
		sum.Recall += hits / float64(max(truly, 1))
		sum.F1 += 2 * hits / float64(max(truly+answered, 1))
	}
	n := float64(max(len(classes), 1))
	return accuracy.Scores{
		Precision: accuracy.Round(sum.Precision / n),
		Recall:    accuracy.Round(sum.Recall / n),
		F1:        accuracy.Round(sum.F1 / n),
	}
}
