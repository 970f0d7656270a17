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

	arrived chan *hold // closed when pulling has ended
	err     error      // why it has
	stop    context.CancelFunc
	pulling sync.WaitGroup
	closed  chan struct{}
	freed   chan struct{} // there may be room in the window
	beats   *time.Ticker
	beat    time.Duration // their interval

	mu    sync.Mutex
	held  map[int]*hold
	bytes int
}

// A hold is a message that this worker has and has not settled.
type hold struct {
	jetstream.Msg
	meta *jetstream.MsgMetadata
	// void says that its consumer was replaced, so that an acknowledgement
	// could hit some other message.
	void bool
}

func (h *hold) seq() int { return int(h.meta.Sequence.Stream) }

// key is the same for each delivery of a message, and for no other message.
func (h *hold) key() string {
	return fmt.Sprint(h.meta.Stream, " ", h.meta.Sequence.Stream, " ", h.meta.Timestamp.UnixNano())
}

func newConsumer(ctx context.Context, conn *conn, opts Options, rejects rejects) (*Consumer, error) {
	c := &Consumer{
		conn: conn, opts: opts, rejects: rejects, held: map[int]*hold{}, beats: time.NewTicker(time.Hour),
		arrived: make(chan *hold, opts.Window), closed: make(chan struct{}), freed: make(chan struct{}, 1),
	}
	consumer, err := c.bind(ctx)
	if err != nil {
		return nil, err
	}
	if info := consumer.CachedInfo(); info.Config.MaxDeliver > 0 {
		opts.Warn(fmt.Sprintf("warning: the consumer %s abandons a record after %d deliveries; set its max_deliver to -1", info.Name, info.Config.MaxDeliver))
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
	if m.Identify(); m.ReceivedAt.IsZero() {
		m.ReceivedAt = r.Stored.In(zone).Truncate(time.Second)
	}
}

// Next waits for a record. A *triage.InputError is a message to give to Fail.
func (c *Consumer) Next(ctx context.Context) (Record, error) {
	select {
	case h, more := <-c.arrived:
		if !more {
			return Record{}, c.err
		}
		return c.decode(h)
	case <-ctx.Done():
		return Record{}, ctx.Err()
	}
}

func (c *Consumer) decode(h *hold) (r Record, err error) {
	r.Name, r.Line, r.Stored = c.opts.From.subject, h.seq(), h.meta.Timestamp
	if r.Raw, err = oneObject(h.Data(), c.opts.MaxBytes); err != nil {
		r.Raw = h.Data()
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
	if h := c.find(seq); h != nil {
		return h.key()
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
	if !ok || bad.Name != c.opts.From.subject || c.find(bad.Line) == nil {
		c.opts.Fail(err)
		return
	}
	h := c.find(bad.Line)
	reject := reject{key: h.key(), data: h.Data(), cause: bad.Err, subject: h.Subject(), seq: h.seq()}
	if sendErr := c.rejects.send(reject); sendErr != nil {
		c.trouble(fmt.Errorf("cannot move a bad record to %s: %w", c.rejects.subject, sendErr))
		c.settle(bad.Line, func(m jetstream.Msg) error { return m.NakWithDelay(retryAfter) })
		return
	}
	c.opts.Fail(fmt.Errorf("%w (moved to %s)", err, c.rejects.subject))
	c.Ack(bad.Line)
}

func (c *Consumer) find(seq int) *hold {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.held[seq]
}

func (c *Consumer) settle(seq int, answer func(jetstream.Msg) error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	h := c.held[seq]
	if h == nil {
		return
	}
	if !h.void {
		_ = answer(h.Msg) // with no answer the record comes again, as a repeat
	}
	delete(c.held, seq)
	c.bytes -= len(h.Data())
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
		case <-c.beats.C:
		case <-c.closed:
			return
		}
		c.mu.Lock()
		for _, h := range c.held {
			if !h.void && c.nc.IsConnected() {
				_ = h.InProgress() // at worst another worker does the same work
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
