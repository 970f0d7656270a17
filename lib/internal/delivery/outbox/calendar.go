package outbox

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/item"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// calendarHandler creates events.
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

func (c *calendarHandler) claim(tx *store.Tx, available iter.Seq[item.Item], _ bool) *job {
	it, ok := first(available)
	if !ok {
		return nil
	}
	mayExist := claim(tx, &it, c.To).MaybeRepeat
	r := record.Of(tx, &it)
	return &job{
		seqs: []uint64{it.Seq},
		send: func(ctx context.Context) (string, error) { return c.create(ctx, &r, mayExist) },
	}
}

func (c *calendarHandler) create(ctx context.Context, r *triage.Record, mayExist bool) (string, error) {
	if mayExist && !c.Idempotent {
		return "", errMayExist
	}
	if r.Verdict.Event == nil || !r.Verdict.Event.Start.After(c.outbox.Now()) {
		return "", errTooLate
	}
	id, err := c.Calendar.Calendar.Create(ctx, eventOf(r))
	if newResult(id, err).Unknown && !c.Idempotent {
		return "", errMayExist
	}
	c.outbox.calendarDown.Store(err != nil)
	if err != nil {
		c.outbox.wakeChannels() // they need not wait for the retries
	}
	return id, err
}

// usualLength is that of an event that names no end.
const usualLength = time.Hour

func eventOf(r *triage.Record) triage.Event {
	key := fmt.Sprintf("[%s,%s]", jsonl.AppendString(nil, r.Source), jsonl.AppendString(nil, r.ItemID))
	event := triage.Event{
		Key:   key,
		Title: wording.Title(r),
		Start: r.Verdict.Event.Start,
		End:   r.Verdict.Event.End,
	}
	if !event.End.After(event.Start) {
		event.End = event.Start.Add(usualLength)
	}
	return event
}
