package score

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/contact"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/stream"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/rubric"
	"github.com/judge/judge/lib/triage"
)

// settings are those of a run.
type settings struct {
	policy                      *contact.Policy
	annotate, reserve, exitCode bool
}

func readSettings(s *shell.Session) (settings, error) {
	policy, err := loadPolicy(s)
	if err != nil {
		return settings{}, err
	}
	set := settings{
		policy:   policy,
		annotate: s.Flags.Bool("annotate"),
		reserve:  s.Flags.Bool("reserve"),
		exitCode: s.Flags.Bool("exit-code"),
	}
	if set.reserve && !policy.HasCaps() {
		return set, shell.Usagef(`--reserve needs a --policy with caps, such as {"caps": [{"max": 1, "per": "7d"}]}`)
	}
	return set, nil
}

const (
	// packetsAtOnce is how many packets one goroutine takes; each is microseconds of work.
	packetsAtOnce = 64
	// usualResultBytes is room for most results, so that the buffer seldom grows.
	usualResultBytes = 2048
)

// A run scores a stream of packets.
type run struct {
	*shell.Session
	batch *contact.Batch
	settings
	stats stats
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
	set, err := readSettings(s)
	if err != nil {
		return err
	}
	batch, err := newBatch(s, set)
	if err != nil {
		return err
	}
	const hint = "put the draft in a packet; judge-score template prints one"
	next, err := s.Records(s.Args, jsonl.Options{TextHint: hint})
	if err != nil {
		return err
	}
	if !set.annotate {
		s.Expect("id", "decision", "score", "summary", "reason_codes", "required_changes", "error", "issues")
	} else {
		s.Expect("id", "message", "result.decision", "result.score", "result.summary", "error", "issues")
	}
	r := &run{Session: s, batch: batch, settings: set, stats: stats{ReasonCodes: map[string]int{}}}
	if batch.Policy.HasCaps() {
		err = inBatches(s, next, r.scoreInOrder)
	} else {
		err = stream.Map[shell.Input, outcome]{
			Reader: stream.Reader[shell.Input]{Next: next, Size: shell.Input.Size},
			Jobs:   runtime.GOMAXPROCS(0), Chunk: packetsAtOnce,
			Work: r.scoreAlone, Emit: r.write, Idle: s.Out.Flush,
		}.Run(s.Ctx)
	}
	shell.Summary(s, r.stats.line(), r.stats)
	if set.exitCode {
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

func newBatch(s *shell.Session, set settings) (batch *contact.Batch, err error) {
	evaluator := contact.Evaluator{Policy: set.policy, Now: s.Now}
	if set.policy.HasCaps() {
		evaluator.Store, err = openState(s)
	}
	return evaluator.Batch(set.reserve), err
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
		packet, faults[i] = r.parse(in)
		if packet != nil {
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
			o = r.render(in, results[0])
			results = results[1:]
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
	output := result.AppendJSON(make([]byte, 0, usualResultBytes))
	if r.annotate {
		output = jsonl.AppendWith(make([]byte, 0, len(in.Raw)+len(output)+len(`,"result":`)), in.Raw, "result", output)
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

func openState(s *shell.Session) (*store.Store, error) {
	path, err := s.StatePath()
	if err != nil {
		return nil, err
	}
	return store.New(path), nil
}

// inBatches hands use all the inputs that are waiting, so that they can share a
// lease on the state file.
func inBatches(s *shell.Session, next shell.NextInput, use func([]shell.Input) error) error {
	const mostRecords = 10_000
	const mostBytes = 8 << 20
	reader := stream.Reader[shell.Input]{Next: next, Size: shell.Input.Size}
	queue := stream.ReadAhead(s.Ctx, reader, mostRecords, mostBytes)
	defer queue.Close()
	for {
		inputs, err := queue.Take(nil)
		if len(inputs) == 0 {
			return err
		}
		if err := use(inputs); err != nil {
			return err
		}
		if err := s.Out.Flush(); err != nil {
			return err
		}
	}
}

type stats struct {
	Packets     int            `json:"packets"`
	Send        int            `json:"send"`
	Revise      int            `json:"revise"`
	Hold        int            `json:"hold"`
	Invalid     int            `json:"invalid"`
	ReasonCodes map[string]int `json:"reason_codes"`
}

func (s *stats) count(r *rubric.Result) {
	s.Packets++
	switch r.Decision {
	case rubric.Send:
		s.Send++
	case rubric.Revise:
		s.Revise++
	case rubric.Hold:
		s.Hold++
	}
	for _, code := range r.ReasonCodes {
		s.ReasonCodes[code]++
	}
}

func (s *stats) line() string {
	if s.Packets == 1 {
		return ""
	}
	return fmt.Sprintf("%d packets: %d send, %d revise, %d hold, %d invalid",
		s.Packets, s.Send, s.Revise, s.Hold, s.Invalid)
}

// The codes of --exit-code.
const (
	exitRevise shell.Exit = 3
	exitHold   shell.Exit = 4
)

// exit is the result under --exit-code. An empty input is a failure there, or
// "judge-score --exit-code && send" would send what nobody had scored.
func (s *stats) exit() error {
	switch {
	case s.Packets == 0:
		return errors.New("no packet in the input; --exit-code needs at least one")
	case s.Hold > 0:
		return exitHold
	case s.Revise > 0:
		return exitRevise
	}
	return nil
}
