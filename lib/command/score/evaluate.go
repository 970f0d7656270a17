package score

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/stream"
	"github.com/judge/judge/lib/internal/sending/contact"
	"github.com/judge/judge/lib/rubric"
	"github.com/judge/judge/lib/triage"
)

// settings are those of a run.
type settings struct {
	policy                            *contact.Policy
	annotate, reserve, best, exitCode bool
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
		best:     s.Flags.Bool("best"),
		exitCode: s.Flags.Bool("exit-code"),
	}
	if set.reserve && !policy.CanReserve() {
		return set, shell.Usagef(
			`--reserve needs a --policy with caps or a holdout, such as {"caps": [{"max": 1, "per": "7d"}]}`)
	}
	return set, nil
}

// packetsAtOnce is how many packets one goroutine takes; each is microseconds of work.
const packetsAtOnce = 64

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
	next, err := s.Packets(s.Args)
	if err != nil {
		return err
	}
	if !set.annotate {
		s.Expect("id", "decision", "score", "summary", "reason_codes", "required_changes", "error", "issues")
	} else {
		s.Expect("id", "message", "result.decision", "result.score", "result.summary", "error", "issues")
	}
	r := &run{Session: s, batch: batch, settings: set, stats: stats{ReasonCodes: map[string]int{}}}
	switch {
	case set.best:
		err = r.scoreBest(next)
	case set.reserve || !set.policy.SelfContained():
		err = inBatches(s, next, func(inputs []shell.Input) error { return r.scoreTogether(inputs, batch.Score) })
	default:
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

func newBatch(s *shell.Session, set settings) (*contact.Batch, error) {
	evaluator := contact.Evaluator{Policy: set.policy, Now: s.Now}
	if set.reserve || set.policy.HasCaps() {
		ledger, err := openLedger(s)
		if err != nil {
			return nil, err
		}
		evaluator.Store = ledger.Store
	}
	return evaluator.Batch(set.reserve), nil
}

// scoreAlone suits a policy under which no packet depends on another, nor on a file.
func (r *run) scoreAlone(in shell.Input) outcome {
	packet, fault := r.parse(in)
	if fault != nil {
		return outcome{fault: fault}
	}
	return r.render(packet, r.batch.Policy.Score(packet, r.Now()))
}

// scoreBest reads the whole input first, since its last packet may be the best.
func (r *run) scoreBest(next shell.NextInput) error {
	// The program's own setting suits a small heap, and would let this one grow to five times what it holds.
	const gcPercent = 25
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	var all []shell.Input
	err := inBatches(r.Session, next, func(inputs []shell.Input) error {
		all = append(all, inputs...)
		return nil
	})
	if errors.Is(err, context.Canceled) {
		return errors.New("interrupted before the end of the input, so --best chose nothing")
	}
	if err != nil {
		return err
	}
	return r.scoreTogether(all, r.batch.ScoreBest)
}

// scoreTogether scores the inputs in one go, and writes once the ledger is free again.
func (r *run) scoreTogether(inputs []shell.Input, score func([]*rubric.Packet) ([]contact.Scored, error)) error {
	var packets []*rubric.Packet
	faults := make([]fault, len(inputs))
	for i, in := range inputs {
		var packet *rubric.Packet
		packet, faults[i] = r.parse(in)
		if packet != nil {
			packets = append(packets, packet)
			inputs[i].Raw = nil // the packet has a copy, and --best holds them all
		}
	}
	unwritten, err := score(packets)
	if err != nil {
		return err
	}
	for i := range inputs {
		if faults[i] != nil {
			err = r.write(outcome{fault: faults[i]})
		} else {
			err = r.writeScored(packets[0], unwritten[0])
		}
		if err != nil {
			return r.outputFailed(err, unwritten)
		}
		if faults[i] == nil {
			packets = packets[1:]
			unwritten = unwritten[1:]
		}
	}
	if err := r.Out.Flush(); err != nil {
		return r.outputFailed(err, nil)
	}
	return nil
}

// writeScored flushes a result that took a slot, so that it is known which ones a
// reader can have had if the output then fails.
func (r *run) writeScored(packet *rubric.Packet, scored contact.Scored) error {
	if err := r.write(r.render(packet, scored.Result)); err != nil || !scored.TookSlot() {
		return err
	}
	return r.Out.Flush()
}

// outputFailed frees the slots of the results that were not written. Under
// --reserve even a closed pipe is a failure: the reader may have left results
// unread, whose slots must stay taken, since it may as well have sent them.
func (r *run) outputFailed(err error, unwritten []contact.Scored) error {
	if !r.reserve {
		return err
	}
	if err := r.batch.Undo(unwritten); err != nil {
		r.Fail(fmt.Errorf("the slots of results that were not written are still taken: %w", err))
	}
	return errors.New("the output ended before the results did; those that were not written hold no slot. " +
		"For the others, see judge-score ledger list --status reserved")
}

func (r *run) render(packet *rubric.Packet, result *rubric.Result) outcome {
	if r.Text {
		return outcome{result: result, output: card(r.Style, result, r.Zone)}
	}
	output := result.AppendJSON(nil)
	if r.annotate {
		raw := []byte(packet.JSON())
		output = jsonl.AppendWith(make([]byte, 0, len(raw)+len(output)+len(`,"result":`)), raw, "result", output)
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
	if !ok || bad.Line == 0 || errors.Is(err, jsonl.ErrSameAgain) {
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
