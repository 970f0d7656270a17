package natsio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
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
		err := c.fetchFor(ctx, consumer, bindEvery)
		for bound := false; !bound; {
			if err != nil {
				c.trouble(err)
			}
			if ctx.Err() != nil || err != nil && !pause(ctx) {
				return ctx.Err()
			}
			var next jetstream.Consumer
			if next, err = c.bind(ctx); IsRefusal(err) {
				return err
			}
			if bound = err == nil; bound {
				c.voidIfReplaced(consumer.CachedInfo(), next.CachedInfo())
				consumer = next
			}
		}
	}
}

func (c *Consumer) voidIfReplaced(old, current *jetstream.ConsumerInfo) {
	// A restarted server gives back the time of creation only roughly.
	if current.Created.Sub(old.Created).Abs() < time.Second {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, h := range c.held {
		h.void = true
	}
}

func (c *Consumer) fetchFor(ctx context.Context, consumer jetstream.Consumer, d time.Duration) error {
	c.pace(consumer.CachedInfo().Config)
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

// pace fits four heartbeats into the consumer's shortest wait for an answer.
func (c *Consumer) pace(config jetstream.ConsumerConfig) {
	if beat := max(slices.Min(append(config.BackOff, config.AckWait))/4, time.Millisecond); beat != c.beat {
		c.beat = beat
		c.beats.Reset(beat)
	}
}

func (c *Consumer) waitForRoom(ctx context.Context) (int, error) {
	for ctx.Err() == nil {
		c.mu.Lock()
		room, bytes := c.opts.Window-len(c.held), c.bytes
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
	began, limit := time.Now(), min(cmp.Or(config.MaxRequestExpires, bindEvery), bindEvery)
	ctx, done := c.request(ctx, limit)
	defer done()
	// One message must fit, yet the server drops a client that falls 64 MB behind.
	const envelope = 64 << 10
	maxBytes := cmp.Or(config.MaxRequestMaxBytes, max(maxHeld, int(c.nc.MaxPayload())+envelope))
	batch, err := consumer.Fetch(min(room, cmp.Or(config.MaxRequestBatch, room)), jetstream.FetchContext(ctx), jetstream.FetchMaxBytes(maxBytes))
	if err != nil {
		return err
	}
	empty := true
	for msg := range batch.Messages() {
		empty = false
		if meta, err := msg.Metadata(); err == nil { // if not, the batch has that error
			c.take(&hold{Msg: msg, meta: meta})
		}
	}
	switch err := batch.Error(); {
	case errors.Is(err, context.DeadlineExceeded):
		return nil
	case err == nil && empty && time.Since(began) < limit/2:
		// The client hides that cause, and to ask again at once would spin.
		return errors.New("the next message is too large for one request; raise the consumer's max_bytes")
	default:
		return err
	}
}

// take ignores another delivery of a message that is being worked on, as comes
// after a server's restart: the answer to the first settles both.
func (c *Consumer) take(h *hold) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.held[h.seq()] == nil {
		c.held[h.seq()] = h
		c.bytes += len(h.Data())
		c.arrived <- h // it has the window's capacity
	}
}
