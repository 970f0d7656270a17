package natsio

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/triage"
)

// A Consumer is a stage's input. Each record that it gives out is known by its
// sequence number in the stream, which takes the place of a line number, and is
// kept alive until Ack, Fail or HandBack. Its methods may be called concurrently.
type Consumer struct {
	*conn
	opts    Options
	rejects rejects

	arrived chan *delivery // closed when pulling has ended
	err     error          // why it has
	stop    context.CancelFunc
	pulling sync.WaitGroup
	closed  chan struct{}
	freed   chan struct{} // there may be room in the window

	heartbeat         *time.Ticker
	heartbeatInterval time.Duration

	mu    sync.Mutex
	held  map[int]*delivery
	bytes int
}

// A delivery is a message that this worker holds and has not yet answered.
type delivery struct {
	jetstream.Msg
	meta *jetstream.MsgMetadata
	// stale says that its consumer was replaced, so that an acknowledgement
	// could hit some other message.
	stale bool
}

func (d *delivery) seq() int { return int(d.meta.Sequence.Stream) }

// key is the same for each delivery of a message, and for no other message.
func (d *delivery) key() string {
	return fmt.Sprint(d.meta.Stream, " ", d.meta.Sequence.Stream, " ", d.meta.Timestamp.UnixNano())
}

func newConsumer(ctx context.Context, conn *conn, opts Options, rejects rejects) (*Consumer, error) {
	c := &Consumer{
		conn:      conn,
		opts:      opts,
		rejects:   rejects,
		arrived:   make(chan *delivery, opts.Window),
		closed:    make(chan struct{}),
		freed:     make(chan struct{}, 1),
		heartbeat: time.NewTicker(time.Hour), // until setHeartbeat knows the consumer
		held:      map[int]*delivery{},
	}
	consumer, err := c.bind(ctx)
	if err != nil {
		return nil, err
	}
	if info := consumer.CachedInfo(); info.Config.MaxDeliver > 0 {
		opts.Warn(fmt.Sprintf("warning: the consumer %s abandons a record after %d deliveries; "+
			"set its max_deliver to -1", info.Name, info.Config.MaxDeliver))
	}
	ctx, c.stop = context.WithCancel(ctx)
	go c.keepAlive()
	c.pulling.Go(func() {
		defer close(c.arrived)
		c.err = c.pull(ctx, consumer)
	})
	return c, nil
}

// A Record is a message's JSON object, and when the stream stored it.
type Record struct {
	jsonl.Record
	Stored time.Time
}

// Complete gives a message that was read from r its origin and, if it has none,
// the stream's time, which every worker and every delivery agree on. The id is
// settled first, so that it is the one that stdin would have given.
func (r Record) Complete(m *triage.Message, zone *time.Location) {
	m.Origin = triage.Origin{Name: r.Name, Line: r.Line}
	m.Identify()
	if m.ReceivedAt.IsZero() {
		m.ReceivedAt = r.Stored.In(zone).Truncate(time.Second)
		m.TimeOfReading = true
	}
}

// Next waits for a record. A *triage.InputError is a message to give to Fail.
func (c *Consumer) Next(ctx context.Context) (Record, error) {
	select {
	case d, more := <-c.arrived:
		if !more {
			return Record{}, c.err
		}
		return c.decode(d)
	case <-ctx.Done():
		return Record{}, ctx.Err()
	}
}

func (c *Consumer) decode(d *delivery) (r Record, err error) {
	r.Name = c.opts.From.subject
	r.Line = d.seq()
	r.Stored = d.meta.Timestamp
	r.Raw, err = oneObject(d.Data(), c.opts.MaxBytes)
	if err != nil {
		r.Raw = d.Data()
		return Record{}, r.Bad(err)
	}
	return r, nil
}

// oneObject returns a payload as compact JSON.
func oneObject(payload []byte, maxBytes int) ([]byte, error) {
	const remedy = `publish each record as one JSON object, such as {"text": "…"}`
	reader := jsonl.NewReader(bytes.NewReader(payload), "", jsonl.Options{MaxBytes: maxBytes, TextHint: remedy})
	first, err := reader.Next()
	if bad, ok := errors.AsType[*triage.InputError](err); ok {
		return nil, bad.Err
	}
	if err != nil {
		return nil, errors.New("the message is empty; " + remedy)
	}
	if _, err := reader.Next(); !errors.Is(err, io.EOF) {
		return nil, errors.New("the message goes on after its first record; " + remedy)
	}
	return first.Raw, nil
}

// Key identifies a held record across its deliveries, for Publisher.Add.
func (c *Consumer) Key(seq int) string {
	if d := c.find(seq); d != nil {
		return d.key()
	}
	return ""
}

// Ack says that a record's result is published or committed.
func (c *Consumer) Ack(seq int) { c.settle(seq, jetstream.Msg.Ack) }

// HandBack gives a record to another worker at once, and ends the taking of more.
func (c *Consumer) HandBack(seq int) {
	c.stop()
	c.pulling.Wait() // or this worker might get it again
	c.settle(seq, jetstream.Msg.Nak)
}

// Fail reports an error. If it is about a held record, the record moves to the
// rejects subject, or else stays in the stream for a later try.
func (c *Consumer) Fail(err error) {
	const retryAfter = 5 * time.Second
	bad, ok := errors.AsType[*triage.InputError](err)
	var d *delivery
	if ok && bad.Name == c.opts.From.subject {
		d = c.find(bad.Line)
	}
	if d == nil {
		c.opts.Fail(err)
		return
	}
	reject := reject{key: d.key(), data: d.Data(), cause: bad.Err, subject: d.Subject(), seq: d.seq()}
	if sendErr := c.rejects.send(reject); sendErr != nil {
		c.warnRetrying(fmt.Errorf("cannot move a bad record to %s: %w", c.rejects.subject, sendErr))
		c.settle(bad.Line, func(m jetstream.Msg) error { return m.NakWithDelay(retryAfter) })
		return
	}
	c.opts.Fail(fmt.Errorf("%w (moved to %s)", err, c.rejects.subject))
	c.Ack(bad.Line)
}

func (c *Consumer) find(seq int) *delivery {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.held[seq]
}

func (c *Consumer) settle(seq int, answer func(jetstream.Msg) error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	d := c.held[seq]
	if d == nil {
		return
	}
	if !d.stale {
		_ = answer(d.Msg) // with no answer the record comes again, as a repeat
	}
	delete(c.held, seq)
	c.bytes -= len(d.Data())
	select {
	case c.freed <- struct{}{}:
	default:
	}
}

// keepAlive tells the server that work goes on, so that a slow model call is not
// taken for a dead worker.
func (c *Consumer) keepAlive() {
	for {
		select {
		case <-c.heartbeat.C:
		case <-c.closed:
			return
		}
		c.mu.Lock()
		for _, d := range c.held {
			if !d.stale && c.nc.IsConnected() {
				_ = d.InProgress() // at worst another worker does the same work
			}
		}
		c.mu.Unlock()
	}
}

func (c *Consumer) close() {
	c.stop()
	c.pulling.Wait()
	close(c.closed)
	c.mu.Lock()
	seqs := slices.Sorted(maps.Keys(c.held))
	c.mu.Unlock()
	for _, seq := range seqs {
		c.HandBack(seq)
	}
}
