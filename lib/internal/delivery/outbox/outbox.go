// Package outbox delivers what the state file says is owed.
//
// A decision is committed with one row for each destination. A row then goes
// owed → sending → sent, and each step is committed, so a crash at any instant
// loses nothing. Only a row that was sending when its owner died, or whose send
// timed out, can arrive twice, and then it says so.
package outbox

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/routing/item"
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

// An Outbox sends to the destinations that this process has configured. Each has
// a worker of its own, so that a dead one delays no other.
type Outbox struct {
	Options
	channels []*worker
	calendar *worker // nil without one
	// calendarDown frees notifications from waiting for the calendar.
	calendarDown atomic.Bool
}

// New returns an Outbox that is not yet sending.
func New(opts Options) *Outbox {
	o := &Outbox{Options: opts}
	for _, c := range opts.Channels {
		o.channels = append(o.channels, newWorker(o, c.To, &channelHandler{outbox: o, Channel: c}))
	}
	if c := opts.Calendar; c != nil {
		o.calendar = newWorker(o, c.To, &calendarHandler{outbox: o, Calendar: *c})
	}
	return o
}

func (o *Outbox) hasWorkingCalendar(to item.Destination) bool {
	return o.calendar != nil && o.calendar.to == to && !o.calendarDown.Load()
}

// Rows returns the deliveries that an item's decision calls for. The caller is
// about to print the item, so the row for stdout is claimed at once.
func (o *Outbox) Rows(tx *store.Tx, it *item.Item) []item.Delivery {
	if !it.Tells() {
		return nil
	}
	var rows []item.Delivery
	for _, c := range o.Channels {
		rows = append(rows, item.OwedTo(c.To))
	}
	if o.Print {
		row := item.OwedTo(item.Stdout)
		row.Claim(tx.Owner())
		rows = append(rows, row)
	}
	return rows
}

// OweCalendar has the calendar follow what an item did to its entries.
func (o *Outbox) OweCalendar(tx *store.Tx, it *item.Item) {
	if o.Calendar == nil {
		return
	}
	row := it.OweCalendar(o.Calendar.To)
	if !o.Calendar.Remote && row.Status == triage.Owed {
		row.Owner = tx.Owner() // reserved, so that our own output can give the event's id
	}
}

// mayClaim reports whether a row is nobody's, a dead process's, or reserved for this one.
func mayClaim(tx *store.Tx, row *item.Delivery) bool {
	if row.Owner == "" || !tx.Alive(row.Owner) {
		return true
	}
	return row.Status == triage.Owed && row.Owner == tx.Owner()
}

// claim takes an item's row for this process, and returns it.
func claim(tx *store.Tx, it *item.Item, to item.Destination) *item.Delivery {
	row := it.Row(to)
	row.Claim(tx.Owner())
	tx.Put(it)
	return row
}

// Register delivers to a calendar on this machine, which is quick enough for
// output to wait for.
func (o *Outbox) Register(ctx context.Context) {
	if o.calendar != nil && !o.Calendar.Remote {
		o.calendar.drain(ctx, false)
	}
}

// Amend delivers to the calendar wherever it is. Only the calendar knows whether an entry
// can be changed, and output has to say so.
func (o *Outbox) Amend(ctx context.Context) {
	if o.calendar != nil {
		o.calendar.drain(ctx, false)
	}
}

// Drain delivers what is owed and returns when no more can be.
func (o *Outbox) Drain(ctx context.Context) {
	if o.calendar != nil {
		o.calendar.drain(ctx, false) // first, as notifications say how it went
	}
	var workers sync.WaitGroup
	for _, w := range o.channels {
		workers.Go(func() { w.drain(ctx, false) })
	}
	workers.Wait()
}

// Start sends in the background until stop is called, which returns when each
// worker has made a last round. In that, what is over a chat's burst goes as a digest.
func (o *Outbox) Start(ctx context.Context) (stop func()) {
	var channels, calendars sync.WaitGroup
	stopChannels := make(chan struct{})
	stopCalendars := make(chan struct{})
	for _, w := range o.channels {
		channels.Go(func() { w.serve(ctx, stopChannels) })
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

// Wake tells the background workers that there is something new.
func (o *Outbox) Wake() {
	if o.calendar != nil {
		o.calendar.wake()
	}
	o.wakeChannels()
}

func (o *Outbox) wakeChannels() {
	for _, w := range o.channels {
		w.wake()
	}
}
