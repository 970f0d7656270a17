package clock

import (
	"context"
	"time"
)

// Sleep waits for d, or until ctx ends. It returns the context's error, so nil
// means that the caller may go on.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}
