package natsio

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/triage"
)

// Records that are already waiting are published together, up to these limits.
const (
	batchRecords = 1000
	batchBytes   = 4 << 20
)

// keepOutputFor is how long a new stream for Options.KeepOutput has a record.
const keepOutputFor = 30 * 24 * time.Hour

// A Publisher is a stage's output. Like a bufio.Writer, it is for one goroutine
// at a time, and what it is given is safe only after Flush.
type Publisher struct {
	*conn
	ctx     context.Context
	subject string
	config  jetstream.StreamConfig // for when there is no stream
	rejects rejects
	fail    func(error)

	limit int // on the bytes of a record
	// A record that has no key gets one from runID and the count added.
	runID   string
	added   int
	pending []output
	bytes   int
	err     error
}

type output struct {
	key    string
	data   []byte
	origin triage.Origin
}

func newPublisher(ctx context.Context, conn *conn, opts Options, rejects rejects) (*Publisher, error) {
	subject := opts.To.subject
	p := &Publisher{
		conn:    conn,
		ctx:     ctx,
		subject: subject,
		config:  workQueue(subject),
		rejects: rejects,
		fail:    opts.Fail,
		runID:   rand.Text(),
	}
	if opts.KeepOutput {
		p.config = archive(subject, keepOutputFor)
	}
	info, err := p.bind()
	if err != nil {
		return nil, err
	}
	if info.Config.Retention == jetstream.InterestPolicy && info.State.Consumers == 0 {
		return nil, refusef("the stream %s drops what no consumer waits for, and has none; "+
			"start the reader of %s first", info.Config.Name, subject)
	}
	return p, nil
}

func (p *Publisher) bind() (*jetstream.StreamInfo, error) {
	ctx, done := p.request(p.ctx, requestTimeout)
	defer done()
	stream, err := p.stream(ctx, p.config)
	if err != nil {
		return nil, err
	}
	p.limit = p.room(stream)
	return stream.CachedInfo(), nil
}

// Add takes a record, which it keeps. key is Consumer.Key of the input that the
// record was made from, or "".
func (p *Publisher) Add(data []byte, key string, origin triage.Origin) error {
	p.added++
	if key == "" {
		key = p.runID + strconv.Itoa(p.added)
	}
	p.pending = append(p.pending, output{key: key, data: data, origin: origin})
	p.bytes += len(data)
	if len(p.pending) < batchRecords && p.bytes < batchBytes {
		return p.err
	}
	return p.Flush()
}

// message sets the id by which JetStream drops a duplicate. It covers both the
// input and every byte of the result, so all that is ever dropped is the same
// result for the same input: never an edit, nor a verdict that changed, or
// changed back.
func message(subject, key string, data []byte) *nats.Msg {
	hash := sha256.New()
	fmt.Fprintln(hash, subject, key)
	hash.Write(data)
	id := hex.EncodeToString(hash.Sum(nil)[:16])
	return &nats.Msg{Subject: subject, Data: data, Header: nats.Header{jetstream.MsgIDHeader: {id}}}
}

// Flush returns once a stream has every record, or the rejects have those that
// are too large. It waits out a server that is down or full, until Open's
// context ends; after that it tries once.
func (p *Publisher) Flush() error {
	for len(p.pending) > 0 && p.err == nil {
		err := p.publish()
		if err == nil {
			break
		}
		if p.ctx.Err() == nil {
			p.warnRetrying(fmt.Errorf("publishing to %s: %w", p.subject, err))
		}
		if clock.Sleep(p.ctx, retryEvery) != nil {
			p.err = fmt.Errorf("stopped before %s had %d records (%s); they were not acknowledged, so run again",
				p.subject, len(p.pending), err.Error())
			break
		}
		if _, err := p.bind(); err != nil { // the stream may be gone, or have a new limit
			p.warnRetrying(err)
		}
	}
	p.bytes = 0
	return p.err
}

// publish tries each pending record once, and leaves those that failed.
func (p *Publisher) publish() (failure error) {
	if !p.nc.IsConnected() {
		return nats.ErrDisconnected
	}
	ctx, done := p.request(context.Background(), 2*requestTimeout)
	defer done()
	outcomes := make([]func() error, len(p.pending))
	for i, out := range p.pending {
		outcomes[i] = p.start(ctx, out)
	}
	var failed []output
	for i, outcome := range outcomes {
		if err := outcome(); err != nil {
			failed = append(failed, p.pending[i])
			failure = err
		}
	}
	p.pending = failed
	return failure
}

// start sends a record, and returns a function that waits for the outcome.
func (p *Publisher) start(ctx context.Context, out output) func() error {
	if len(out.data) > p.limit {
		return func() error { return p.reject(out) }
	}
	future, err := p.js.PublishMsgAsync(message(p.subject, out.key, out.data))
	return func() error {
		if err != nil {
			return err
		}
		select {
		case <-future.Ok():
			return nil
		case err := <-future.Err():
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (p *Publisher) reject(out output) error {
	cause := fmt.Errorf("its result has %d bytes and %s takes %d; "+
		"raise the server's max_payload or the stream's max_msg_size", len(out.data), p.subject, p.limit)
	if err := p.rejects.send(reject{key: out.key, data: out.data, cause: cause, subject: p.subject}); err != nil {
		return fmt.Errorf("cannot move a record that is too large to %s: %w", p.rejects.subject, err)
	}
	p.fail(&triage.InputError{
		Name: cmp.Or(out.origin.Name, p.subject),
		Line: out.origin.Line,
		Raw:  out.data,
		Err:  fmt.Errorf("%w (moved to %s)", cause, p.rejects.subject),
	})
	return nil
}
