package stream

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// counting reads 0, 1, 2… up to n, and then calls end.
func counting(n int, read *atomic.Int64, end func(context.Context) error) Reader[int] {
	return Reader[int]{Size: func(int) int { return 1 }, Next: func(ctx context.Context) (int, error) {
		if int(read.Load()) == n {
			return 0, end(ctx)
		}
		return int(read.Add(1) - 1), nil
	}}
}

func TestMapKeepsOrderAndUsesEveryJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var got []int
		start := time.Now()
		err := Map[int, int]{
			Reader: counting(800, new(atomic.Int64), func(context.Context) error { return io.EOF }), Jobs: 8,
			Work: func(n int) int { time.Sleep(time.Duration(1+n*7%3) * time.Second); return n },
			Emit: func(n int) error { got = append(got, n); return nil },
		}.Run(t.Context())
		if err != nil || len(got) != 800 || !slices.IsSorted(got) {
			t.Errorf("%d results, sorted %v: %v", len(got), slices.IsSorted(got), err)
		}
		if took := time.Since(start); took < 199*time.Second || took > 205*time.Second {
			t.Errorf("1,600 s of work on 8 jobs took %v of simulated time", took)
		}
	})
}

func TestMapFlushesWhileTheInputIsQuietAndEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		emitted := 0
		err := Map[int, int]{
			Reader: counting(3, new(atomic.Int64), func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }), Chunk: 100,
			Work: func(n int) int { return n },
			Emit: func(int) error { emitted++; return nil },
			Idle: func() error {
				if emitted == 3 {
					cancel()
				}
				return nil
			},
		}.Run(ctx)
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

func TestABlockedOutputStopsTheReading(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var read atomic.Int64
		closed := errors.New("closed")
		err := Map[int, int]{
			Reader: counting(-1, &read, nil), Jobs: 2, Chunk: 10,
			Work: func(n int) int { return n },
			Emit: func(int) error { time.Sleep(time.Hour); return closed },
		}.Run(t.Context())
		if !errors.Is(err, closed) || read.Load() > 200 {
			t.Errorf("read %d: %v", read.Load(), err)
		}
	})
}
