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

// Packets that are already waiting share a lease, up to these limits.
const (
	leaseRecords = 10_000
	leaseBytes   = 16 << 20
)

// A run scores a stream of packets. They are parsed in parallel, and scored
// there too unless caps make each depend on those before it.
type run struct {
	*shell.Session
	batch    *ledger.Batch
	annotate bool

	waiting      []*job
	waitingBytes int
	stats        stats
}

// A job is one input on its way to being one output.
type job struct {
	shell.Input
	packet *rubric.Packet // while it waits for the ledger
	result *rubric.Result
	output []byte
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
	err = stream.Map[shell.Input, *job]{
		Reader: stream.Reader[shell.Input]{Next: next, Size: shell.Input.Size},
		Jobs:   runtime.GOMAXPROCS(0), Chunk: 64,
		Work: r.prepare, Emit: r.enqueue, Idle: r.flush,
	}.Run(s.Ctx)
	if len(r.waiting) > 0 {
		if flushErr := r.flush(); flushErr != nil {
			err = flushErr
		}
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

// prepare does all that can be done for one input alone.
func (r *run) prepare(in shell.Input) *job {
	j := &job{Input: in}
	var err error
	switch {
	case in.Err != nil:
	case r.batch.Policy.HasCaps():
		j.packet, err = rubric.Parse(in.Raw, r.Now())
	default:
		if j.result, err = r.batch.Evaluate(in.Raw); err == nil {
			j.output = r.render(j)
		}
	}
	if err != nil {
		j.Err = in.Bad(err)
	}
	return j
}

func (r *run) render(j *job) []byte {
	if r.Text {
		return card(r.Style, j.result, r.Zone)
	}
	result := j.result.AppendJSON(make([]byte, 0, 2048))
	if r.annotate {
		return jsonl.AppendWith(make([]byte, 0, len(j.Raw)+len(result)+16), j.Raw, "result", result)
	}
	return result
}

func (r *run) enqueue(j *job) error {
	if !r.batch.Policy.HasCaps() {
		return r.write(j)
	}
	r.waiting, r.waitingBytes = append(r.waiting, j), r.waitingBytes+j.Size()
	if len(r.waiting) < leaseRecords && r.waitingBytes < leaseBytes {
		return nil
	}
	return r.flush()
}

// flush scores what waits for the ledger, and writes once the lease has ended.
func (r *run) flush() error {
	jobs := r.waiting
	r.waiting, r.waitingBytes = nil, 0
	var packets []*rubric.Packet
	for _, j := range jobs {
		if j.packet != nil {
			packets = append(packets, j.packet)
		}
	}
	results, err := r.batch.Score(packets)
	if err != nil {
		return err
	}
	for _, j := range jobs {
		if j.packet != nil {
			j.result, results = results[0], results[1:]
			j.output = r.render(j)
		}
		if err := r.write(j); err != nil {
			return err
		}
	}
	r.Progress(r.stats.Packets)
	return r.Out.Flush()
}

func (r *run) write(j *job) error {
	if j.Err != nil {
		return r.reject(j.Err)
	}
	if r.Text && r.stats.Packets > 0 {
		_ = r.Line(nil) // the next write reports the error
	}
	r.stats.count(j.result)
	return r.Line(j.output)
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
