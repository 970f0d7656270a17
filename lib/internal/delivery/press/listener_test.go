package press

import (
	"context"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// A pollCounter is a service that only counts the requests for presses, and answers as told.
type pollCounter struct {
	triage.ButtonNotifier
	polls  atomic.Int64
	answer func(ctx context.Context, wait time.Duration) triage.PressPage
}

func (s *pollCounter) Collect(ctx context.Context, _ string, wait time.Duration, take triage.TakePresses) error {
	s.polls.Add(1)
	_, err := take(s.answer(ctx, wait))
	return err
}

func junk(context.Context, time.Duration) triage.PressPage {
	return triage.PressPage{Presses: []triage.Press{{Token: "junk"}}}
}

// start runs the collector of one process.
func start(t *testing.T, state string, service *pollCounter) (stop func()) {
	c := &Collector{
		State:    store.New(state),
		Channels: []*Channel{{To: item.NewDestination("phone", ""), Notifier: service}},
		Now:      time.Now,
		OnError:  func(err error) { t.Error(err) },
	}
	t.Cleanup(func() { _ = c.State.Close() })
	return c.Start(t.Context())
}

func TestEndlessJunkIsFetchedSlowly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service := &pollCounter{answer: junk}
		stop := start(t, filepath.Join(t.TempDir(), "judge.db"), service)
		time.Sleep(10 * time.Minute)
		stop()
		const ntfyAllows = 120 // one request in five seconds, for all that judge does
		if n := service.polls.Load(); n < 10 || n > ntfyAllows*2/3 {
			t.Errorf("%d requests in ten minutes", n)
		}
	})
}

func TestOneProcessCollectsUnlessItIsStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		state := filepath.Join(t.TempDir(), "judge.db")
		var isStopped atomic.Bool
		long := &pollCounter{answer: func(ctx context.Context, wait time.Duration) triage.PressPage {
			if isStopped.Load() {
				wait = 24 * time.Hour
			}
			select {
			case <-time.After(wait):
			case <-ctx.Done():
			}
			return triage.PressPage{}
		}}
		defer start(t, state, long)()
		cronPolls := func() int64 {
			time.Sleep(20 * time.Minute)
			cron := &pollCounter{answer: junk}
			start(t, state, cron)()
			return cron.polls.Load()
		}
		if n := cronPolls(); n != 0 {
			t.Errorf("%d polls beside a process that listens", n)
		}
		isStopped.Store(true)
		if n := cronPolls(); n != 1 {
			t.Errorf("%d polls beside a process that is stopped", n)
		}
	})
}

func TestAPageThatARestoreOvertakesDoesNotMoveTheCursor(t *testing.T) {
	state := store.New(filepath.Join(t.TempDir(), "judge.db"))
	to := item.NewDestination("phone", "")
	restoreMeanwhile := func(context.Context, time.Duration) triage.PressPage {
		err := state.Update(func(tx *store.Tx) error {
			tx.PutCollection(to, store.Collection{Cursor: "earlier"})
			return nil
		})
		if err != nil {
			t.Error(err)
		}
		return triage.PressPage{Cursor: "later"}
	}
	start(t, state.Path(), &pollCounter{answer: restoreMeanwhile})()
	var cursor string
	err := state.View(func(tx *store.Tx) error {
		cursor = tx.Collection(to).Cursor
		return nil
	})
	if err != nil || cursor != "earlier" {
		t.Errorf("the cursor is %q: %v", cursor, err)
	}
}
