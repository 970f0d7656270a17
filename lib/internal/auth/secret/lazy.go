package secret

import (
	"context"
	"sync"
	"time"
)

// failurePause is how long a failure stands. Callers that were waiting their turn share
// it, and do not each ask for a passphrase.
const failurePause = 10 * time.Second

// A Lazy is something that is made with a secret from a command, and so only when it is
// first used. It is safe for concurrent use.
type Lazy[T any] struct {
	Make func(context.Context) (T, error)

	mu       sync.Mutex
	value    T
	made     bool
	failure  error
	failedAt time.Time
}

// Get makes the value if need be.
func (l *Lazy[T]) Get(ctx context.Context) (T, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	hasJustFailed := l.failure != nil && time.Since(l.failedAt) < failurePause
	if l.made || hasJustFailed {
		return l.value, l.failure
	}
	value, err := l.Make(ctx)
	if err != nil && ctx.Err() != nil {
		return value, err // this caller gave up, which says nothing of the command
	}
	l.value = value
	l.made = err == nil
	l.failure = err
	l.failedAt = time.Now()
	return value, err
}

// Forget has the next Get make the value again. It is for when a server has refused the
// secret, which may have been changed since.
func (l *Lazy[T]) Forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.made = false
}
