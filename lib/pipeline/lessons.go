package pipeline

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/local"
	"github.com/judge/judge/lib/triage"
)

// lessons keeps the embedded classifier up to date with the user's corrections.
type lessons struct {
	state   *store.Store // nil without a state file
	options local.Options
	preset  triage.Preset

	mu     sync.Mutex // one refresh at a time
	latest atomic.Pointer[knowledge]
}

type knowledge struct {
	version    int64
	classifier *local.Classifier
	labels     map[revision]string
}

type revision struct{ source, id, hash string }

func revisionOf(m *triage.Message) revision { return revision{m.Source, m.ItemID, m.Revision} }

func newLessons(opts ClassifyOptions) (*lessons, error) {
	l := &lessons{
		preset:  opts.Preset,
		options: local.Options{Weights: opts.Weights, Preset: opts.Preset, Zone: opts.Zone, Threshold: opts.Threshold},
	}
	classifier, err := local.New(l.options)
	if err != nil && opts.Classifier != nil && opts.Weights == nil {
		// A custom preset has no weights, so the default one stands in for a failed model.
		l.options.Preset = triage.ScheduleEN()
		if classifier, err = local.New(l.options); err == nil && opts.OnlyUnsure {
			err = errors.New("asking a model only when unsure needs weights for this preset; make them with judge-classify train")
		}
	}
	if err != nil {
		return nil, err
	}
	l.latest.Store(&knowledge{classifier: classifier})
	if opts.State != "" {
		l.state = store.New(opts.State)
	}
	return l, l.refresh()
}

func (l *lessons) current() *knowledge { return l.latest.Load() }

// refresh takes in any corrections made since the last call.
func (l *lessons) refresh() error {
	if l.state == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	next := &knowledge{labels: map[revision]string{}}
	var corrections []store.Correction
	err := l.state.View(func(tx *store.Tx) error {
		if next.version = tx.CorrectionsVersion(); next.version != l.current().version {
			corrections = tx.Corrections()
		}
		return nil
	})
	if err != nil || next.version == l.current().version {
		return err
	}
	options := l.options
	for _, c := range corrections {
		if l.preset.Has(c.Category) {
			m := triage.Message{Source: c.Source, ItemID: c.ItemID, Revision: c.Revision, From: c.From, Subject: c.Subject, Text: c.Text}
			next.labels[revisionOf(&m)] = c.Category
			options.Corrections = append(options.Corrections, local.Example{Message: m, Category: c.Category})
		}
	}
	if next.classifier, err = local.New(options); err != nil {
		return fmt.Errorf("learning from corrections: %w", err)
	}
	l.latest.Store(next)
	return nil
}

// watch refreshes every few seconds until stop is called, so that a stream which
// runs for weeks follows corrections too.
func (l *lessons) watch() (stop func()) {
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		for tick := time.Tick(5 * time.Second); l.state != nil; {
			select {
			case <-tick:
				_ = l.refresh() // what is known still serves, and the route stage reports a bad file
			case <-ctx.Done():
				return
			}
		}
	}()
	return stop
}
