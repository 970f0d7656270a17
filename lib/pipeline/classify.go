package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/judge/judge/lib/internal/encoder"
	"github.com/judge/judge/lib/internal/encoder/installed"
	"github.com/judge/judge/lib/internal/language/me"
	"github.com/judge/judge/lib/internal/plumbing/stream"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/internal/verdict/decider"
	"github.com/judge/judge/lib/internal/verdict/people"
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
	Me []string
	// VIP lists the addresses, names and domains whose asks have the priority "now".
	VIP   []string
	Rules []Rule

	// Weights and Threshold are those of local.Options.
	Weights   *local.Weights
	Threshold float64
	// Encoder is the directory in which `judge-classify encoder install` keeps the
	// encoder. While one is installed there, it judges together with the embedded
	// classifier, unless Weights are set or the preset has categories of its own.
	Encoder string
	// Classifier is asked instead of the embedded one, which stands in when it
	// fails. With OnlyUnsure it is asked only where the embedded one is unsure.
	// Its verdicts get the preset's action flag, the date that the message names
	// unless they have an Event, and the Backend "custom" unless they have one.
	Classifier triage.Classifier
	OnlyUnsure bool
	// Jobs is how many calls of Classifier may be in flight; the default is 8.
	Jobs int

	// OnError is told of each bad input. Without it, Run returns them at its end.
	OnError func(error)
	// OnWarning is told of a damaged encoder, for which the embedded classifier stands in.
	OnWarning func(error)
}

// UsesEncoder reports whether an encoder that is installed would be used.
func (o ClassifyOptions) UsesEncoder() bool {
	builtinWeightsFit := local.Options{Preset: o.Preset}.Check() == nil
	return o.Encoder != "" && o.Weights == nil && builtinWeightsFit
}

// A Rule gives a category, a priority or both to the messages that match all of its
// patterns, which are RE2 and ignore case. From, To and Cc also match a bare address,
// so `@shop\.example$` matches "Shop <news@shop.example>". Headers are by name, and
// Fields by gjson path; a message that lacks one does not match.
type Rule struct {
	Source, From, To, Cc, Subject, Text, InReplyTo, Link string
	Headers, Fields                                      map[string]string
	Category                                             string
	Priority                                             triage.Priority
}

// ErrSourceNotAllowed is the cause for a message that ClassifyOptions.Sources excludes.
var ErrSourceNotAllowed = errors.New("source is not allowed")

// Check returns the error that NewJudge would find in the options. It opens no
// state file and reads no built-in weights.
func (o ClassifyOptions) Check() error {
	deciders, err := o.deciderOptions()
	if err != nil {
		return err
	}
	return deciders.Check()
}

func (o ClassifyOptions) deciderOptions() (decider.Options, error) {
	preset, err := orDefault(o.Preset)
	if err != nil {
		return decider.Options{}, fmt.Errorf("preset: %w", err)
	}
	deciders := decider.Options{
		Preset: preset, Zone: cmp.Or(o.Zone, time.Local), Me: o.Me, VIP: o.VIP,
		Weights: o.Weights, Threshold: o.Threshold,
		Model: decider.ModelOf(o.Classifier), OnlyUnsure: o.OnlyUnsure, Jobs: o.Jobs,
	}
	for _, rule := range o.Rules {
		deciders.Rules = append(deciders.Rules, decider.Rule(rule))
	}
	return deciders, nil
}

// A Judge is the stage that gives messages their verdicts. Its methods may be
// called concurrently.
type Judge struct {
	opts           ClassifyOptions
	deciderOptions decider.Options
	state          *store.Store // nil without a state file
	history        history
	faults         faults

	// deciders is replaced whenever the user's corrections have changed.
	deciders           atomic.Pointer[decider.List]
	reloading          sync.Mutex // guards what follows
	correctionsVersion int64
}

// NewJudge checks the options and the state file.
func NewJudge(opts ClassifyOptions) (*Judge, error) {
	deciderOptions, err := opts.deciderOptions()
	if err != nil {
		return nil, err
	}
	opts.Now = orNow(opts.Now)
	opts.Zone = deciderOptions.Zone
	j := &Judge{opts: opts, deciderOptions: deciderOptions, faults: faults{onError: opts.OnError}}
	if opts.State != "" {
		j.state = store.New(opts.State)
	}
	if opts.UsesEncoder() {
		j.deciderOptions.Encoder = encoder.New(encoder.Options{
			Dir: installed.Dir(opts.Encoder), State: j.state, Now: opts.Now, OnDamage: opts.OnWarning,
		})
	}
	deciders, err := decider.New(j.deciderOptions, decider.Studies{})
	if err != nil {
		return nil, err
	}
	j.deciders.Store(deciders)
	j.history = history{me: me.New(opts.Me), state: j.state}
	return j, errors.Join(j.fileBacklog(), j.checkState())
}

// Classify judges one message. When the options' Classifier fails, the result
// is no error but a verdict with Fallback set.
func (j *Judge) Classify(ctx context.Context, m triage.Message) (triage.Record, error) {
	if err := j.reloadCorrections(); err != nil {
		return triage.Record{}, err
	}
	if err := j.admit(&m); err != nil {
		return triage.Record{}, err
	}
	r := triage.Record{Message: m}
	records := []*triage.Record{&r}
	standings, err := j.history.standings(records)
	if err != nil {
		return triage.Record{}, err
	}
	j.deciders.Load().Decide(ctx, records, standings)
	return r, nil
}

// admit fills in what a message leaves out, and checks its source.
func (j *Judge) admit(m *triage.Message) error {
	m.Source = cmp.Or(m.Source, j.opts.Source)
	m.Identify()
	if m.ReceivedAt.IsZero() {
		m.ReceivedAt = j.opts.Now().In(j.opts.Zone).Truncate(time.Second)
		m.TimeAssumed = !j.opts.Live
		m.TimeOfReading = j.opts.Live
	}
	if !j.allows(m.Source) {
		return fmt.Errorf(`%w: %.40q; use one of %s, or add it to "sources" in the config`,
			ErrSourceNotAllowed, m.Source, strings.Join(j.opts.Sources, ", "))
	}
	return nil
}

func (j *Judge) allows(source string) bool {
	return len(j.opts.Sources) == 0 || slices.Contains(j.opts.Sources, source)
}

// A classified is a record on its way through Run, or the error in its place.
type classified struct {
	triage.Record
	err error
}

// maxBatchBytes ends a batch of long messages early.
const maxBatchBytes = 2 << 20

// Run judges the messages of src, several at a time, and emits the records in
// order. It calls flush, if that is set, whenever no record is ready. When ctx
// ends, it finishes the messages that it has read and returns ctx's error.
func (j *Judge) Run(ctx context.Context, src triage.Source, emit func(triage.Record) error, flush func() error) error {
	jobs, batchSize := j.deciders.Load().Pace()
	messages := stream.Reader[*classified]{
		Size: func(c *classified) int { return size(&c.Message) },
		Next: func(ctx context.Context) (*classified, error) {
			m, err := src.Next(ctx)
			if err != nil && !triage.IsInputError(err) {
				return nil, err
			}
			return &classified{Record: triage.Record{Message: m}, err: err}, nil
		},
	}
	queue := stream.ReadAhead(ctx, messages, batchSize, maxBatchBytes)
	defer queue.Close()
	stopWatching := j.watchCorrections()
	defer stopWatching()
	learn := sync.OnceValue(j.reloadCorrections) // a run with nothing new needs none

	stage := stream.Map[*batch, *batch]{Jobs: jobs, Chunk: 1, Idle: flush}
	stage.Next = func(context.Context) (*batch, error) {
		taken, err := queue.Take(make([]*classified, 0, batchSize))
		if len(taken) == 0 {
			return nil, cmp.Or(err, io.EOF)
		}
		if err := learn(); err != nil {
			return nil, err
		}
		return j.admitAll(taken)
	}
	stage.Size = func(b *batch) (bytes int) {
		for _, c := range b.all {
			bytes += messages.Size(c)
		}
		return bytes
	}
	stage.Work = func(b *batch) *batch {
		j.judge(ctx, b)
		return b
	}
	stage.Emit = func(b *batch) error {
		for _, c := range b.all {
			if c.err != nil {
				j.faults.report(c.err)
			} else if err := emit(c.Record); err != nil {
				return err
			}
		}
		return nil
	}
	// The queue ends with ctx, and the stage ends when it has emptied the queue.
	return j.faults.join(stage.Run(context.WithoutCancel(ctx)))
}

// A batch is the messages that one job judges.
type batch struct {
	all       []*classified
	admitted  []*triage.Record // those of all that have no error
	standings []people.Standing
}

// admitAll does the part of the work that must follow the order of the input.
func (j *Judge) admitAll(taken []*classified) (b *batch, err error) {
	b = &batch{all: taken, admitted: make([]*triage.Record, 0, len(taken))}
	for _, c := range taken {
		if c.err != nil {
			continue
		}
		if err := j.admit(&c.Message); err != nil {
			c.err = &triage.InputError{Name: cmp.Or(c.Origin.Name, c.Source), Line: c.Origin.Line, Raw: c.Raw, Err: err}
			continue
		}
		b.admitted = append(b.admitted, &c.Record)
	}
	if err := j.dropOldCursors(b.admitted); err != nil {
		return nil, err
	}
	b.standings, err = j.history.standings(b.admitted)
	return b, err
}

func (j *Judge) judge(ctx context.Context, b *batch) {
	if ctx.Err() == nil {
		ctx = context.WithoutCancel(ctx) // a call that has begun is paid for, so it may finish
	}
	j.deciders.Load().Decide(ctx, b.admitted, b.standings)
}
