// Package decider gives messages their verdicts. The deciders stand in an ordered
// list, and the first that is sure decides:
//
//	correction (exact, near, of a sender), rule, layout, me, evidence,
//	embedded classifier with the encoder, model
//
// One finishing step then completes the verdict, whoever gave it.
package decider

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/language/me"
	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/internal/verdict/evidence"
	"github.com/judge/judge/lib/internal/verdict/people"
	"github.com/judge/judge/lib/local"
	"github.com/judge/judge/lib/triage"
)

// Traits are what a decider says of itself.
type Traits struct {
	// Name is the Backend of its verdicts.
	Name string
	// Jobs is how many batches it wants in hand at once, and Batch their size.
	Jobs, Batch int
	// SendsText says that a message's text leaves this process, and so perhaps
	// the machine.
	SendsText bool
	// Teaches says that its verdicts are worth training on: they are about what a
	// message says, and do not come from the weights themselves.
	Teaches bool
	// ReadsDates says that it looks for dates itself. A date that it passed over
	// is still added, but is never clear.
	ReadsDates bool
	// ByUser says that its verdicts are the user's own choice, and so are sure even
	// of a message that was not all read.
	ByUser bool
}

// inProcess returns the traits of a decider that takes microseconds a message.
func inProcess(name string) Traits {
	const batch = 256 // enough that handing a batch over costs nothing beside it
	return Traits{Name: name, Jobs: runtime.GOMAXPROCS(0), Batch: batch}
}

func byUser(name string) Traits {
	traits := inProcess(name)
	traits.Teaches = true
	traits.ByUser = true
	return traits
}

// Backend returns the traits of the backend that a config or a flag names. With
// no name, that is the embedded classifier.
func Backend(name string) Traits {
	if traits := (embedded{}).traits(); name == "" || name == traits.Name {
		return traits
	}
	return modelTraits(name)
}

// Named returns the traits of whatever gave a verdict with this Backend.
func Named(name string) Traits {
	for _, d := range []decider{exactCorrections{}, rules{}, toolsWord{}, addressee{}, kinds{}, revise{}, embedded{}} {
		if traits := d.traits(); traits.Name == name {
			return traits
		}
	}
	return modelTraits(name)
}

type decider interface {
	traits() Traits
	// decide settles the trials that it is sure of. It may leave its opinion on
	// the others, for the deciders after it.
	decide(ctx context.Context, batch []*trial)
}

// A trial is a message on its way down the list.
type trial struct {
	message prepared.Message
	// opinion is the embedded classifier's. It is formed before any decider runs,
	// as it costs microseconds and lends the others its deciding sentence.
	opinion local.Opinion
	// stored is the model's earlier verdict, if a decider has already looked it up.
	stored *triage.Verdict

	user     *evidence.User
	standing people.Standing
	findings *evidence.Findings // nil until they are needed
	// priority is a rule's. isListedByRule says that the same rule gave the category.
	priority       triage.Priority
	isListedByRule bool

	verdict *triage.Verdict
	settled bool
}

func (t *trial) settle(v triage.Verdict) {
	*t.verdict = v
	t.settled = true
}

// certain returns a verdict that leaves no doubt.
func certain(preset *triage.Preset, category, reason string) triage.Verdict {
	v := triage.Verdict{Category: category, Reason: reason}
	if preset.IsAction(category) {
		v.PAction = 1
	}
	return v
}

// Options say which deciders there are. Preset and Zone are required.
type Options struct {
	Preset  triage.Preset
	Zone    *time.Location
	Me, VIP []string
	Rules   []Rule
	// Weights and Threshold are those of local.Options.
	Weights   *local.Weights
	Threshold float64
	// Encoder, if set, joins the embedded classifier, which must have the built-in weights.
	Encoder Encoder
	// Model, if set, is asked in place of the embedded classifier, or with
	// OnlyUnsure where that one is unsure. Jobs overrides its calls in flight.
	Model      Model
	OnlyUnsure bool
	Jobs       int
}

// Check returns the error that New would, and reads no built-in weights.
func (o Options) Check() error {
	if _, err := compileRules(o.Rules, o.Preset); err != nil {
		return err
	}
	_, err := o.embeddedOptions()
	return err
}

func (o Options) embeddedOptions() (local.Options, error) {
	opts := local.Options{Weights: o.Weights, Preset: o.Preset, Zone: o.Zone, Threshold: o.Threshold}
	err := opts.Check()
	if err == nil || o.Model == nil || o.Weights != nil {
		return opts, err
	}
	// A model can serve a preset that has no weights. When it fails, the embedded
	// classifier stands in with the default preset.
	opts.Preset = triage.ScheduleEN()
	if err := opts.Check(); err != nil {
		return opts, err
	}
	if o.OnlyUnsure {
		return opts, errors.New("asking a model only when unsure needs weights for this preset; " +
			"make them with judge-classify train")
	}
	return opts, nil
}

// A List is the deciders in order. It never changes, and may be used concurrently.
type List struct {
	preset     triage.Preset
	zone       *time.Location
	classifier *local.Classifier
	user       evidence.User
	toolsWord  toolsWord
	deciders   []decider
}

// New returns the list for a user whose corrections a list with the same options has studied.
func New(o Options, studies Studies) (*List, error) {
	compiled, err := compileRules(o.Rules, o.Preset)
	if err != nil {
		return nil, err
	}
	opts, err := o.embeddedOptions()
	if err != nil {
		return nil, err
	}
	untaught, err := local.New(opts)
	if err != nil {
		return nil, err
	}
	classifier := untaught.Taught(studies.Lessons)

	l := &List{preset: o.Preset, zone: o.Zone, classifier: classifier}
	l.toolsWord = toolsWord{preset: &l.preset, quiet: withoutAction(o.Preset, triage.Info)}
	l.user = evidence.User{Me: me.New(o.Me), VIP: me.New(o.VIP)}
	l.deciders = []decider{
		newExactCorrections(&l.preset, &studies),
		nearCorrections{preset: &l.preset, classifier: classifier},
		newScopedCorrections(&l.preset, &studies),
		rules{preset: &l.preset, list: compiled},
		l.toolsWord,
		addressee{preset: &l.preset},
		kinds{preset: &l.preset},
	}
	if o.Encoder != nil {
		l.deciders = append(l.deciders, revise{encoder: o.Encoder, classifier: classifier})
	}
	l.deciders = append(l.deciders,
		weigh{classifier: classifier, preset: &l.preset},
		embedded{model: o.Model, onlyUnsure: o.OnlyUnsure, blank: withoutAction(o.Preset, triage.Noise)})
	if o.Model != nil {
		l.deciders = append(l.deciders, askModel{preset: &l.preset, model: o.Model, jobs: o.Jobs})
	}
	return l, nil
}

// Pace says how to run the list: as the decider with the smallest batch wants,
// since that is the slow one, which the others wait for.
func (l *List) Pace() (jobs, batch int) {
	slowest := slices.MinFunc(l.deciders, func(a, b decider) int {
		return cmp.Compare(a.traits().Batch, b.traits().Batch)
	}).traits()
	return slowest.Jobs, slowest.Batch
}

// Decide sets the Verdict of each record, whose message has been identified. The
// last decider settles all that reach it, so none is left without. standings
// has one for each record, or is nil.
func (l *List) Decide(ctx context.Context, records []*triage.Record, standings []people.Standing) {
	trials := make([]trial, len(records))
	open := make([]*trial, len(records))
	for i, r := range records {
		t := &trials[i]
		t.message = prepared.New(&r.Message)
		if l.toolsWord.decides(&r.Message) {
			t.opinion.Verdict = l.toolsWord.verdict(&r.Message) // no decider after it is reached
		} else {
			t.opinion = l.classifier.Assess(&t.message)
			t.message.Strongest = t.opinion.Request()
		}
		t.user = &l.user
		if standings != nil {
			t.standing = standings[i]
		}
		t.verdict = &r.Verdict
		open[i] = t
	}
	for _, d := range l.deciders {
		d.decide(ctx, open)
		by := d.traits()
		unsettled := open[:0]
		for _, t := range open {
			if t.settled {
				l.finish(t, by)
			} else {
				unsettled = append(unsettled, t)
			}
		}
		open = unsettled
	}
}

// finish adds the action flag, the backend's name and the date, bounds the reason,
// and keeps what was not read from being dismissed.
func (l *List) finish(t *trial, by Traits) {
	v := t.verdict
	if v.Fallback != "" {
		by = embedded{}.traits()
	}
	v.Backend = cmp.Or(v.Backend, by.Name)
	// A fallback under a preset with no weights has a category of the default
	// preset, and keeps the flag that it has there.
	if l.preset.Has(v.Category) {
		v.Action = l.preset.IsAction(v.Category)
	}
	if l.toolsWord.decides(t.message.Message) {
		l.toolsWord.finish(t, by)
		return // the dates in a log or an alert are nobody's appointments
	}
	if !by.ByUser {
		t.message.DoubtUnread(v)
	}
	passedOver := by.ReadsDates && v.Event == nil
	t.message.Complete(v, l.zone)
	if passedOver && v.Event != nil {
		v.Event.Clear = false
	}
	l.addEvidence(t, by)
}

// withoutAction returns a category that needs no action: the preferred one if the
// preset has it, else its last such category, else "".
func withoutAction(preset triage.Preset, preferred string) (category string) {
	for _, c := range preset.Categories {
		if !preset.IsAction(c.Name) && category != preferred {
			category = c.Name
		}
	}
	return category
}
