package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/judge/judge/lib/internal/delivery/outbox"
	"github.com/judge/judge/lib/internal/delivery/press"
	"github.com/judge/judge/lib/internal/language/me"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/plumbing/stream"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// A Router is the stage that decides, stores and delivers. Its methods may be
// called concurrently.
type Router struct {
	opts    RouteOptions
	state   *store.Store
	outbox  *outbox.Outbox
	presses *press.Collector
	me      me.Names
	faults  faults

	output turn // held from a commit to its Output, which keeps the order

	refusedLatest atomic.Bool // the latest input was no record that can be routed

	mu    sync.Mutex // guards stats
	stats Stats
}

// A turn is a lock that may be held across a send. Unlike a sync.Mutex, it lets simulated
// time pass for the holder while others wait.
type turn chan struct{}

func (t turn) take() { t <- struct{}{} }

func (t turn) release() { <-t }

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
	r = &Router{opts: opts, state: store.New(opts.State), me: me.New(opts.Me), faults: faults{onError: opts.OnError}}
	r.output = make(turn, 1)
	if opts.DryRun {
		r.state = store.NewDraft(opts.State)
	}
	r.outbox = outbox.New(opts.outbox(r.state, quiet, r.faults.report))
	r.presses = r.newCollector()
	return r, nil
}

// Close releases the state file.
func (r *Router) Close() error { return r.state.Close() }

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
	queue := stream.ReadAhead(ctx, r.reader(next), batchRecords, batchBytes)
	defer queue.Close()
	stopCollecting := r.presses.Start(ctx)
	err := r.catchUp(ctx)
	if err == nil {
		err = r.readBeforeSending(ctx, queue)
	}
	return r.deliverWhile(ctx, stopCollecting, r.outbox.Start(ctx, false), func() error {
		if err == nil {
			err = r.routeAndReport(ctx, queue)
		}
		if err != nil {
			r.noteStall(ctx, err)
		}
		return err
	})
}

// Serve delivers what no record prompts, such as what earlier runs left owed and
// what quiet hours held, until ctx ends. Then it makes a last round. It suits a
// program that calls Route.
func (r *Router) Serve(ctx context.Context) error {
	sending := context.WithoutCancel(ctx)
	return r.deliverWhile(sending, r.presses.Start(sending), r.outbox.Start(sending, false), func() error {
		r.catchUpOrReport(sending)
		<-ctx.Done()
		return nil
	})
}

// Deliver sends whatever is owed to this Router's destinations, and what a chat's burst
// holds back.
func (r *Router) Deliver(ctx context.Context) error {
	return r.deliverWhile(ctx, r.presses.Start(ctx), r.outbox.Start(ctx, true), func() error { return nil })
}

// deliverWhile keeps catching up while work runs, and then stops the presses and the outbox.
func (r *Router) deliverWhile(ctx context.Context, stopCollecting, stopSending func(), work func() error) error {
	stopCatchingUp := r.keepCatchingUp(ctx)
	err := work()
	stopCatchingUp()
	stopCollecting() // first, so that the last round clears what was pressed
	if err == nil {
		err = r.catchUp(ctx)
	}
	stopSending()
	return r.faults.join(err)
}

// reader prepares the records of next, and reports the bad ones.
func (r *Router) reader(next func(context.Context) (triage.Record, error)) stream.Reader[*arrival] {
	return stream.Reader[*arrival]{
		Size: func(a *arrival) int { return size(&a.Message) + len(a.packed) },
		Next: func(ctx context.Context) (*arrival, error) {
			for {
				rec, err := next(ctx)
				if err == nil {
					r.refusedLatest.Store(false)
					return r.prepare(rec), nil
				}
				if !triage.IsInputError(err) {
					return nil, err
				}
				r.refusedLatest.Store(true)
				r.faults.report(err)
			}
		},
	}
}

func (r *Router) routeAll(ctx context.Context, queue *stream.Queue[*arrival]) error {
	var batch []*arrival
	for {
		var err error
		batch, err = queue.Take(batch)
		if len(batch) == 0 {
			return err
		}
		batch = r.awaitSequel(batch, queue)
		if err := r.route(ctx, batch); err != nil {
			return err
		}
	}
}

// Route routes one record, delivers it, and returns it as it then stands. It waits
// for no other record. A delivery that failed stays owed, and the record's Route says why.
func (r *Router) Route(ctx context.Context, rec triage.Record) (triage.Record, error) {
	if err := r.fileBacklog(); err != nil {
		return triage.Record{}, err
	}
	a := r.prepare(rec)
	if err := r.route(ctx, []*arrival{a}); err != nil {
		return triage.Record{}, err
	}
	if a.item.OwesAny() {
		r.outbox.DeliverItem(ctx, &a.item)
		if err := r.reload(a); err != nil {
			return triage.Record{}, err
		}
	}
	return a.routed(), nil
}

// route takes a batch from decision to output. Remote sends follow in the
// outbox's own time.
func (r *Router) route(ctx context.Context, batch []*arrival) error {
	r.output.take()
	defer r.output.release()
	if err := r.commit(batch); err != nil {
		return err
	}
	if err := r.register(ctx, batch); err != nil {
		return err
	}
	if slices.ContainsFunc(batch, func(a *arrival) bool { return !a.Route.Repeat && a.item.OwesAny() }) {
		r.outbox.Wake()
	} else if slices.ContainsFunc(batch, func(a *arrival) bool { return a.item.Matter != 0 }) {
		r.outbox.WakeWithdrawers()
	}
	if err := r.print(batch); err != nil {
		return err
	}
	if r.opts.Committed == nil {
		return nil
	}
	records := make([]triage.Record, len(batch))
	for i, a := range batch {
		records[i] = a.routed()
	}
	return r.opts.Committed(records)
}

// register brings a local calendar in line with the batch before that is printed, so that
// the output can give the events' ids. A move or a cancellation waits for any calendar.
func (r *Router) register(ctx context.Context, batch []*arrival) error {
	var events []*arrival
	deliver := r.outbox.Register
	for _, a := range batch {
		row := a.item.CalendarRow()
		if a.Route.Repeat || row == nil {
			continue
		}
		events = append(events, a)
		if row.Amends && a.isNews() && r.opts.Output != nil {
			deliver = r.outbox.Amend
		}
	}
	if len(events) == 0 {
		return nil
	}
	deliver(context.WithoutCancel(ctx))
	return r.reload(events...)
}

func (r *Router) reload(arrivals ...*arrival) error {
	return r.state.View(func(tx *store.Tx) error {
		for _, a := range arrivals {
			// A backup that has been put back meanwhile may lack it.
			if it, found := tx.Item(a.item.Seq); found && it.ItemID == a.ItemID {
				a.item = it
			}
		}
		return nil
	})
}

func (r *Router) print(batch []*arrival) error {
	if r.opts.Output == nil {
		return nil
	}
	printed := slices.DeleteFunc(slices.Clone(batch), func(a *arrival) bool { return !a.isNews() && !r.opts.All })
	out := outbox.NewPrintout(len(printed))
	for _, a := range printed {
		if a.isNews() && r.outbox.Print {
			out.AddClaimed(a.Record, &a.item)
		} else {
			out.Add(a.Record, &a.item)
		}
	}
	return r.outbox.Deliver(out, r.opts.Output)
}
