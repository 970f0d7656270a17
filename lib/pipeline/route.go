package pipeline

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/judge/judge/lib/internal/delivery/outbox"
	"github.com/judge/judge/lib/internal/item"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/plumbing/stream"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// A Router is the stage that decides, stores and delivers. Its methods may be
// called concurrently.
type Router struct {
	opts   RouteOptions
	state  *store.Store
	outbox *outbox.Outbox
	faults faults

	output   sync.Mutex // held from a commit to its Output, which keeps the order
	imagined imagined

	mu    sync.Mutex // guards stats
	stats Stats
}

// NewRouter checks the options. Close the Router to give up its claims.
func NewRouter(opts RouteOptions) (r *Router, err error) {
	if opts.State == "" {
		return nil, errors.New("routing needs a state file, or it would notify twice; set State")
	}
	if opts.Preset, err = orDefault(opts.Preset); err != nil {
		return nil, fmt.Errorf("preset: %w", err)
	}
	var quiet clock.Window
	if err := quiet.UnmarshalText([]byte(opts.QuietHours)); err != nil {
		return nil, fmt.Errorf("quiet hours: %w", err)
	}
	opts.Now = orNow(opts.Now)
	r = &Router{opts: opts, state: store.New(opts.State), faults: faults{onError: opts.OnError}}
	r.outbox = outbox.New(opts.outbox(r.state, quiet, r.faults.report))
	return r, nil
}

// Close releases the state file.
func (r *Router) Close() error { return r.state.Close() }

// sends reports whether this Router delivers anything.
func (r *Router) sends() bool { return !r.opts.DryRun && !r.opts.MarkSeen }

// Records that are already waiting share a commit, up to these limits.
const (
	batchRecords = 10_000
	batchBytes   = 32 << 20
)

// Run routes the records that next returns, which ends them with io.EOF and may
// return a *triage.InputError on the way. Meanwhile it delivers whatever is owed,
// from earlier runs too. When ctx ends, it commits the records that it has read
// and returns ctx's error.
func (r *Router) Run(ctx context.Context, next func(context.Context) (triage.Record, error)) error {
	queue := stream.ReadAhead(ctx, stream.Reader[*arrival]{
		Size: func(a *arrival) int { return size(&a.Message) + len(a.packed) },
		Next: func(ctx context.Context) (*arrival, error) {
			rec, err := next(ctx)
			for ; isBadInput(err); rec, err = next(ctx) {
				r.faults.report(err)
			}
			if err != nil {
				return nil, err
			}
			return r.prepare(rec), nil
		},
	}, batchRecords, batchBytes)
	defer queue.Close()
	if !r.sends() {
		return r.faults.join(r.routeAll(ctx, queue))
	}

	if err := r.catchUp(ctx); err != nil {
		return r.faults.join(err)
	}
	stopSending, stopTicking := r.outbox.Start(ctx), r.tick(ctx)
	err := r.routeAll(ctx, queue)
	stopTicking()
	if err == nil {
		err = r.catchUp(ctx)
	}
	stopSending()
	return r.faults.join(err)
}

func (r *Router) routeAll(ctx context.Context, queue *stream.Queue[*arrival]) (err error) {
	for batch := []*arrival(nil); ; {
		if batch, err = queue.Take(batch); len(batch) == 0 {
			return err
		}
		if err := r.route(ctx, batch); err != nil {
			return err
		}
	}
}

// Route routes one record, delivers it, and returns it as it then stands. A
// delivery that failed stays owed, and the record's Route says why.
func (r *Router) Route(ctx context.Context, rec triage.Record) (triage.Record, error) {
	a := r.prepare(rec)
	if err := r.route(ctx, []*arrival{a}); err != nil {
		return triage.Record{}, err
	}
	if r.sends() && a.item.Status == triage.Queued {
		r.outbox.Drain(ctx)
		if err := r.reload(a); err != nil {
			return triage.Record{}, err
		}
	}
	repeat := a.Route.Repeat
	a.Route = a.item.Route()
	a.Route.Repeat = repeat
	return a.Record, nil
}

// Deliver sends whatever is owed to this Router's destinations.
func (r *Router) Deliver(ctx context.Context) error {
	if !r.sends() {
		return nil
	}
	stopSending := r.outbox.Start(ctx)
	err := r.catchUp(ctx)
	stopSending()
	return r.faults.join(err)
}

// route takes a batch from decision to output. Remote sends follow in the
// outbox's own time.
func (r *Router) route(ctx context.Context, batch []*arrival) error {
	r.output.Lock()
	defer r.output.Unlock()
	if err := r.commit(batch); err != nil {
		return err
	}
	var registering []*arrival
	owed := false
	for _, a := range batch {
		if owed = owed || a.news(); a.news() && a.item.Decision == triage.Register {
			registering = append(registering, a)
		}
	}
	if r.sends() && len(registering) > 0 {
		r.outbox.Register(context.WithoutCancel(ctx))
		if err := r.reload(registering...); err != nil {
			return err
		}
	}
	if owed {
		r.outbox.Wake()
	}
	if r.opts.Output == nil {
		return nil
	}
	var out outbox.Printout
	for _, a := range batch {
		if a.news() || r.opts.All {
			out.Add(a.Record, &a.item, a.news() && r.sends() && r.outbox.Print)
		}
	}
	return r.outbox.Deliver(out, r.opts.Output)
}

func (r *Router) reload(arrivals ...*arrival) error {
	return r.state.View(func(tx *store.Tx) error {
		for _, a := range arrivals {
			a.item, _ = tx.Item(a.item.Seq)
		}
		return nil
	})
}

// An arrival is a record on its way through the Router.
type arrival struct {
	triage.Record
	packed store.Packed
	item   item.Item
}

// news reports whether the user is to hear of this arrival.
func (a *arrival) news() bool {
	return !a.Route.Repeat && (a.item.Decision == triage.Notify || a.item.Decision == triage.Register)
}

// prepare does the work on a record that needs no lease.
func (r *Router) prepare(rec triage.Record) *arrival {
	a := &arrival{Record: rec}
	a.Identify()
	if a.ReceivedAt.IsZero() {
		a.ReceivedAt = r.opts.Now().Truncate(time.Second)
	}
	a.Route, a.Raw = triage.Route{}, record.AppendFilled(make([]byte, 0, len(a.Raw)+64), &a.Record)
	a.packed = store.Pack(a.Raw)
	return a
}
