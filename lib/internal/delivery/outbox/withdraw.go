package outbox

import (
	"context"
	"fmt"
	"time"

	"github.com/judge/judge/lib/internal/delivery/press"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// withdrawalsAtOnce is how many notifications are withdrawn before a rest. Services limit
// requests of all kinds together, and closing a long list must leave room for what is new.
const withdrawalsAtOnce = 20

// A withdrawer clears a channel's stale notifications. It runs on its own, so that it
// never delays a new one. To withdraw twice does no harm, so it claims nothing.
type withdrawer struct {
	outbox   *Outbox
	to       item.Destination
	notifier triage.ButtonNotifier
	woken    chan struct{}

	turn     chan struct{} // holds a token during a drain, and guards what follows
	restEnds time.Time
	failing  rest
	reported string // the last failure that was reported
}

// A withdrawal is one notification that is to be withdrawn.
type withdrawal struct {
	ticket
	row         int
	status      triage.DeliveryStatus // of the row, before the withdrawal
	deliveryID  string
	replacement triage.Notification
}

func newWithdrawer(o *Outbox, to item.Destination, notifier triage.ButtonNotifier) *withdrawer {
	return &withdrawer{outbox: o, to: to, notifier: notifier, woken: make(chan struct{}, 1), turn: make(chan struct{}, 1)}
}

func (w *withdrawer) wake() {
	select {
	case w.woken <- struct{}{}:
	default: // it is about to look anyway
	}
}

func (w *withdrawer) serve(ctx context.Context, last <-chan round) {
	serveRounds(w.woken, last, func(round) { w.drain(ctx) })
}

func (w *withdrawer) drain(ctx context.Context) {
	w.turn <- struct{}{}
	defer func() { <-w.turn }()
	if time.Now().Before(w.restEnds) {
		return
	}
	err := w.withdrawSome(ctx)
	if err == nil {
		w.failing = rest{}
		w.reported = ""
		return
	}
	failure := newResult("", err)
	w.failing = w.failing.after(failure, time.Now())
	w.restEnds = w.failing.until.Add(min(failure.RetryAfter, longestPause))
	// A rate limit is no failure: the rest are withdrawn when it has passed.
	if failure.RetryAfter == 0 && ctx.Err() == nil && err.Error() != w.reported {
		w.reported = err.Error()
		if !store.IsFault(err) {
			err = fmt.Errorf("%s: %w (a notification is not cleared yet: the next run tries again)", w.to.Channel, err)
		}
		w.outbox.OnError(err)
	}
}

func (w *withdrawer) withdrawSome(ctx context.Context) error {
	var due []withdrawal
	err := w.outbox.State.View(func(tx *store.Tx) error {
		due = w.due(tx)
		return nil
	})
	if err != nil {
		return err
	}
	if len(due) >= withdrawalsAtOnce {
		w.restEnds = time.Now().Add(Every)
	}
	for _, next := range due {
		if err := w.notifier.Withdraw(ctx, next.deliveryID, next.replacement); err != nil {
			return err
		}
		if err := w.outbox.State.Update(next.settle); err != nil {
			return err
		}
	}
	return nil
}

func (w *withdrawer) due(tx *store.Tx) (due []withdrawal) {
	if tx.Pause(w.to).Covers(w.outbox.Now()) {
		return nil
	}
	for it := range tx.Untended(w.to) {
		for row := range it.Deliveries {
			d := &it.Deliveries[row]
			if d.Destination() != w.to || !it.IsStale(d) {
				continue
			}
			n := triage.Notification{Slot: press.Slot(&it, row)}
			n.Title, n.Body = w.outbox.Voice.Withdrawn(new(record.Of(tx, &it)))
			due = append(due, withdrawal{ticket: ticketOf(&it), row: row, status: d.Status, deliveryID: d.ID, replacement: n})
		}
		if len(due) >= withdrawalsAtOnce {
			break
		}
	}
	return due
}

func (w withdrawal) settle(tx *store.Tx) error {
	it, _ := tx.Item(w.seq)
	// Meanwhile it may have been pruned, or a backup put back.
	if ticketOf(&it) == w.ticket && w.row < len(it.Deliveries) {
		it.Deliveries[w.row].NoteWithdrawal(w.status)
		tx.Put(&it)
	}
	return nil
}
