package httpapi

import (
	"context"
	"crypto/sha256"
	"slices"
	"sync"
	"time"

	"github.com/judge/judge/lib/internal/llm/questions"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
)

const (
	// keepFor is how long after its end a batch can be had again by a retry.
	keepFor      = 5 * time.Minute
	maxKept      = 10_000
	maxKeptBytes = 64 << 20
	maxRunning   = 512
)

// batches keeps a client's automatic retry from sending a batch twice. A batch
// runs to its own end whether or not its client waits; a retry with the same
// body joins it, or gets its result.
type batches struct {
	service *questions.Service
	now     func() time.Time
	running sync.WaitGroup

	mu     sync.Mutex
	active int
	latest map[digest]*batch
	ended  []*batch // oldest first
	kept   int      // bytes of their responses
}

type digest [sha256.Size]byte

type batch struct {
	key      digest
	done     chan struct{}
	response []byte // as JSON, since a questions.Response holds on to its whole request
	err      error
	endedAt  time.Time
}

func newBatches(service *questions.Service) *batches {
	return &batches{service: service, now: time.Now, latest: map[digest]*batch{}}
}

func (bs *batches) answer(ctx context.Context, project string, body []byte, isRetry bool) ([]byte, error) {
	key := sha256.Sum256(slices.Concat([]byte(project), []byte{0}, body))
	b, err := bs.find(context.WithoutCancel(ctx), key, body, isRetry)
	if err != nil {
		return nil, err
	}
	select {
	case <-b.done:
		return b.response, b.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// find returns the batch that a retry belongs to, or else starts one.
func (bs *batches) find(ctx context.Context, key digest, body []byte, isRetry bool) (*batch, error) {
	bs.mu.Lock()
	defer bs.mu.Unlock()
	bs.forgetOld()
	if b := bs.latest[key]; b != nil && isRetry {
		return b, nil
	}
	if bs.active >= maxRunning {
		return nil, problem(overloaded, "too many batches are waiting for the model; send fewer at once")
	}
	b := &batch{key: key, done: make(chan struct{})}
	bs.latest[key] = b
	bs.active++
	bs.running.Go(func() {
		defer close(b.done)
		b.response, b.err = bs.evaluate(ctx, body)
		bs.mu.Lock()
		defer bs.mu.Unlock()
		bs.active--
		bs.kept += len(b.response)
		b.endedAt = bs.now()
		bs.ended = append(bs.ended, b)
	})
	return b, nil
}

func (bs *batches) evaluate(ctx context.Context, body []byte) ([]byte, error) {
	response, err := bs.service.Evaluate(ctx, body)
	if err != nil {
		return nil, err
	}
	return jsonl.Marshal(response)
}

func (bs *batches) forgetOld() {
	for len(bs.ended) > 0 {
		oldest := bs.ended[0]
		overLimit := len(bs.ended) > maxKept || bs.kept > maxKeptBytes
		expired := bs.now().Sub(oldest.endedAt) > keepFor
		if !overLimit && !expired {
			return
		}
		if bs.latest[oldest.key] == oldest {
			delete(bs.latest, oldest.key)
		}
		bs.kept -= len(oldest.response)
		bs.ended[0] = nil // or the slice's array would keep it alive
		bs.ended = bs.ended[1:]
	}
}
