package pipeline

import (
	"time"

	"github.com/judge/judge/lib/internal/agenda"
	"github.com/judge/judge/lib/internal/item"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// An arrival is a record on its way through the Router.
type arrival struct {
	triage.Record
	packed store.Packed
	item   item.Item
	match  store.Match
}

// isNews reports whether the user is to hear of this arrival.
func (a *arrival) isNews() bool { return !a.Route.Repeat && a.item.Tells() }

// routed returns the record with the route of its item.
func (a *arrival) routed() triage.Record {
	r := a.Record
	r.Route = a.item.Route()
	r.Route.Repeat = a.Route.Repeat
	return r
}

// prepare does the work on a record that needs no lease.
func (r *Router) prepare(rec triage.Record) *arrival {
	a := &arrival{Record: rec}
	a.Identify()
	if a.ReceivedAt.IsZero() {
		a.ReceivedAt = r.opts.Now().Truncate(time.Second)
	}
	a.Route = triage.Route{}
	a.Raw = record.AppendUnrouted(make([]byte, 0, len(a.Raw)+64), &a.Record)
	a.packed = store.Pack(a.Raw)
	return a
}

// commit decides a batch and stores it, with its outbox rows and the position
// of its feeds, in one transaction.
func (r *Router) commit(batch []*arrival) error {
	now := r.opts.Now()
	err := r.state.Update(func(tx *store.Tx) error {
		for _, a := range batch {
			r.admit(tx, a, now)
		}
		hearSources(tx, batch, now)
		return advanceFeeds(tx, batch)
	})
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, a := range batch {
		r.stats.count(a)
	}
	return nil
}

// admit decides one arrival and stores it, unless it is a repeat that keeps its decision.
func (r *Router) admit(tx *store.Tx, a *arrival, now time.Time) {
	verdict := item.Summarize(a.Verdict)
	a.item, a.match = tx.Find(a.Source, a.ItemID, a.Revision)
	if a.match != store.Repeat {
		a.item = item.New(&a.Message)
	}
	it := &a.item
	a.Route.Repeat = a.match == store.Repeat && !it.Reconsiders(verdict)
	if !a.Route.Repeat {
		decision, why := r.decide(tx, a, now)
		it.Decide(verdict, decision, why, now)
		it.Owe(r.outbox.Rows(tx, it)...)
	} else if !it.ReplaceFallback(verdict) {
		return
	}
	tx.Put(it)
	tx.PutRecord(it.Seq, a.packed)
	agenda.Remember(tx, &a.Record, it)
}

func (r *Router) decide(tx *store.Tx, a *arrival, now time.Time) (triage.Decision, triage.Why) {
	if r.opts.MarkSeen {
		return triage.Dismiss, triage.WhyMarkedSeen
	}
	facts := triage.Facts{Now: now, Calendar: r.opts.Calendar != nil}
	agenda.Recall(tx, &a.Record, a.match, &facts)
	return r.opts.Preset.Decide(a.Verdict, facts)
}

// hearSources notes which sources have had a new message.
func hearSources(tx *store.Tx, batch []*arrival, now time.Time) {
	heard := map[string]bool{}
	for _, a := range batch {
		if a.match == store.Repeat || a.Source == item.OwnSource || heard[a.Source] {
			continue
		}
		heard[a.Source] = true
		tx.Hear(store.Heard{Source: a.Source, At: now.Truncate(time.Second)})
	}
}

// advanceFeeds saves how far each feed in the batch has got.
func advanceFeeds(tx *store.Tx, batch []*arrival) error {
	furthest := map[string]store.Cursor{}
	for _, a := range batch {
		cursor, ok := store.ParseCursor(a.Cursor)
		if !ok {
			continue
		}
		if err := tx.CheckCursor(cursor); err != nil {
			return err
		}
		if old, seen := furthest[cursor.Feed]; !seen || cursor.After(old.Position) {
			furthest[cursor.Feed] = cursor
		}
	}
	for _, cursor := range furthest {
		tx.Advance(cursor)
	}
	return nil
}
