package decider

import (
	"cmp"
	"context"
	"fmt"

	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/triage"
)

// A Model is a backend that is asked about one message at a time.
type Model interface {
	Name() string
	// Address tells where it sends text from where others of its name do.
	Address() string
	Ask(context.Context, *prepared.Message) (triage.Verdict, error)
	// Stored returns the verdict that it has already given, if any.
	Stored(*triage.Message) (triage.Verdict, bool)
	// GaveUp reports whether asking about this message again would be waste.
	GaveUp(*triage.Message) bool
}

// FailedBackend is what a model's fallbacks have in that field. An address may hold a secret.
func FailedBackend(m Model) string { return m.Name() + ":" + triage.Hash(m.Address()) }

// ModelOf makes a Model of a caller's own Classifier, and nil of nil.
func ModelOf(c triage.Classifier) Model {
	if c == nil {
		return nil
	}
	if model, ok := c.(Model); ok {
		return model
	}
	return custom{classifier: c}
}

// custom is a Classifier of which nothing more is known.
type custom struct{ classifier triage.Classifier }

func (custom) Name() string { return "custom" }

func (c custom) Address() string {
	if addressed, ok := c.classifier.(interface{ Address() string }); ok {
		return addressed.Address()
	}
	return fmt.Sprintf("%T", c.classifier)
}

func (custom) Stored(*triage.Message) (triage.Verdict, bool) { return triage.Verdict{}, false }

func (custom) GaveUp(*triage.Message) bool { return false }

func (c custom) Ask(ctx context.Context, m *prepared.Message) (triage.Verdict, error) {
	v, err := c.classifier.Classify(ctx, *m.Message)
	if v.Event != nil {
		v.Event = new(*v.Event) // finishing may change it, and the caller may share it
	}
	return v, err
}

func storedVerdict(model Model, m *triage.Message) *triage.Verdict {
	if v, found := model.Stored(m); found {
		return &v
	}
	return nil
}

func modelTraits(name string) Traits {
	const callsInFlight = 8
	return Traits{
		Name: name, Jobs: callsInFlight, Batch: 1,
		SendsText: true, Teaches: true, ReadsDates: name != custom{}.Name(),
	}
}

// askModel settles every message: with the model's verdict or, when the model
// fails, with the embedded classifier's, marked unsure.
type askModel struct {
	preset *triage.Preset
	model  Model
	jobs   int // 0 for the default
}

func (d askModel) traits() Traits {
	traits := modelTraits(d.model.Name())
	traits.Jobs = cmp.Or(d.jobs, traits.Jobs)
	return traits
}

func (d askModel) decide(ctx context.Context, batch []*trial) {
	for _, t := range batch {
		v, err := d.ask(ctx, t)
		if err != nil {
			v = t.opinion.Verdict
			v.Unsure = true
			v.Fallback = err.Error()
			v.FailedBackend = FailedBackend(d.model)
		}
		// A weak model is often sure and wrong, so it may not dismiss on its own word.
		offline := t.opinion.Verdict
		if offline.Action && !offline.Unsure && !d.preset.IsAction(v.Category) {
			v.Unsure = true
		}
		t.settle(v)
	}
}

func (d askModel) ask(ctx context.Context, t *trial) (triage.Verdict, error) {
	if t.stored != nil {
		return *t.stored, nil
	}
	if ctx.Err() != nil {
		return triage.Verdict{}, fmt.Errorf("stopped before the model was asked: %w", ctx.Err())
	}
	v, err := d.model.Ask(ctx, &t.message)
	if err == nil && !d.preset.Has(v.Category) {
		err = fmt.Errorf("the classifier answered %.40q, which is not a category of the preset", v.Category)
	}
	return v, err
}
