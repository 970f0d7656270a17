// Package stream moves records through a stage in order, in bounded memory,
// and without ever making one wait for a batch to fill.
package stream

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"
)

// A Reader is the input of a stage. Next ends it with io.EOF or a failure; a
// bad record that is not the end belongs inside T.
type Reader[T any] struct {
	Next func(context.Context) (T, error)
	// Size estimates the bytes that a value holds.
	Size func(T) int
}

// A Queue reads ahead of its consumer, up to a limit.
type Queue[T any] struct {
	size               func(T) int
	maxItems, maxBytes int
	stop               context.CancelFunc

	mu      sync.Mutex
	changed sync.Cond
	items   []T
	bytes   int
	err     error // why no more will come
}

// ReadAhead starts to read r. When ctx ends, what was read can still be taken,
// and a read that is blocked, as on a quiet stdin, is left behind.
func ReadAhead[T any](ctx context.Context, r Reader[T], maxItems, maxBytes int) *Queue[T] {
	q := &Queue[T]{size: r.Size, maxItems: maxItems, maxBytes: maxBytes}
	q.changed.L = &q.mu
	ctx, q.stop = context.WithCancel(ctx)
	context.AfterFunc(ctx, func() { q.finish(ctx.Err()) })
	go func() {
		for {
			item, err := r.Next(ctx)
			if err != nil {
				q.finish(err)
				return
			}
			if !q.put(item) {
				return
			}
		}
	}()
	return q
}

// Close stops the reading.
func (q *Queue[T]) Close() { q.stop() }

func (q *Queue[T]) finish(err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.err == nil {
		q.err = err
	}
	q.changed.Broadcast()
}

// put adds an item, then waits until there is room for another. It reports
// whether to go on reading.
func (q *Queue[T]) put(item T) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.items = append(q.items, item)
	q.bytes += q.size(item)
	q.changed.Broadcast()
	for q.err == nil && (len(q.items) >= q.maxItems || q.bytes >= q.maxBytes) {
		q.changed.Wait()
	}
	return q.err == nil
}

// Take waits for one item and returns all that are waiting. After the last it
// returns no items, with nil if the input ended and its error if it did not.
// The queue fills spare next, which may be the last result or nil.
func (q *Queue[T]) Take(spare []T) ([]T, error) {
	clear(spare)
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.items) == 0 && q.err == nil {
		q.changed.Wait()
	}
	if len(q.items) == 0 {
		if errors.Is(q.err, io.EOF) {
			return nil, nil
		}
		return nil, q.err
	}
	items := q.items
	q.items = spare[:0]
	q.bytes = 0
	q.changed.Broadcast()
	return items, nil
}

// Wait waits until an item can be taken, the input ends or so long has passed, and
// reports whether an item can be taken.
func (q *Queue[T]) Wait(patience time.Duration) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	expired := false
	timer := time.AfterFunc(patience, func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		expired = true
		q.changed.Broadcast()
	})
	defer timer.Stop()
	for len(q.items) == 0 && q.err == nil && !expired {
		q.changed.Wait()
	}
	return len(q.items) > 0
}
