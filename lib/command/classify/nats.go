package classify

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/judge/judge/lib/command/internal/busflags"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/command/internal/view"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/serve/natsio"
	"github.com/judge/judge/lib/internal/service/judging"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/pipeline"
	"github.com/judge/judge/lib/triage"
)

// localWindow is how many records a worker holds under the embedded classifier:
// a few milliseconds of work, and enough to share the round trips.
const localWindow = 512

// A worker is the program's main job with either end on NATS.
type worker struct {
	*natsio.Stage
	s        *shell.Session
	settings filterSettings
	judge    judging.Stage
	tally    tally
}

func work(s *shell.Session, set filterSettings) (err error) {
	ends := *set.ends
	w := &worker{s: s, settings: set, tally: tally{s: s, skipped: set.input.Skipped}}
	if ends.From != nil {
		set.stage.OnError = func(err error) { w.In.Fail(err) }
	}
	w.judge, err = openStage(set.stage)
	if err != nil {
		return cannotStart(s, set.input, err)
	}
	defer w.judge.Close()
	ends.Window = localWindow
	if w.judge.Model != nil {
		ends.Window = w.judge.Model.Settings().Jobs // so no record waits here while another worker is idle
	}
	w.Stage, err = natsio.Open(s.Ctx, ends)
	if err != nil {
		return cannotStart(s, set.input, busflags.Usage(err))
	}
	defer w.Close()
	if ends.From == nil {
		return w.feed()
	}
	return w.serve(ends.Window)
}

// feed publishes the records of files or stdin. The stream's acknowledgement
// takes the place of judge-route's commit in moving a position.
func (w *worker) feed() error {
	input, err := openInput(w.s, w.settings.input)
	if err != nil {
		return err
	}
	defer input.Close()
	flush := func() error {
		if err := w.flush(); err != nil {
			return err
		}
		return input.Flushed()
	}
	err = w.judge.Run(w.s.Ctx, w.settings.messages(w.judge, input), func(r triage.Record) error {
		cursor := r.Cursor
		if _, ours := store.ParseCursor(cursor); ours {
			if stopped := w.s.Ctx.Err(); stopped != nil && r.Verdict.Fallback != "" {
				return stopped // the next run reads it again, and asks the model
			}
			// Whoever routes it may have another state file.
			r.Cursor = ""
			r.Raw = withoutCursor(r.Raw)
		}
		input.Wrote(cursor)
		return w.write(&r, "")
	}, flush)
	return w.finish(err, flush())
}

// serve judges the records of --from until a signal comes.
func (w *worker) serve(window int) (err error) {
	src := &busSource{
		in: w.In, layout: w.settings.input.Layout, source: w.settings.stage.Source, zone: w.s.Zone,
		skipped: w.tally.skipped, unsent: map[int]int{},
	}
	var written []int
	emit := func(r triage.Record) error {
		written = append(written, r.Origin.Line)
		return w.write(&r, w.In.Key(r.Origin.Line))
	}
	flush := func() error {
		if err := w.flush(); err != nil {
			return err
		}
		for _, seq := range written {
			src.sent(seq)
		}
		written = written[:0]
		return nil
	}
	if w.judge.Model == nil {
		err = w.judge.Run(w.s.Ctx, src, emit, flush)
	} else {
		err = w.askModel(src, window, emit, flush)
	}
	return w.finish(err, flush())
}

func (w *worker) write(r *triage.Record, key string) error {
	w.tally.add(&r.Verdict)
	if w.Out == nil {
		return view.New(w.s, w.settings.stage.Preset).Judged(r)
	}
	return w.Out.Add(record.Append(nil, r), key, r.Origin)
}

func (w *worker) flush() error {
	if w.Out == nil {
		return w.s.Out.Flush()
	}
	return w.Out.Flush()
}

func (w *worker) finish(err, flushErr error) error {
	w.tally.summarize(w.judge.Model)
	if flushErr != nil && (errors.Is(err, flushErr) || errors.Is(err, context.Canceled)) {
		return flushErr // it is no normal end, though a signal came
	}
	return errors.Join(err, flushErr)
}

func withoutCursor(raw []byte) []byte {
	if len(raw) == 0 {
		return raw
	}
	return jsonl.Without(raw, "cursor")
}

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
	// Only a worker that shares judge-route's state file finds anything to ask again.
	calls.Go(func() error {
		return w.judge.AskAgain(ctx, func(r triage.Record) error {
			judged <- r
			return nil
		})
	})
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
		case triage.IsInputError(err):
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
