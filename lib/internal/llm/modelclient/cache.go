package modelclient

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/judge/judge/lib/internal/store"
)

// maxRemembered bounds the answers that are kept in memory when there is no store.
const maxRemembered = 100_000

// Address is the backend's URL or its conversation, if it has either.
func (c *Client) Address() string {
	if c.conversation != nil {
		return c.conversation.Conversation()
	}
	return c.opts.BaseURL
}

// Key names an answer by the model that gives it and by parts, which are all
// else that it depends on.
func (c *Client) Key(parts ...string) store.CacheKey {
	hash := sha256.New()
	for _, part := range slices.Concat([]string{c.opts.Name, c.opts.Model, c.Address()}, c.tuning, parts) {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return store.CacheKey(hash.Sum(nil))
}

// Remember returns the answer stored under key, or else gets one from ask and
// stores it. Callers with one key take turns, so that only the first pays.
// Failures are not stored.
func (c *Client) Remember(ctx context.Context, key store.CacheKey, ask func() ([]byte, error)) ([]byte, error) {
	done, err := c.takeTurn(ctx, key)
	if err != nil {
		return nil, err
	}
	defer done()
	answer, found, err := c.Recall(key)
	if found && c.opts.Estimate && answer == nil { // an earlier record's call was counted
		return nil, ErrEstimated
	}
	if found || err != nil {
		return answer, err
	}
	answer, err = ask()
	if err == nil || errors.Is(err, ErrEstimated) {
		c.keep(key, answer)
	}
	return answer, err
}

// Recall looks for a stored answer, and never asks.
func (c *Client) Recall(key store.CacheKey) (answer []byte, found bool, err error) {
	if answer, found, err = c.lookUp(key); found {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.stats.Cached++
	}
	return answer, found, err
}

// Strike notes a failure under key, and Strikes counts them. Both do their best:
// a count that is lost costs only another attempt.
func (c *Client) Strike(key store.CacheKey) {
	count := min(c.Strikes(key)+1, math.MaxUint8)
	c.keep(key, []byte{byte(count)})
}

// Strikes returns how often Strike was called with key.
func (c *Client) Strikes(key store.CacheKey) int {
	if count, _, _ := c.lookUp(key); len(count) > 0 {
		return int(count[0])
	}
	return 0
}

func (c *Client) lookUp(key store.CacheKey) (answer []byte, found bool, err error) {
	c.mu.Lock()
	answer, found = c.memory[key]
	c.mu.Unlock()
	if found || c.opts.Store == nil {
		return answer, found, nil
	}
	err = c.reads.do(func(tx *store.Tx) { answer = tx.Cached(key) })
	return answer, err == nil && answer != nil, err
}

func (c *Client) keep(key store.CacheKey, answer []byte) {
	if c.opts.Store != nil && !c.opts.Estimate {
		err := c.writes.do(func(tx *store.Tx) { tx.Cache(key, answer, c.opts.Now()) })
		if err == nil {
			return
		}
		// This answer is paid for and good, but more would be lost in the same way.
		c.gate.halt(err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.memory) >= maxRemembered {
		clear(c.memory)
	}
	c.memory[key] = answer
}

func (c *Client) takeTurn(ctx context.Context, key store.CacheKey) (done func(), err error) {
	mine := make(chan struct{})
	for {
		c.mu.Lock()
		other, taken := c.busy[key]
		if !taken {
			c.busy[key] = mine
		}
		c.mu.Unlock()
		if !taken {
			return func() {
				c.mu.Lock()
				defer c.mu.Unlock()
				delete(c.busy, key)
				close(mine)
			}, nil
		}
		select {
		case <-other:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// leases lets the goroutines that are waiting for the state file share one
// lease, so that many parallel calls do not queue for a sync each.
type leases struct {
	run func(func(*store.Tx) error) error

	turn sync.Mutex // held during a lease
	mu   sync.Mutex // guards next
	next *batch
}

type batch struct {
	uses []func(*store.Tx)
	once sync.Once
	err  error
}

func (l *leases) do(use func(*store.Tx)) error {
	l.mu.Lock()
	if l.next == nil {
		l.next = &batch{}
	}
	b := l.next
	b.uses = append(b.uses, use)
	l.mu.Unlock()

	b.once.Do(func() {
		l.turn.Lock()
		defer l.turn.Unlock()
		l.mu.Lock()
		l.next = nil // whoever comes now starts another batch
		l.mu.Unlock()
		b.err = l.run(func(tx *store.Tx) error {
			for _, use := range b.uses {
				use(tx)
			}
			return nil
		})
	})
	return b.err
}
