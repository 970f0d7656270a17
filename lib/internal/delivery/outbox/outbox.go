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

// sendsAtOnce bounds the sends to one channel, when many callers each wait for their own.
// A calendar takes one at a time, since two items may change the same entry.
const sendsAtOnce = 8

// An Outbox sends to the destinations that this process has configured. Each has
// a worker of its own, so that a dead one delays no other.
type Outbox struct {
	Options
	channels []*worker
	calendar *worker // nil without one
	// withdrawers are those of the channels that have buttons.
	withdrawers []*withdrawer
	// urgentKinds pass through quiet hours.
	urgentKinds []item.Kind
	// calendarDown frees notifications from waiting for the calendar.
	calendarDown atomic.Bool
}

// New returns an Outbox that is not yet sending.
func New(opts Options) *Outbox {
	o := &Outbox{Options: opts, urgentKinds: []item.Kind{item.CannotWait}}
	for _, category := range opts.Urgent {
		if kind := item.KindOf(category); !slices.Contains(o.urgentKinds, kind) {
			o.urgentKinds = append(o.urgentKinds, kind)
		}
	}
	for _, c := range opts.Channels {
		o.channels = append(o.channels, newWorker(o, c.To, &channelHandler{outbox: o, Channel: c}, sendsAtOnce))
		if notifier, hasButtons := c.Notifier.(triage.ButtonNotifier); hasButtons {
			o.withdrawers = append(o.withdrawers, newWithdrawer(o, c.To, notifier))
		}
	}
	if c := opts.Calendar; c != nil {
		o.calendar = newWorker(o, c.To, &calendarHandler{outbox: o, Calendar: *c}, 1)
	}
	return o
}

func (o *Outbox) hasWorkingCalendar(to item.Destination) bool {
	return o.calendar != nil && o.calendar.to == to && !o.calendarDown.Load()
}

// noteDown is told of a worker that is sending nothing for now.
func (o *Outbox) noteDown(w *worker) {
	if w == o.calendar && !o.calendarDown.Swap(true) {
		o.wakeChannels()
	}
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

// Register delivers to a calendar on this machine, which is quick enough for
// output to wait for.
func (o *Outbox) Register(ctx context.Context) {
	if o.calendar != nil && !o.Calendar.Remote {
		o.calendar.drain(ctx, round{})
	}
}

// Amend delivers to the calendar wherever it is. Only the calendar knows whether an entry
// can be changed, and output has to say so.
func (o *Outbox) Amend(ctx context.Context) {
	if o.calendar != nil {
		o.calendar.drain(ctx, round{})
	}
}

// DeliverItem sends what one item is owed, ahead of any backlog, and returns when that has
// been tried.
func (o *Outbox) DeliverItem(ctx context.Context, it *item.Item) {
	if o.calendar != nil && it.Owes(o.calendar.to) {
		o.calendar.deliver(ctx, it.Seq) // first, as notifications say how it went
	}
	var workers sync.WaitGroup
	for _, w := range o.channels {
		workers.Go(func() { w.deliver(ctx, it.Seq) })
	}
	workers.Wait()
}

// Start sends in the background until stop is called, which returns when each worker has
// made a last round. With flush, that round sends all that a chat's burst holds back.
func (o *Outbox) Start(ctx context.Context, flush bool) (stop func()) {
	last := round{last: true, flush: flush}
	stopChannels := start(ctx, last, o.channels...)
	stopWithdrawers := start(ctx, last, o.withdrawers...)
	stopCalendar := func() {}
	if o.calendar != nil {
		stopCalendar = start(ctx, last, o.calendar)
	}
	return func() {
		stopCalendar() // first, as notifications say how it went
		stopChannels()
		stopWithdrawers()
	}
}

// A background is a worker or a withdrawer. It runs until it is given its last round.
type background interface {
	serve(ctx context.Context, last <-chan round)
}

func start[B background](ctx context.Context, lastRound round, workers ...B) (stop func()) {
	var running sync.WaitGroup
	last := make(chan round, len(workers))
	for _, w := range workers {
		running.Go(func() { w.serve(ctx, last) })
	}
	return func() {
		for range workers {
			last <- lastRound
		}
		running.Wait()
	}
}

// Wake tells the background workers that there is something new.
func (o *Outbox) Wake() {
	if o.calendar != nil {
		o.calendar.wake()
	}
	o.wakeChannels()
	o.WakeWithdrawers()
}

// WakeWithdrawers tells them alone that a matter may have closed.
func (o *Outbox) WakeWithdrawers() {
	for _, w := range o.withdrawers {
		w.wake()
	}
}

func (o *Outbox) wakeChannels() {
	for _, w := range o.channels {
		w.wake()
	}
}
