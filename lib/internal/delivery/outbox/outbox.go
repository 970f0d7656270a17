// Package outbox delivers what the state file says is owed.
//
// A decision is committed with one row for each destination. A row then goes
// owed → sending → sent, and each step is committed, so a crash at any instant
// loses nothing. Only a row that was sending when its owner died, or whose send
// timed out, can arrive twice, and then it says so.
package outbox

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/item"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// A Channel is a destination for notifications.
type Channel struct {
	To       item.Destination
	Notifier triage.Notifier
	Chat     bool
}

// A Calendar is the destination for events.
type Calendar struct {
	To                 item.Destination
	Calendar           triage.Calendar
	Remote, Idempotent bool
}

// Options set up an Outbox.
type Options struct {
	State    *store.Store
	Channels []Channel
	Calendar *Calendar
	// Print says that this process delivers the rows of Stdout.
	Print bool

	Burst    int
	Quiet    clock.Window
	Urgent   []string
	RetryFor time.Duration

	Voice   wording.Voice
	Now     func() time.Time
	OnError func(error)
}

// Every is how often a running process looks for what others left owed.
const Every = 30 * time.Second

// An Outbox sends to the destinations that this process has configured, each in
// a lane of its own, so that a dead one delays no other.
type Outbox struct {
	Options
	channels []*lane
	calendar *lane // nil without one
	// calendarDown frees notifications from waiting for the calendar.
	calendarDown atomic.Bool
}

// New returns an Outbox that is not yet sending.
func New(opts Options) *Outbox {
	o := &Outbox{Options: opts}
	for _, c := range opts.Channels {
		o.channels = append(o.channels, newLane(o, c.To, &channel{o, c}))
	}
	if opts.Calendar != nil {
		o.calendar = newLane(o, opts.Calendar.To, &calendar{o, *opts.Calendar})
	}
	return o
}

// Owe adds the rows that an item's decision calls for, and sets its status. The
// caller is about to print it, so the row for Stdout is claimed at once.
func (o *Outbox) Owe(tx *store.Tx, it *item.Item) {
	if it.Decision == triage.Register && it.EventID == "" && it.Row(o.Calendar.To) == nil {
		row := owedTo(o.Calendar.To)
		if row.Calendar = true; !o.Calendar.Remote {
			row.Owner = tx.Owner() // reserved, so that our output can give the event's id
		}
		it.Deliveries = append(it.Deliveries, row)
	}
	for _, c := range o.Channels {
		it.Deliveries = append(it.Deliveries, owedTo(c.To))
	}
	if o.Print {
		row := owedTo(item.Stdout)
		row.Status, row.Owner = triage.Sending, tx.Owner()
		it.Deliveries = append(it.Deliveries, row)
	}
	it.Status = triage.Queued
	Settle(it)
}

// OweAgain makes a notified item owed once more, wherever it is not already.
func OweAgain(it *item.Item, destinations []item.Destination) {
	for _, to := range destinations {
		if row := it.Row(to); row == nil || !row.Open() {
			it.Deliveries, it.Status = append(it.Deliveries, owedTo(to)), triage.Queued
		}
	}
}

func owedTo(to item.Destination) item.Delivery {
	return item.Delivery{Delivery: triage.Delivery{Channel: to.Channel, Status: triage.Owed}, Target: to.Target}
}

// Settle gives a queued item its final status once nothing is owed.
func Settle(it *item.Item) {
	switch {
	case it.Status != triage.Queued || slices.ContainsFunc(it.Deliveries, item.Delivery.Open):
	case it.EventID != "":
		it.Status = triage.Registered
	case it.Source == wording.Source && it.Verdict.Category == wording.Recovered:
		it.Status = triage.Resolved // good news needs nothing done
	default:
		it.Status = triage.Notified
	}
}

// Resolve closes an item and cancels what has not been sent.
func Resolve(it *item.Item) {
	if it.Status != triage.Registered {
		it.Status = triage.Resolved
	}
	for i := range it.Deliveries {
		if d := &it.Deliveries[i]; d.Open() {
			d.Status, d.Owner = triage.Cancelled, ""
		}
	}
}

// free reports whether this process may take a row.
func free(tx *store.Tx, d *item.Delivery) bool {
	return d.Owner == "" || !tx.Alive(d.Owner) || d.Status == triage.Owed && d.Owner == tx.Owner()
}

// take claims a free row. One that a dead owner was sending may have arrived.
func take(tx *store.Tx, d *item.Delivery) {
	d.MaybeRepeat = d.MaybeRepeat || d.Status == triage.Sending
	d.Status, d.Owner = triage.Sending, tx.Owner()
}

// Register delivers to a calendar on this machine, which is quick enough for
// output to wait for.
func (o *Outbox) Register(ctx context.Context) {
	if o.calendar != nil && !o.Calendar.Remote {
		o.calendar.drain(ctx, false)
	}
}

// Drain delivers what is owed and returns when no more can be.
func (o *Outbox) Drain(ctx context.Context) {
	if o.calendar != nil {
		o.calendar.drain(ctx, false) // first, as notifications say how it went
	}
	var lanes sync.WaitGroup
	for _, l := range o.channels {
		lanes.Go(func() { l.drain(ctx, false) })
	}
	lanes.Wait()
}

// Start sends in the background until stop is called, which returns when each
// lane has made a last round. In that, what is over a chat's burst goes as a digest.
func (o *Outbox) Start(ctx context.Context) (stop func()) {
	var channels, calendars sync.WaitGroup
	stopChannels, stopCalendars := make(chan struct{}), make(chan struct{})
	for _, l := range o.channels {
		channels.Go(func() { l.serve(ctx, stopChannels) })
	}
	if o.calendar != nil {
		calendars.Go(func() { o.calendar.serve(ctx, stopCalendars) })
	}
	return func() {
		close(stopCalendars)
		calendars.Wait()
		close(stopChannels)
		channels.Wait()
	}
}

// Wake tells the background lanes that there is something new.
func (o *Outbox) Wake() {
	if o.calendar != nil {
		o.calendar.wake()
	}
	o.wakeChannels()
}

func (o *Outbox) wakeChannels() {
	for _, l := range o.channels {
		l.wake()
	}
}
