package pipeline

import (
	"context"

	"github.com/judge/judge/lib/internal/delivery/outbox"
	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/routing/agenda"
	"github.com/judge/judge/lib/internal/routing/matter"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// catchUp does what no incoming record prompts: it files what was imported or
// migrated, owes the reminders that are due, prints what a dead process left unprinted,
// and tells of feeds that fail or recover.
func (r *Router) catchUp(ctx context.Context) error {
	if err := r.fileBacklog(); err != nil {
		return err
	}
	if err := r.presses.Remind(); err != nil {
		return err
	}
	r.outbox.Register(ctx)
	for r.outbox.Print {
		printed, err := r.printLeftovers()
		if err != nil {
			return err
		}
		if printed == 0 {
			break
		}
	}
	return r.announceFeeds(ctx)
}

func (r *Router) fileBacklog() error {
	return matter.FileBacklog(r.state, r.matterOptions(r.opts.Now()), agenda.Adopt)
}

func (r *Router) catchUpOrReport(ctx context.Context) {
	if err := r.catchUp(ctx); err != nil {
		r.faults.report(err)
	}
}

// keepCatchingUp catches up at intervals until stop is called.
func (r *Router) keepCatchingUp(ctx context.Context) (stop func()) {
	return clock.Repeat(outbox.Every, func() { r.catchUpOrReport(ctx) })
}

func (r *Router) printLeftovers() (printed int, err error) {
	r.output.take()
	defer r.output.release()
	leftovers, err := r.outbox.Leftovers()
	if err != nil {
		return 0, err
	}
	return leftovers.Len(), r.outbox.Deliver(leftovers, r.opts.Output)
}

// announceFeeds keeps a dead source from looking like a quiet inbox.
func (r *Router) announceFeeds(ctx context.Context) error {
	if !r.reachesUser() {
		return nil // leave it to a process that can reach the user
	}
	var feeds []store.Feed
	err := r.state.View(func(tx *store.Tx) error {
		feeds = tx.Feeds()
		return nil
	})
	if err != nil {
		return err
	}
	now := r.opts.Now()
	for _, feed := range feeds {
		if err := r.announceGap(ctx, feed); err != nil {
			return err
		}
		// A silence has already lasted as long as the user allows.
		hasLasted := feed.Silent || now.Sub(feed.FailingSince) >= store.OutageAfter
		failing := !feed.FailingSince.IsZero()
		told := !feed.Announced.IsZero()
		switch {
		case failing && !told && hasLasted:
			err = r.announce(ctx, feed, r.outbox.Voice.Outage(feed, now))
		case !failing && told:
			err = r.announce(ctx, feed, r.outbox.Voice.Recovery(feed, now))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// announce routes the news before it marks the feed. After a kill in between
// the news is routed again, which is only a repeat.
func (r *Router) announce(ctx context.Context, feed store.Feed, news triage.Record) error {
	if err := r.route(ctx, []*arrival{r.prepare(news)}); err != nil {
		return err
	}
	return r.state.Update(func(tx *store.Tx) error {
		if feed.FailingSince.IsZero() {
			tx.CloseAlert(wording.OutageID(feed, feed.Announced))
		}
		current := tx.Feed(feed.Key)
		current.Announced = feed.FailingSince
		tx.PutFeed(current)
		return nil
	})
}

// announceGap tells of lines that may have been lost, in the same order as announce.
func (r *Router) announceGap(ctx context.Context, feed store.Feed) error {
	if feed.Gaps == feed.GapsAnnounced {
		return nil
	}
	news := r.outbox.Voice.Gap(feed, r.opts.Now())
	if err := r.route(ctx, []*arrival{r.prepare(news)}); err != nil {
		return err
	}
	return r.state.Update(func(tx *store.Tx) error {
		current := tx.Feed(feed.Key)
		current.GapsAnnounced = feed.Gaps
		tx.PutFeed(current)
		return nil
	})
}
