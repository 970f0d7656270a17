package press

import (
	"context"
	"sync"
	"time"

	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/routing/matter"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// A Channel is a destination that has buttons.
type Channel struct {
	To       item.Destination
	Notifier triage.ButtonNotifier

	polling sync.Mutex // held for a round, since a Collector may be started twice at once
}

// A Collector fetches the presses of some channels, and acts on them.
type Collector struct {
	State    *store.Store
	Channels []*Channel
	Matters  func(now time.Time) matter.Options
	Quiet    clock.Window
	Voice    wording.Voice
	Now      func() time.Time

	// Wake is called when the outbox has something new to do.
	Wake func()
	// Announce routes news of judge's own.
	Announce func(context.Context, triage.Record) error
	OnError  func(error)
}

// headStart is how long routing waits for the presses that were made before this run. They
// should come first: an alert that fires again after Done is news, and before it is not.
const headStart = 2 * time.Second

// Start collects in the background until stop is called. However
// short the run, stop returns only when what was waiting at the start has been asked for.
func (c *Collector) Start(ctx context.Context) (stop func()) {
	listening, stopListening := context.WithCancel(ctx)
	var running sync.WaitGroup
	caughtUp := make(chan struct{}, len(c.Channels))
	for _, channel := range c.Channels {
		running.Go(func() {
			l := &listener{Collector: c, Channel: channel}
			pause := l.round(ctx, 0)
			caughtUp <- struct{}{}
			l.listen(listening, max(pause, shortRun))
			l.resign()
		})
	}
	waiting, stopWaiting := context.WithTimeout(ctx, headStart)
	defer stopWaiting()
	for range c.Channels {
		select {
		case <-caughtUp:
		case <-waiting.Done():
		}
	}
	return func() {
		stopListening()
		running.Wait()
	}
}
