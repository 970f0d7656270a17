package outbox

import (
	"cmp"
	"context"
	"errors"

	"github.com/judge/judge/lib/internal/routing/agenda"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/routing/recur"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// calendarHandler creates, moves and removes entries.
type calendarHandler struct {
	outbox *Outbox
	Calendar
}

// These end a row, where any other failure leaves it owed.
var (
	errMayExist = errors.New("calendar: an event may or may not have been created, and is not tried again; " +
		"look in your calendar")
	errTooLate = errors.New("calendar: an event began before it could be created")
)

func isFinal(err error) bool { return errors.Is(err, errMayExist) || errors.Is(err, errTooLate) }

func (c *calendarHandler) claim(q queue) *job {
	tx := q.tx
	it, ok := first(filter(q.all(), func(it *item.Item) bool { return !agenda.IsBusy(tx, it) }))
	if !ok {
		return nil
	}
	agenda.Adopt(tx, &it)
	claim(tx, &it, c.To)
	tasks := agenda.Claim(tx, &it, c.To, c.Idempotent)
	return &job{
		tickets: []ticket{ticketOf(&it)},
		send:    func(ctx context.Context) (string, error) { return "", c.sendAll(ctx, tasks) },
		settle: func(tx *store.Tx, out item.Outcome) {
			// The calendar has been changed even if the item is gone, so its entries follow.
			current, _ := ticketOf(&it).redeem(tx, c.To)
			agenda.Settle(tx, current.Seq, c.To, tasks, out)
		},
	}
}

// sendAll makes the changes that are still to be made. One that can never be made does not
// stop the others.
func (c *calendarHandler) sendAll(ctx context.Context, tasks []*agenda.Task) (final error) {
	for _, t := range tasks {
		if t.State == agenda.Done || t.State == agenda.Refused {
			continue
		}
		err := c.send(ctx, t)
		if isFinal(err) {
			final = err
			continue
		}
		c.outbox.calendarDown.Store(err != nil)
		if err != nil {
			c.outbox.wakeChannels() // they need not wait for the retries
			return err
		}
	}
	return final
}

func (c *calendarHandler) send(ctx context.Context, t *agenda.Task) error {
	creates := t.ID == "" && !t.Remove
	if t.MayExist && !c.Idempotent {
		return errMayExist
	}
	if creates && !recur.IsAhead(&t.Event, c.outbox.Now()) {
		return errTooLate
	}
	filed, err := c.change(ctx, t)
	if t.InCase && errors.Is(err, triage.ErrEdited) {
		err = nil // so judge has no entry there
	}
	unknown := newResult("", err).Unknown
	switch {
	case err == nil:
		t.State = agenda.Done
		t.Got = filed
		t.Got.ID = cmp.Or(filed.ID, t.ID, triage.Hash(t.Event.Key))
	case errors.Is(err, triage.ErrEdited):
		t.State = agenda.Refused
		return nil
	case unknown && creates && !c.Idempotent:
		t.State = agenda.Uncertain
		return errMayExist
	case unknown || c.Idempotent: // a change takes several requests, and any may be the one that failed
		t.State = agenda.Uncertain
	}
	return err
}

func (c *calendarHandler) change(ctx context.Context, t *agenda.Task) (triage.Filed, error) {
	if editor, ok := c.Calendar.Calendar.(triage.CalendarEditor); ok {
		return editor.Change(ctx, t.Change)
	}
	if !t.Plain {
		return triage.Filed{}, triage.ErrEdited
	}
	e := t.Event
	id, err := c.Calendar.Calendar.Create(ctx, triage.Event{Key: e.Key, Title: e.Title, Start: e.Start, End: e.End})
	return triage.Filed{ID: id}, err
}
