package score

import (
	"cmp"
	"context"
	"errors"
	"runtime"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/jsonl"
	"github.com/judge/judge/lib/internal/ledger"
	"github.com/judge/judge/lib/internal/stream"
	"github.com/judge/judge/lib/rubric"
	"github.com/judge/judge/lib/triage"
)

// A run scores a stream of packets.
type run struct {
	*shell.Session
	batch    *ledger.Batch
	annotate bool
	stats    stats
}

// An outcome is a result as it will be written, or else why there is none.
type outcome struct {
	result *rubric.Result
	output []byte
	err    error
}

func evaluate(s *shell.Session) error {
	batch, err := newBatch(s)
	if err != nil {
		return err
	}
	next, err := s.Records(s.Args, jsonl.Options{TextHint: "put the draft in a packet; judge-score template prints one"})
	if err != nil {
		return err
	}
	r := &run{Session: s, batch: batch, annotate: s.Flags.Bool("annotate"), stats: stats{ReasonCodes: map[string]int{}}}
	if batch.Policy.HasCaps() {
		err = inBatches(s, next, r.scoreInOrder)
	} else {
		err = stream.Map[shell.Input, outcome]{
			Reader: stream.Reader[shell.Input]{Next: next, Size: shell.Input.Size},
			Jobs:   runtime.GOMAXPROCS(0), Chunk: 64,
			Work: r.scoreAlone, Emit: r.write, Idle: s.Out.Flush,
		}.Run(s.Ctx)
	}
	shell.Summary(s, r.stats.line(), r.stats)
	if s.Flags.Bool("exit-code") && (err == nil || errors.Is(err, context.Canceled)) {
		return cmp.Or(r.stats.exit(), err) // a signal must not turn a hold into exit 0
	}
	return err
}

func newBatch(s *shell.Session) (*ledger.Batch, error) {
	policy, err := loadPolicy(s)
	if err != nil {
		return nil, err
	}
	evaluator, reserve := ledger.Evaluator{Policy: policy, Now: s.Now}, s.Flags.Bool("reserve")
	if policy.HasCaps() {
		evaluator.Store, err = openState(s)
	} else if reserve {
		err = shell.Usagef(`--reserve needs a --policy with caps, such as {"caps": [{"max": 1, "per": "7d"}]}`)
	}
	return evaluator.Batch(reserve), err
}

// scoreAlone suits a policy without caps, where no packet depends on another.
func (r *run) scoreAlone(in shell.Input) outcome {
	if in.Err != nil {
		return outcome{err: in.Err}
	}
	result, err := r.batch.Evaluate(in.Raw)
	if err != nil {
		return outcome{err: in.Bad(err)}
	}
	return r.render(in, result)
}

// scoreInOrder gives the inputs one lease, and writes once it has ended.
func (r *run) scoreInOrder(inputs []shell.Input) error {
	var packets []*rubric.Packet
	for i, in := range inputs {
		if in.Err != nil {
			continue
		}
		if packet, err := rubric.Parse(in.Raw, r.Now()); err != nil {
			inputs[i].Err = in.Bad(err)
		} else {
			packets = append(packets, packet)
		}
	}
	results, err := r.batch.Score(packets)
	if err != nil {
		return err
	}
	for _, in := range inputs {
		o := outcome{err: in.Err}
		if in.Err == nil {
			o, results = r.render(in, results[0]), results[1:]
		}
		if err := r.write(o); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) render(in shell.Input, result *rubric.Result) outcome {
	if r.Text {
		return outcome{result: result, output: card(r.Style, result, r.Zone)}
	}
	output := result.AppendJSON(make([]byte, 0, 2048))
	if r.annotate {
		output = jsonl.AppendWith(make([]byte, 0, len(in.Raw)+len(output)+16), in.Raw, "result", output)
	}
	return outcome{result: result, output: output}
}

func (r *run) write(o outcome) error {
	if o.err != nil {
		return r.reject(o.err)
	}
	if r.Text && r.stats.Packets > 0 {
		_ = r.Line(nil) // the next write reports the error
	}
	r.stats.count(o.result)
	r.Progress(r.stats.Packets)
	return r.Line(o.output)
}

// reject reports a bad input. If it held a packet's place, a record takes that
// place, so that results stay aligned with packets.
func (r *run) reject(err error) error {
	if r.Text {
		_ = r.Out.Flush() // for the order on a terminal; the next write reports the error
	}
	r.Fail(err)
	bad, ok := errors.AsType[*triage.InputError](err)
	if !ok || bad.Line == 0 {
		return nil
	}
	r.stats.Packets++
	r.stats.Invalid++
	if r.Text {
		return nil
	}
	invalid, ok := errors.AsType[*rubric.InvalidError](err)
	if !ok {
		invalid = &rubric.InvalidError{Issues: []rubric.Issue{{Path: "$", Message: bad.Err.Error()}}}
	}
	return shell.Print(r.Session, invalid)
}
