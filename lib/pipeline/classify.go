package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/language/me"
	"github.com/judge/judge/lib/internal/plumbing/stream"
	"github.com/judge/judge/lib/local"
	"github.com/judge/judge/lib/triage"
)

// ClassifyOptions set up a Judge. The zero value is the embedded classifier with
// the default preset and no state.
type ClassifyOptions struct {
	// State is the state file, which holds the user's corrections.
	State  string
	Preset triage.Preset
	Zone   *time.Location
	Now    func() time.Time
	// Live says that a message with no time of its own was received just now.
	Live bool

	// Source is given to messages that have none. Sources, if set, lists the
	// only ones allowed.
	Source  string
	Sources []string
	// Me lists the user's names, addresses and handles.
	Me    []string
	Rules []Rule

	// Weights and Threshold are those of local.Options.
	Weights   *local.Weights
	Threshold float64
	// Classifier is asked instead of the embedded one, which stands in when it
	// fails. With OnlyUnsure it is asked only where the embedded one is unsure.
	Classifier triage.Classifier
	OnlyUnsure bool
	// Jobs is how many calls of Classifier may be in flight; the default is 8.
	Jobs int

	// OnError is told of each bad input. Without it, Run returns them at its end.
	OnError func(error)
}

// ErrSourceNotAllowed is the cause for a message that ClassifyOptions.Sources excludes.
var ErrSourceNotAllowed = errors.New("source is not allowed")

// A Judge is the stage that gives messages their verdicts. Its methods may be
// called concurrently.
type Judge struct {
	opts    ClassifyOptions
	rules   []rule
	me      me.Names
	lessons *lessons
	faults  faults
}

// NewJudge checks the options and reads the user's corrections.
func NewJudge(opts ClassifyOptions) (j *Judge, err error) {
	if opts.Preset, err = orDefault(opts.Preset); err != nil {
		return nil, fmt.Errorf("preset: %w", err)
	}
	opts.Now, opts.Zone = orNow(opts.Now), cmp.Or(opts.Zone, time.Local)
	j = &Judge{opts: opts, me: me.New(opts.Me), faults: faults{onError: opts.OnError}}
	if j.rules, err = compileRules(opts.Rules, opts.Preset); err != nil {
		return nil, err
	}
	j.lessons, err = newLessons(opts)
	return j, err
}

// Classify judges one message. When the options' Classifier fails, the result
// is no error but a verdict with Fallback set.
func (j *Judge) Classify(ctx context.Context, m triage.Message) (triage.Record, error) {
	if err := j.lessons.refresh(); err != nil {
		return triage.Record{}, err
	}
	if err := j.admit(&m); err != nil {
		return triage.Record{}, err
	}
	return triage.Record{Message: m, Verdict: j.verdict(ctx, &m)}, nil
}

// admit fills in what a message leaves out, and checks its source.
func (j *Judge) admit(m *triage.Message) error {
	m.Source = cmp.Or(m.Source, j.opts.Source)
	m.Identify()
	if m.ReceivedAt.IsZero() {
		m.ReceivedAt, m.TimeAssumed = j.opts.Now().In(j.opts.Zone).Truncate(time.Second), !j.opts.Live
	}
	if len(j.opts.Sources) > 0 && !slices.Contains(j.opts.Sources, m.Source) {
		return fmt.Errorf(`%w: %.40q; use one of %s, or add it to "sources" in the config`,
			ErrSourceNotAllowed, m.Source, strings.Join(j.opts.Sources, ", "))
	}
	return nil
}

// An entry is a record on its way through Run, or the error in its place.
type entry struct {
	triage.Record
	err error
}

// Run judges the messages of src, several at a time, and emits the records in
// order. It calls flush, if that is set, whenever no record is ready. When ctx
// ends, it finishes the messages that it has read and returns ctx's error.
func (j *Judge) Run(ctx context.Context, src triage.Source, emit func(triage.Record) error, flush func() error) error {
	stage := stream.Map[*entry, *entry]{Jobs: runtime.GOMAXPROCS(0), Chunk: 256, Idle: flush}
	if j.opts.Classifier != nil {
		stage.Jobs, stage.Chunk = cmp.Or(j.opts.Jobs, 8), 1
	}
	stage.Size = func(e *entry) int { return size(&e.Message) }
	stage.Next = func(ctx context.Context) (*entry, error) {
		m, err := src.Next(ctx)
		if err != nil && !isBadInput(err) {
			return nil, err
		}
		return &entry{Record: triage.Record{Message: m}, err: err}, nil
	}
	stage.Work = func(e *entry) *entry {
		if e.err == nil {
			e.err = j.judge(ctx, &e.Record)
		}
		return e
	}
	stage.Emit = func(e *entry) error {
		if e.err != nil {
			j.faults.report(e.err)
			return nil
		}
		return emit(e.Record)
	}
	defer j.lessons.watch()()
	return j.faults.join(stage.Run(ctx))
}

func (j *Judge) judge(ctx context.Context, r *triage.Record) error {
	if err := j.admit(&r.Message); err != nil {
		return &triage.InputError{Name: cmp.Or(r.Origin.Name, r.Source), Line: r.Origin.Line, Raw: r.Raw, Err: err}
	}
	if ctx.Err() == nil {
		ctx = context.WithoutCancel(ctx) // a call that has begun is paid for, so it may finish
	}
	r.Verdict = j.verdict(ctx, &r.Message)
	return nil
}
