package score

import (
	"cmp"
	"context"
	"errors"
	"runtime"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/contact"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/stream"
	"github.com/judge/judge/lib/rubric"
	"github.com/judge/judge/lib/triage"
)

// A run scores a stream of packets.
type run struct {
	*shell.Session
	batch    *contact.Batch
	annotate bool
	stats    stats
}

// An outcome is a result as it will be written, or else why there is none.
type outcome struct {
	result *rubric.Result
	output []byte
	fault  fault
}

// A fault says what is wrong with an input. A packet's faults can be a thousand
// times its size, so they are not kept while it waits its turn, but found again.
type fault func() error

// parse returns the packet in an input, or else its fault.
func (r *run) parse(in shell.Input) (*rubric.Packet, fault) {
	if in.Err != nil {
		return nil, func() error { return in.Err }
	}
	now := r.Now()
	if packet, err := rubric.Parse(in.Raw, now); err == nil {
		return packet, nil
	}
	return nil, func() error {
		_, err := rubric.Parse(in.Raw, now)
		return in.Bad(err)
	}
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
	if s.Flags.Bool("exit-code") {
		return r.exit(err)
	}
	return err
}

// exit is the result, under --exit-code, of a run that ended with err. A signal
// or a closed pipe ends other runs quietly, but exit 0 would here mean "send".
func (r *run) exit(err error) error {
	if err != nil && !errors.Is(err, context.Canceled) && !errors.Is(err, r.Out.Flush()) {
		return err
	}
	if err != nil {
		err = errors.New("stopped before the end of the input, so --exit-code cannot vouch for every packet")
	}
	return cmp.Or(r.stats.exit(), err)
}

func newBatch(s *shell.Session) (*contact.Batch, error) {
	policy, err := loadPolicy(s)
	if err != nil {
		return nil, err
	}
	evaluator, reserve := contact.Evaluator{Policy: policy, Now: s.Now}, s.Flags.Bool("reserve")
	if policy.HasCaps() {
		evaluator.Store, err = openState(s)
	} else if reserve {
		err = shell.Usagef(`--reserve needs a --policy with caps, such as {"caps": [{"max": 1, "per": "7d"}]}`)
	}
	return evaluator.Batch(reserve), err
}

// scoreAlone suits a policy without caps, where no packet depends on another.
func (r *run) scoreAlone(in shell.Input) outcome {
	packet, fault := r.parse(in)
	if fault != nil {
		return outcome{fault: fault}
	}
	return r.render(in, r.batch.Policy.Score(packet, r.Now()))
}

// scoreInOrder gives the inputs one lease, and writes once it has ended.
func (r *run) scoreInOrder(inputs []shell.Input) error {
	var packets []*rubric.Packet
	faults := make([]fault, len(inputs))
	for i, in := range inputs {
		var packet *rubric.Packet
		if packet, faults[i] = r.parse(in); packet != nil {
			packets = append(packets, packet)
		}
	}
	results, err := r.batch.Score(packets)
	if err != nil {
		return err
	}
	for i, in := range inputs {
		o := outcome{fault: faults[i]}
		if o.fault == nil {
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
	if o.fault != nil {
		return r.reject(o.fault())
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
