// Package shipped trains weights as the built-in ones are trained.
package shipped

import (
	"slices"

	"github.com/judge/judge/lib/internal/dev/corpus"
	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/local/internal/feature"
	"github.com/judge/judge/lib/local/internal/learn"
	"github.com/judge/judge/lib/triage"
)

// TextOf returns the part of a row that is judged.
func TextOf(r corpus.Row) feature.Text { return feature.TextOf(new(prepared.New(new(r.Message())))) }

// Train returns the weights of each language in the rows, for the built-in categories.
func Train(rows []corpus.Row) []learn.Part {
	preset := triage.ScheduleEN()
	names := preset.Names()
	var action []bool
	for _, name := range names {
		action = append(action, preset.IsAction(name))
	}
	examples := make([]learn.Example, len(rows))
	for i, r := range rows {
		examples[i] = learn.Example{
			Text:     TextOf(r),
			Category: slices.Index(names, r.Label),
			Action:   r.Action,
			Noise:    r.Label == triage.Noise,
			Disputed: r.Disputed(),
			Origin:   r.Origin,
		}
	}
	return learn.TrainParts(examples, names, action)
}
