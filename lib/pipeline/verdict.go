package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/judge/judge/lib/internal/language/dates"
	"github.com/judge/judge/lib/internal/language/me"
	"github.com/judge/judge/lib/internal/language/prose"
	"github.com/judge/judge/lib/triage"
)

// verdict lets the first of these decide: the user's correction, a rule, whose
// message it is, the backend. The embedded verdict is always made, as it costs
// microseconds and lends the others its deciding sentence.
func (j *Judge) verdict(ctx context.Context, m *triage.Message) triage.Verdict {
	known := j.lessons.current()
	embedded, _ := known.classifier.Classify(ctx, *m) // it never fails
	if category := known.labels[revisionOf(m)]; category != "" {
		return j.overrule(embedded, m, category, "correction")
	}
	if i := slices.IndexFunc(j.rules, func(r rule) bool { return r.matches(m) }); i >= 0 {
		return j.overrule(embedded, m, j.rules[i].category, "rule")
	}
	if party := j.me.Party(m); party != me.Mine && j.quiet(triage.Info) != "" {
		v := j.overrule(embedded, m, j.quiet(triage.Info), "me")
		if party == me.ProbablyOther && (embedded.Action || embedded.Unsure) {
			v.Unsure, v.PAction = true, embedded.PAction/2
		}
		return v
	}
	switch {
	case j.opts.Classifier == nil:
		return embedded
	case j.opts.OnlyUnsure && !embedded.Unsure:
		return j.storedOr(embedded, m)
	case isBlank(m) && j.quiet(triage.Noise) != "":
		return j.overrule(embedded, m, j.quiet(triage.Noise), embedded.Backend)
	}
	v, err := j.ask(ctx, m)
	if err != nil {
		embedded.Unsure, embedded.Fallback = true, err.Error()
		return embedded
	}
	return v
}

// A memory is a Classifier that can say what it has answered before.
type memory interface {
	Stored(triage.Message) (v triage.Verdict, found bool, err error)
}

// storedOr prefers a model's verdict that is already paid for.
func (j *Judge) storedOr(embedded triage.Verdict, m *triage.Message) triage.Verdict {
	if model, ok := j.opts.Classifier.(memory); ok {
		if v, found, err := model.Stored(*m); found && err == nil {
			return v
		}
	}
	return embedded
}

func (j *Judge) ask(ctx context.Context, m *triage.Message) (triage.Verdict, error) {
	if ctx.Err() != nil {
		return triage.Verdict{}, fmt.Errorf("stopped before the model was asked: %w", ctx.Err())
	}
	v, err := j.opts.Classifier.Classify(ctx, *m)
	if err == nil && !j.opts.Preset.Has(v.Category) {
		err = fmt.Errorf("the classifier answered %.40q, which is not a category of the preset", v.Category)
	}
	v.Action = j.opts.Preset.IsAction(v.Category)
	v.Reason = fmt.Sprintf("%.*s", triage.MaxReason, v.Reason)
	return v, err
}

// overrule gives a verdict a category that is certain.
func (j *Judge) overrule(v triage.Verdict, m *triage.Message, category, by string) triage.Verdict {
	v = triage.Verdict{Category: category, Action: j.opts.Preset.IsAction(category), Reason: v.Reason, Backend: by}
	if v.Action {
		v.PAction = 1
	}
	if v.Event = dates.Find(m, prose.Own(m.Text), j.opts.Zone); v.Event != nil {
		v.Event.Clear = v.Event.Clear && v.Action && category != triage.EventChange
	}
	return v
}

// quiet returns the category that needs no action: the preferred one if the
// preset has it, else its last such category, else "".
func (j *Judge) quiet(preferred string) (category string) {
	for _, c := range j.opts.Preset.Categories {
		if !j.opts.Preset.IsAction(c.Name) && category != preferred {
			category = c.Name
		}
	}
	return category
}

func isBlank(m *triage.Message) bool {
	return m.Invitation == nil && strings.TrimSpace(m.Text) == "" && strings.TrimSpace(m.Subject) == ""
}
