package classify

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/judge/judge/lib/pipeline"
	"github.com/judge/judge/lib/triage"
)

// askModel is Judge.Run with no order: each record is emitted when it is done.
// A worker holds only as many records as it has calls, so to wait for a slow one
// would leave all the others idle.
func (w *worker) askModel(src triage.Source, jobs int, emit func(triage.Record) error, flush func() error) (err error) {
	ctx, stop := context.WithCancel(w.s.Ctx)
	defer stop()
	calls, ctx := errgroup.WithContext(ctx)
	judged := make(chan triage.Record, jobs)
	for range jobs {
		calls.Go(func() error { return w.askInTurn(ctx, src, judged) })
	}
	go func() {
		_ = calls.Wait() // its error is taken below
		close(judged)
	}()
	for r := range judged {
		if err == nil {
			err = emit(r)
		}
		if err == nil && len(judged) == 0 {
			err = flush()
		}
		if err != nil {
			stop()
		}
	}
	if err != nil {
		return err
	}
	return calls.Wait()
}

func (w *worker) askInTurn(ctx context.Context, src triage.Source, judged chan<- triage.Record) error {
	for {
		var r triage.Record
		m, err := src.Next(ctx)
		if err == nil {
			r, err = w.judge.Classify(ctx, m)
		}
		switch {
		case errors.Is(err, pipeline.ErrSourceNotAllowed):
			w.In.Fail(&triage.InputError{Name: m.Origin.Name, Line: m.Origin.Line, Raw: m.Raw, Err: err})
		case errors.As(err, new(*triage.InputError)):
			w.In.Fail(err)
		case err != nil:
			return err
		case r.Verdict.Fallback != "" && ctx.Err() != nil:
			w.In.HandBack(m.Origin.Line) // another worker can still ask the model
		default:
			judged <- r
		}
	}
}
