package pipeline

import (
	"context"

	"github.com/judge/judge/lib/internal/delivery/press"
	"github.com/judge/judge/lib/triage"
)

// newCollector returns the collector of the presses on those channels that have buttons.
func (r *Router) newCollector() *press.Collector {
	c := &press.Collector{
		State:   r.state,
		Matters: r.matterOptions,
		Quiet:   r.outbox.Quiet,
		Voice:   r.outbox.Voice,
		Now:     r.opts.Now,
		Wake:    r.outbox.Wake,
		OnError: r.faults.report,
		Announce: func(ctx context.Context, news triage.Record) error {
			return r.route(ctx, []*arrival{r.prepare(news)})
		},
	}
	for _, channel := range r.outbox.Channels {
		if notifier, ok := channel.Notifier.(triage.ButtonNotifier); ok {
			c.Channels = append(c.Channels, &press.Channel{To: channel.To, Notifier: notifier})
		}
	}
	return c
}
