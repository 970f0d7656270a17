package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/judge/judge/lib/internal/clock"
	"github.com/judge/judge/lib/internal/notice"
	"github.com/judge/judge/lib/internal/outbox"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/internal/stream"
	"github.com/judge/judge/lib/triage"
)

// RouteOptions set up a Router. Only State is required.
type RouteOptions struct {
	// State is the state file. It is made if it does not exist.
	State  string
	Preset triage.Preset
	Zone   *time.Location
	Now    func() time.Time

	Channels []Channel
	Calendar *Calendar
	// Output is given the records that are newly notified or registered, in
	// order, once they are committed. With All it is given every record.
	Output func([]triage.Record) error
	All    bool
	// OutputNotifies makes Output the channel "stdout": a record stays owed
	// until Output has returned for it.
	OutputNotifies bool

	// Burst is how many single messages a chat gets in 10 minutes, before the
	// rest go as a digest. The default is 10, and a negative number means none.
	Burst int
	// QuietHours, such as "22:00-07:00", holds chat messages, except those of the
	// Urgent categories.
	QuietHours string
	Urgent     []string
	// RetryFor bounds the retries of one send. The default is 30 seconds, and a
	// negative time means none.
	RetryFor time.Duration

	// DryRun decides and outputs, but stores and sends nothing.
	DryRun bool
	// MarkSeen stores new records as seen: nothing is sent or left pending.
	MarkSeen bool

	// OnError is told of each bad input and failed delivery. Without it, Run and
	// Deliver return them at their end.
	OnError func(error)
}

// A Channel is somewhere to send notifications. Name and Target identify it in
// the state file, so what is owed to it goes to the next Router that has it.
type Channel struct {
	Name string
	// Target tells channels of one Name apart. Only its hash is stored.
	Target   string
	Notifier triage.Notifier
	// Chat says that a person reads it, so Burst and QuietHours apply.
	Chat bool
}

// A Calendar is where clear events go. Name and Target are as in Channel.
type Calendar struct {
	Name, Target string
	Calendar     triage.Calendar
	// Remote says that Output must not wait for it.
	Remote bool
	// Idempotent says that it creates one event however often it is given the
	// same Key. Without that, a try whose outcome is unknown is never repeated.
	Idempotent bool
}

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
	box := outbox.Options{
		State: r.state, Print: opts.OutputNotifies && opts.Output != nil,
		Burst: cmp.Or(opts.Burst, 10), Quiet: quiet, Urgent: opts.Urgent, RetryFor: opts.RetryFor,
		Voice: notice.For(opts.Preset, opts.Zone), Now: opts.Now, OnError: r.faults.report,
	}
	for _, c := range opts.Channels {
		box.Channels = append(box.Channels, outbox.Channel{To: outbox.To(c.Name, c.Target), Notifier: c.Notifier, Chat: c.Chat})
	}
	if c := opts.Calendar; c != nil {
		box.Calendar = &outbox.Calendar{To: outbox.To(c.Name, c.Target), Calendar: c.Calendar, Remote: c.Remote, Idempotent: c.Idempotent}
	}
	r.outbox = outbox.New(box)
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
		r.outbox.Drain(ctx, false)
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
	err := r.catchUp(ctx)
	r.outbox.Drain(ctx, true)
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
	item   store.Item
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
