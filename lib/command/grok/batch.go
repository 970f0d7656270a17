package grok

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/modelflags"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/llm/modelclient"
	"github.com/judge/judge/lib/internal/llm/questions"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/stream"
)

// maxHaltedShown is how many records are named after calls have stopped. The
// rest are counted, as they would all say the same.
const maxHaltedShown = 20

// A batch is a run that takes each record to a model: the filter, eval or assess.
type batch struct {
	s        *shell.Session
	service  *questions.Service
	client   *modelclient.Client
	estimate bool
	limit    int // on the records that are read; 0 is none

	tally  tally
	halted int
}

// batchFlags limit what a batch spends.
func batchFlags() []cli.Flag {
	return append([]cli.Flag{
		&cli.IntFlag{Name: "limit", DefaultText: "all", Usage: "read only the first `N` records"},
		&cli.IntFlag{
			Name: "max-tokens", DefaultText: "no cap",
			Usage: "stop asking before the run has used `N` tokens, in and out",
		},
		modelflags.Estimate(),
	}, backendFlags()...)
}

// withSpending adds batchFlags' limits on a model's use to its settings.
func withSpending(flags shell.Flags, opts modelclient.Options) (modelclient.Options, error) {
	opts.Drain = true
	opts.Estimate = flags.Bool("estimate")
	opts.TokenBudget = int64(flags.Int("max-tokens"))
	for _, name := range []string{"limit", "max-tokens"} {
		if flags.IsSet(name) && flags.Int(name) < 1 {
			return opts, shell.Usagef("--%s must be 1 or more", name)
		}
	}
	return opts, nil
}

// openBatch reads batchFlags. The caller closes the batch.
func openBatch(s *shell.Session) (*batch, error) {
	opts, err := withState(s)
	if err == nil {
		opts, err = withSpending(s.Flags, opts)
	}
	if err != nil {
		return nil, err
	}
	b := &batch{s: s, service: questions.New(opts), estimate: opts.Estimate, limit: s.Flags.Int("limit")}
	b.client, err = b.service.Client()
	return b, shell.Usage(err)
}

func (b *batch) close() { b.service.Close() }

// A job is a record on its way through a batch.
type job[T any] struct {
	shell.Input
	value T
}

// steps are what a batch does with each record. An error of prepare or ask is one
// bad record, and one of emit ends the run.
type steps[T any] struct {
	// prepare, if set, sees the records in order, before anything is spent on them.
	prepare func(*job[T]) error
	// ask runs on several records at once.
	ask func(*job[T]) error
	// emit sees the records in order.
	emit func(job[T]) error
}

func runBatch[T any](b *batch, next shell.NextInput, steps steps[T]) error {
	try := func(step func(*job[T]) error, j job[T]) job[T] {
		if j.Err != nil || step == nil {
			return j
		}
		if err := step(&j); err != nil {
			j.Err = j.Bad(err)
		}
		return j
	}
	next = limited(next, b.limit)
	read := func(ctx context.Context) (job[T], error) {
		in, err := next(ctx)
		if err != nil {
			return job[T]{}, err
		}
		return try(steps.prepare, job[T]{Input: in}), nil
	}
	emit := func(j job[T]) error {
		if !b.count(j.Input) {
			return nil
		}
		return steps.emit(j)
	}
	err := stream.Map[job[T], job[T]]{
		Reader: stream.Reader[job[T]]{Next: read, Size: job[T].Size},
		Jobs:   b.client.Workers(),
		Work:   func(j job[T]) job[T] { return try(steps.ask, j) },
		Emit:   emit,
		Idle:   b.s.Out.Flush,
	}.Run(b.s.Ctx)
	if b.halted > maxHaltedShown {
		b.s.Warn(fmt.Sprintf("%d more records got no answer for the same reason; --rejects FILE keeps them",
			b.halted-maxHaltedShown))
	}
	return err
}

// finish prints the estimate or the summary of a batch that ended with err.
func (b *batch) finish(err error) error { return finish(b.s, b.client, b.estimate, b.tally, err) }

// limited ends an input after so many records, unless that is 0.
func limited(next shell.NextInput, limit int) shell.NextInput {
	read := 0
	return func(ctx context.Context) (shell.Input, error) {
		if limit > 0 && read == limit {
			return shell.Input{}, io.EOF
		}
		read++
		return next(ctx)
	}
}

// count reports any failure of a record, and returns whether it has something to write.
func (b *batch) count(in shell.Input) bool {
	b.tally.Records++
	b.s.Progress(b.tally.Records)
	err := in.Err
	switch {
	case err == nil:
		return !b.estimate
	case errors.Is(err, modelclient.ErrEstimated):
		return false
	case errors.Is(err, context.Canceled):
		err = in.Bad(errors.New("interrupted before it was asked about"))
	case modelclient.Halted(err):
		b.halted++
		if b.halted > maxHaltedShown {
			err = in.Bad(jsonl.ErrSameAgain)
		}
	}
	b.s.Fail(err)
	return false
}

// write writes a record's line of output.
func (b *batch) write(line []byte) error {
	b.tally.Written++
	return b.s.Line(line)
}
