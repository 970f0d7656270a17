package pipeline

import (
	"context"
	"sync"
	"time"

	"github.com/judge/judge/lib/internal/delivery/outbox"
	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// catchUp does what no incoming record prompts: it prints what a dead process
// left unprinted, and tells of feeds that fail or recover.
func (r *Router) catchUp(ctx context.Context) error {
	r.outbox.Register(ctx)
	for more := r.outbox.Print; more; {
		var err error
		if more, err = r.printLeftovers(); err != nil {
			return err
		}
	}
	return r.announceFeeds(ctx)
}

func (r *Router) printLeftovers() (bool, error) {
	r.output.Lock()
	defer r.output.Unlock()
	leftovers, err := r.outbox.Leftovers()
	if err != nil {
		return false, err
	}
	return leftovers.Len() > 0, r.outbox.Deliver(leftovers, r.opts.Output)
}

// tick catches up at intervals until stop is called.
func (r *Router) tick(ctx context.Context) (stop func()) {
	var running sync.WaitGroup
	stopped := make(chan struct{})
	running.Go(func() {
		for tick := time.Tick(outbox.Every); ; {
			select {
			case <-tick:
				if err := r.catchUp(ctx); err != nil {
					r.faults.report(err)
				}
			case <-stopped:
				return
			}
		}
	})
	return func() {
		close(stopped)
		running.Wait()
	}
}

// announceFeeds keeps a dead source from looking like a quiet inbox. The news is
// routed before the feed is marked, and routing it twice is only a repeat.
func (r *Router) announceFeeds(ctx context.Context) error {
	if !r.outbox.Print && len(r.outbox.Channels) == 0 {
		return nil // leave it to a process that can reach the user
	}
	var feeds []store.Feed
	err := r.state.View(func(tx *store.Tx) error {
		feeds = tx.Feeds()
		return nil
	})
	now := r.opts.Now()
	for _, feed := range feeds {
		switch failing, told := !feed.FailingSince.IsZero(), !feed.Announced.IsZero(); {
		case err != nil:
			return err
		case failing && !told && now.Sub(feed.FailingSince) >= store.OutageAfter:
			err = r.announce(ctx, feed, r.outbox.Voice.Outage(feed, now))
		case !failing && told:
			err = r.announce(ctx, feed, r.outbox.Voice.Recovery(feed, now))
		}
	}
	return err
}

func (r *Router) announce(ctx context.Context, feed store.Feed, news triage.Record) error {
	if err := r.route(ctx, []*arrival{r.prepare(news)}); err != nil {
		return err
	}
	return r.state.Update(func(tx *store.Tx) error {
		if feed.FailingSince.IsZero() {
			for _, outage := range tx.WithID(wording.OutageID(feed, feed.Announced)) {
				outbox.Resolve(&outage)
				tx.Put(&outage)
			}
		}
		current := tx.Feed(feed.Key)
		current.Announced = feed.FailingSince
		tx.PutFeed(current)
		return nil
	})
}
