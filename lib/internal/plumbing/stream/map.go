package stream

import (
	"context"
	"slices"

	"golang.org/x/sync/semaphore"
)

// A Map turns each input into an output on several goroutines, and emits the
// outputs in input order on the caller's.
type Map[In, Out any] struct {
	Reader[In]
	// Jobs is how many calls of Work may run at once.
	Jobs int
	// Chunk is how many waiting inputs one goroutine takes at a time: 1 for
	// slow work such as a model call, hundreds for work of microseconds.
	Chunk int
	Work  func(In) Out
	Emit  func(Out) error
	// Idle, if set, is called whenever no output is ready: the time to flush.
	Idle func() error
}

const (
	// maxInFlight bounds the bytes of input between reading and emitting.
	maxInFlight = 32 << 20
	// maxReadAhead bounds the bytes that are read and not yet given to a job.
	maxReadAhead = maxInFlight / 8
	// chunksPerJob may wait to be emitted. Output is in order, so with fewer
	// one slow call would leave the other jobs idle.
	chunksPerJob = 4
)

type chunk[Out any] struct {
	out   []Out
	bytes int64
	done  chan struct{}
}

// Run maps the whole input. When ctx ends it reads no more, finishes what it
// has read, and returns the context's error. Work that is slow should look at
// ctx itself, and cut short what it has not started.
func (m Map[In, Out]) Run(ctx context.Context) error {
	m.Jobs = max(m.Jobs, 1)
	m.Chunk = max(m.Chunk, 1)
	queue := ReadAhead(ctx, m.Reader, m.Chunk, maxReadAhead)
	defer queue.Close()

	// What was read is finished even after ctx ends, so only a return from
	// here stops the dispatching.
	dispatching, stopDispatching := context.WithCancel(context.WithoutCancel(ctx))
	defer stopDispatching()
	room := semaphore.NewWeighted(maxInFlight)
	chunks := make(chan *chunk[Out], chunksPerJob*m.Jobs)
	var readErr error
	go func() {
		defer close(chunks)
		readErr = m.dispatch(dispatching, queue, room, chunks)
	}()

	for {
		c, more, err := receive(chunks, m.Idle)
		if err != nil {
			return err
		}
		if !more {
			return readErr
		}
		if _, _, err := receive(c.done, m.Idle); err != nil {
			return err
		}
		for _, out := range c.out {
			if err := m.Emit(out); err != nil {
				return err
			}
		}
		room.Release(c.bytes)
	}
}

// dispatch starts a job for each chunk of the input, and sends the chunks on in
// order, before they are done.
func (m Map[In, Out]) dispatch(
	ctx context.Context, queue *Queue[In], room *semaphore.Weighted, chunks chan<- *chunk[Out],
) error {
	workers := semaphore.NewWeighted(int64(m.Jobs))
	for {
		waiting, err := queue.Take(make([]In, 0, m.Chunk))
		if len(waiting) == 0 {
			return err
		}
		for inputs := range slices.Chunk(waiting, m.Chunk) {
			c := &chunk[Out]{out: make([]Out, len(inputs)), done: make(chan struct{})}
			for _, in := range inputs {
				c.bytes = min(c.bytes+int64(m.Size(in)), maxInFlight)
			}
			if err := room.Acquire(ctx, c.bytes); err != nil {
				return err
			}
			if err := workers.Acquire(ctx, 1); err != nil {
				return err
			}
			go func() {
				defer workers.Release(1)
				defer close(c.done)
				for i, in := range inputs {
					c.out[i] = m.Work(in)
				}
			}()
			select {
			case chunks <- c:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
}

// receive takes from ch, and calls idle first if that means waiting.
func receive[T any](ch chan T, idle func() error) (v T, ok bool, err error) {
	select {
	case v, ok = <-ch:
		return v, ok, nil
	default:
	}
	if idle != nil {
		if err := idle(); err != nil {
			return v, false, err
		}
	}
	v, ok = <-ch
	return v, ok, nil
}
