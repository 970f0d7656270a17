package classify

import (
	"cmp"
	"context"
	"errors"

	"github.com/judge/judge/lib/command/internal/busflags"
	"github.com/judge/judge/lib/command/internal/judging"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/command/internal/view"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/serve/natsio"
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
	s     *shell.Session
	setup judging.Setup
	judge *pipeline.Judge
	tally tally
}

func work(s *shell.Session, state *store.Store) error {
	opts, err := busflags.Options(s)
	err = cmp.Or(err,
		busflags.Exclude(s, "from", "resume", "follow", "ack", "since", "lines", "records-path", "estimate"),
		busflags.Exclude(s, "to", "ack", "estimate"))
	if err != nil {
		return err
	}
	w := &worker{s: s, tally: tally{s: s}}
	onError := s.Fail
	if opts.From != nil {
		onError = func(err error) { w.In.Fail(err) }
	}
	if w.setup, w.judge, err = openJudge(s, state, onError); err != nil {
		return cannotStart(s, state, err)
	}
	defer w.setup.Close()
	if opts.Window = localWindow; w.setup.Model != nil {
		opts.Window = w.setup.Model.Settings().Jobs // so no record waits here while another worker is idle
	}
	if w.Stage, err = natsio.Open(s.Ctx, opts); err != nil {
		return cannotStart(s, state, busflags.Usage(err))
	}
	defer w.Close()
	if opts.From == nil {
		return w.feed(state)
	}
	return w.serve(opts.Window)
}

// feed publishes the records of files or stdin. The stream's acknowledgement
// takes the place of judge-route's commit in moving a position.
func (w *worker) feed(state *store.Store) error {
	input, err := openInput(w.s, state)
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
	err = w.judge.Run(w.s.Ctx, fallbacksFirst(w.s, w.judge, input), func(r triage.Record) error {
		cursor := r.Cursor
		if _, ours := store.ParseCursor(cursor); ours {
			if stopped := w.s.Ctx.Err(); stopped != nil && r.Verdict.Fallback != "" {
				return stopped // the next run reads it again, and asks the model
			}
			// Whoever routes it may have another state file.
			r.Cursor, r.Raw = "", withoutCursor(r.Raw)
		}
		input.Wrote(cursor)
		return w.write(&r, "")
	}, flush)
	return w.finish(err, flush())
}

// serve judges the records of --from until a signal comes.
func (w *worker) serve(window int) error {
	in, err := inputOptions(w.s, nil)
	if err != nil {
		return shell.Usage(err)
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
			w.In.Ack(seq)
		}
		written = written[:0]
		return nil
	}
	if src := w.messages(in.Layout); w.setup.Model == nil {
		err = w.judge.Run(w.s.Ctx, src, emit, flush)
	} else {
		err = w.askModel(src, window, emit, flush)
	}
	return w.finish(err, flush())
}

func (w *worker) messages(layout record.Layout) triage.Source {
	return triage.SourceFunc(func(ctx context.Context) (triage.Message, error) {
		in, err := w.In.Next(ctx)
		if err != nil {
			return triage.Message{}, err
		}
		m, err := layout.Message(in.Raw)
		if err != nil {
			return m, in.Bad(err)
		}
		m.Source = cmp.Or(m.Source, w.setup.Options.Source)
		in.Complete(&m, w.s.Zone)
		return m, nil
	})
}

func (w *worker) write(r *triage.Record, key string) error {
	w.tally.add(&r.Verdict)
	if w.Out == nil {
		return view.New(w.s, w.setup.Options.Preset).Judged(r)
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
	w.tally.summarize(w.setup.Model)
	if flushErr != nil && (errors.Is(err, flushErr) || errors.Is(err, context.Canceled)) {
		return flushErr // it is no normal end, though a signal came
	}
	return errors.Join(err, flushErr)
}

func withoutCursor(raw []byte) []byte {
	if len(raw) == 0 {
		return raw
	}
	return append(jsonl.AppendOpen(nil, raw, func(key string) bool { return key == "cursor" }), '}')
}
