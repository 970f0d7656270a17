// Package accuracy compares verdicts with the truth.
package accuracy

import (
	"math"

	"github.com/judge/judge/lib/triage"
)

// A Truth is what a message really is.
type Truth struct {
	Category string // empty when only Action is known
	Action   bool
}

// Agrees reports whether a verdict is right in all that is known.
func (t Truth) Agrees(v triage.Verdict) bool {
	return v.Action == t.Action && (t.Category == "" || v.Category == t.Category)
}

// String is the category, or failing that AnyAction or NoAction.
func (t Truth) String() string {
	switch {
	case t.Category != "":
		return t.Category
	case t.Action:
		return AnyAction
	}
	return NoAction
}

// What stands for a category that is not known.
const (
	AnyAction = "(action)"
	NoAction  = "(no action)"
)

// A Tally counts verdicts. Its zero value is ready to use.
type Tally struct {
	records, actions, alerts, hits int
	unsure, silent                 int
	labelled, rightCategory        int
	confusion                      map[string]map[string]int
}

// Add counts one verdict.
func (t *Tally) Add(truth Truth, v triage.Verdict) {
	count := func(n *int, when bool) {
		if when {
			*n++
		}
	}
	t.records++
	count(&t.actions, truth.Action)
	count(&t.alerts, v.Action)
	count(&t.hits, truth.Action && v.Action)
	count(&t.unsure, v.Unsure)
	count(&t.silent, truth.Action && !v.Action && !v.Unsure)
	count(&t.labelled, truth.Category != "")
	count(&t.rightCategory, truth.Category != "" && truth.Category == v.Category)

	row := truth.String()
	if t.confusion == nil {
		t.confusion = map[string]map[string]int{}
	}
	if t.confusion[row] == nil {
		t.confusion[row] = map[string]int{}
	}
	t.confusion[row][v.Category]++
}

// Scores say how well actions were found.
type Scores struct {
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F1        float64 `json:"f1"`
}

// A Report sums up a Tally. A share of nothing is 0.
type Report struct {
	Records int `json:"records"`
	Actions int `json:"actions"`
	Scores
	// Baseline is what answering "action" every time would score.
	Baseline    Scores `json:"baseline"`
	FalseAlerts int    `json:"false_alerts"`
	Missed      int    `json:"missed"`
	// Unsure is a share of the records. SilentlyDismissed is the share of the
	// actions that were missed and not even unsure.
	Unsure            float64 `json:"unsure"`
	SilentlyDismissed float64 `json:"silently_dismissed"`
	// RightCategory is a share of the records whose category is known, if any is.
	RightCategory *float64 `json:"right_category,omitempty"`
	// Confusion counts by the true category and then by the verdict's.
	Confusion map[string]map[string]int `json:"confusion"`
}

// Report sums up the verdicts so far.
func (t *Tally) Report() Report {
	r := Report{
		Records:           t.records,
		Actions:           t.actions,
		Scores:            ScoresOf(t.hits, t.alerts, t.actions),
		Baseline:          ScoresOf(t.actions, t.records, t.actions),
		FalseAlerts:       t.alerts - t.hits,
		Missed:            t.actions - t.hits,
		Unsure:            Share(t.unsure, t.records),
		SilentlyDismissed: Share(t.silent, t.actions),
		Confusion:         t.confusion,
	}
	if t.labelled > 0 {
		r.RightCategory = new(Share(t.rightCategory, t.labelled))
	}
	return r
}

// ScoresOf returns the scores for so many hits among those that were found, out of
// those that were wanted.
func ScoresOf(hits, found, wanted int) Scores {
	return Scores{Precision: Share(hits, found), Recall: Share(hits, wanted), F1: Share(2*hits, found+wanted)}
}

// Share is a part of a whole, rounded. A share of nothing is 0.
func Share(part, whole int) float64 { return Round(float64(part) / float64(max(whole, 1))) }

// Round keeps the four decimal places that a report shows.
func Round(x float64) float64 { return math.Round(1e4*x) / 1e4 }
