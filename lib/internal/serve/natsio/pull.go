package natsio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/judge/judge/lib/internal/plumbing/clock"
)

const (
	// maxHeld bounds the bytes that a worker holds, and those of one request.
	maxHeld = 32 << 20
	// bindEvery is how long a change to the consumer or its owner may go unseen.
	bindEvery = 30 * time.Second
)

// pull keeps the window full until ctx ends or the set-up is refused. After any
// failure it binds again, which also replaces a stream or consumer that is gone.
func (c *Consumer) pull(ctx context.Context, consumer jetstream.Consumer) error {
	for {
		failure := c.fetchFor(ctx, consumer, bindEvery)
		next, err := c.rebind(ctx, failure)
		if err != nil {
			return err
		}
		c.markStaleIfReplaced(consumer.CachedInfo(), next.CachedInfo())
		consumer = next
	}
}

// rebind tries to bind until that works, is refused, or ctx ends. It waits
// after each failure, including the one that it is given, which may be nil.
func (c *Consumer) rebind(ctx context.Context, failure error) (jetstream.Consumer, error) {
	for {
		if failure != nil {
			c.warnRetrying(failure)
			if err := clock.Sleep(ctx, retryEvery); err != nil {
				return nil, err
			}
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		consumer, err := c.bind(ctx)
		if err == nil || IsRefusal(err) {
			return consumer, err
		}
		failure = err
	}
}

func (c *Consumer) markStaleIfReplaced(old, current *jetstream.ConsumerInfo) {
	// A restarted server gives back the time of creation only roughly.
	if current.Created.Sub(old.Created).Abs() < time.Second {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, d := range c.held {
		d.stale = true
	}
}

func (c *Consumer) fetchFor(ctx context.Context, consumer jetstream.Consumer, d time.Duration) error {
	c.setHeartbeat(consumer.CachedInfo().Config)
	for end := time.Now().Add(d); time.Now().Before(end); {
		room, err := c.waitForRoom(ctx)
		if err == nil {
			err = c.fetch(ctx, consumer, room)
		}
		if err != nil {
			return fmt.Errorf("reading %s: %w", c.opts.From.subject, err)
		}
	}
	return nil
}

// setHeartbeat fits several heartbeats into the consumer's shortest wait for an
// answer, so that a late one does not cause a redelivery.
func (c *Consumer) setHeartbeat(config jetstream.ConsumerConfig) {
	const heartbeatsPerWait = 4
	shortestWait := slices.Min(append(config.BackOff, config.AckWait))
	interval := max(shortestWait/heartbeatsPerWait, time.Millisecond)
	if interval != c.heartbeatInterval {
		c.heartbeatInterval = interval
		c.heartbeat.Reset(interval)
	}
}

func (c *Consumer) waitForRoom(ctx context.Context) (int, error) {
	for ctx.Err() == nil {
		c.mu.Lock()
		room := c.opts.Window - len(c.held)
		bytes := c.bytes
		c.mu.Unlock()
		if room > 0 && bytes < maxHeld {
			return room, nil
		}
		select {
		case <-c.freed:
		case <-ctx.Done():
		}
	}
	return 0, ctx.Err()
}

// fetch asks for no more messages than there is room for, and passes on each as
// it comes.
func (c *Consumer) fetch(ctx context.Context, consumer jetstream.Consumer, room int) error {
	config := consumer.CachedInfo().Config
	began := time.Now()
	limit := min(cmp.Or(config.MaxRequestExpires, bindEvery), bindEvery)
	ctx, done := c.request(ctx, limit)
	defer done()
	// One message must fit, yet the server drops a client that falls 64 MB behind.
	const envelope = 64 << 10
	maxBytes := cmp.Or(config.MaxRequestMaxBytes, max(maxHeld, int(c.nc.MaxPayload())+envelope))
	maxMessages := min(room, cmp.Or(config.MaxRequestBatch, room))
	batch, err := consumer.Fetch(maxMessages, jetstream.FetchContext(ctx), jetstream.FetchMaxBytes(maxBytes))
	if err != nil {
		return err
	}
	empty := true
	for msg := range batch.Messages() {
		empty = false
		if meta, err := msg.Metadata(); err == nil { // if not, the batch has that error
			c.take(&delivery{Msg: msg, meta: meta})
		}
	}
	err = batch.Error()
	if errors.Is(err, context.DeadlineExceeded) {
		return nil
	}
	// A request that ends early with no message and no error has met one that is
	// too large. The client hides that cause, and to ask again at once would spin.
	endedEarly := time.Since(began) < limit/2
	if err == nil && empty && endedEarly {
		return errors.New("the next message is too large for one request; raise the consumer's max_bytes")
	}
	return err
}

// take ignores another delivery of a message that is being worked on, as comes
// after a server's restart: the answer to the first settles both.
func (c *Consumer) take(d *delivery) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.held[d.seq()] == nil {
		c.held[d.seq()] = d
		c.bytes += len(d.Data())
		c.arrived <- d // it has the window's capacity
	}
}
