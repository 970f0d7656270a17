package outbox

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/item"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// A calendar is the courier for events.
type calendar struct {
	*Outbox
	Calendar
}

// These end a row, where any other failure leaves it owed.
var (
	errMayExist = errors.New("calendar: an event may or may not have been created, and is not tried again; look in your calendar")
	errTooLate  = errors.New("calendar: an event began before it could be created")
)

func (c *calendar) pack(tx *store.Tx, free iter.Seq[item.Item], _ bool) *parcel {
	it, ok := first(free)
	if !ok {
		return nil
	}
	row := it.Row(c.To)
	take(tx, row)
	tx.Put(&it)
	r, mayExist := tx.Record(&it), row.MaybeRepeat
	return &parcel{seqs: []uint64{it.Seq}, send: func(ctx context.Context) (string, error) {
		switch {
		case mayExist && !c.Idempotent:
			return "", errMayExist
		case r.Verdict.Event == nil || !r.Verdict.Event.Start.After(c.Now()):
			return "", errTooLate
		}
		id, err := c.Calendar.Calendar.Create(ctx, eventOf(&r))
		if failure, ok := errors.AsType[*triage.DeliveryError](err); ok && failure.Unknown && !c.Idempotent {
			return "", errMayExist
		}
		c.calendarDown.Store(err != nil)
		if err != nil {
			c.wakeChannels()
		}
		return id, err
	}}
}

func eventOf(r *triage.Record) triage.Event {
	key := append(jsonl.AppendString(append(jsonl.AppendString([]byte("["), r.Source), ','), r.ItemID), ']')
	e := triage.Event{Key: string(key), Title: wording.Title(r), Start: r.Verdict.Event.Start, End: r.Verdict.Event.End}
	if !e.End.After(e.Start) {
		e.End = e.Start.Add(time.Hour)
	}
	return e
}

func isFinal(err error) bool { return errors.Is(err, errMayExist) || errors.Is(err, errTooLate) }

func (c *calendar) record(_ *store.Tx, it *item.Item, _ *parcel, out outcome) {
	switch {
	case out.Err == nil:
		if it.EventID = out.id; out.id == "" {
			it.EventID = triage.Hash(it.Source, it.ItemID)
		}
	case isFinal(out.Err):
		row := it.Row(c.To)
		row.Status, row.MaybeRepeat = triage.Failed, errors.Is(out.Err, errMayExist)
		it.Decision, it.Why = triage.Notify, triage.WhyCalendarFailed
	}
}
