package classify

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/serve/natsio"
	"github.com/judge/judge/lib/triage"
)

// A busSource yields the messages of the records on NATS. One record may hold
// several, as a group of alerts does, and is acknowledged only after the last.
// Its methods may be called concurrently.
type busSource struct {
	in      *natsio.Consumer
	layout  record.Layout
	source  string
	zone    *time.Location
	skipped *atomic.Int64

	reading sync.Mutex // guards waiting
	waiting []triage.Message

	counting sync.Mutex  // guards unsent
	unsent   map[int]int // how many of a record's messages are not yet safe, by its number
}

// Next implements triage.Source.
func (b *busSource) Next(ctx context.Context) (triage.Message, error) {
	b.reading.Lock()
	defer b.reading.Unlock()
	for len(b.waiting) == 0 {
		if err := b.receive(ctx); err != nil {
			return triage.Message{}, err
		}
	}
	m := b.waiting[0]
	b.waiting = b.waiting[1:]
	return m, nil
}

func (b *busSource) receive(ctx context.Context) error {
	in, err := b.in.Next(ctx)
	if err != nil {
		return err
	}
	messages, skipped, err := b.layout.AppendMessages(nil, in.Raw)
	if err != nil {
		return in.Bad(err) // the whole record is kept among the rejects
	}
	b.skipped.Add(int64(skipped))
	if len(messages) == 0 {
		b.in.Ack(in.Line)
		return nil
	}
	for i := range messages {
		m := &messages[i]
		m.Source = cmp.Or(m.Source, b.source)
		in.Complete(m, b.zone)
	}
	b.waiting = messages
	if len(messages) > 1 {
		b.counting.Lock()
		defer b.counting.Unlock()
		b.unsent[in.Line] = len(messages)
	}
	return nil
}

// sent says that one message of a record is safe with the next stage.
func (b *busSource) sent(seq int) {
	b.counting.Lock()
	defer b.counting.Unlock()
	if b.unsent[seq] > 1 {
		b.unsent[seq]--
		return
	}
	delete(b.unsent, seq)
	b.in.Ack(seq)
}
