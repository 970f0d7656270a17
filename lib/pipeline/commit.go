package pipeline

import (
	"time"

	"github.com/judge/judge/lib/internal/delivery/outbox"
	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// commit decides a batch and stores it, with its outbox rows and the position
// of its feeds, in one transaction.
func (r *Router) commit(batch []*arrival) error {
	lease := r.state.Update
	if r.opts.DryRun {
		lease = r.state.View
	}
	now := r.opts.Now()
	var stats Stats
	err := lease(func(tx *store.Tx) error {
		heard := map[string]bool{}
		for _, a := range batch {
			match := r.admit(tx, a, now)
			stats.count(a, match)
			if match != store.Repeat && a.Source != wording.Source && !heard[a.Source] && !r.opts.DryRun {
				heard[a.Source] = true
				tx.Hear(store.Heard{Source: a.Source, At: now.Truncate(time.Second)})
			}
		}
		if r.opts.DryRun {
			return nil
		}
		return advance(tx, batch)
	})
	if err == nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.stats.add(stats)
	}
	return err
}

// A ledger is where items are kept: a store.Tx, or a dry run's imagination.
type ledger interface {
	outbox.Events
	Find(source, id, revision string) (item.Item, store.Match)
	Put(*item.Item)
	PutRecord(uint64, store.Packed)
}

// admit decides one arrival and stores it, unless it is a repeat that keeps its
// decision.
func (r *Router) admit(tx *store.Tx, a *arrival, now time.Time) (match store.Match) {
	items, it, gist := ledger(tx), &a.item, item.Summarize(a.Verdict)
	if r.opts.DryRun {
		items = r.imagined.over(tx)
	}
	if *it, match = items.Find(a.Source, a.ItemID, a.Revision); match != store.Repeat {
		*it = item.Item{Source: a.Source, ItemID: a.ItemID, Revision: a.Revision, ReceivedAt: a.ReceivedAt}
	}
	a.Route.Repeat = match == store.Repeat && !reopens(it, gist)
	switch {
	case !a.Route.Repeat:
		it.Verdict, it.DecidedAt, it.Pruned = gist, now, false
		r.decide(items, a, match)
		if a.news() && !r.opts.DryRun {
			r.outbox.Owe(tx, it)
		}
	case it.Verdict.Fallback && !gist.Fallback && it.Pending():
		it.Verdict = gist // the model's word at last, though the user already knows
	default:
		return match
	}
	items.Put(it)
	items.PutRecord(it.Seq, a.packed)
	outbox.Remember(items, &a.Record, it)
	return match
}

// reopens reports whether a repeat is decided again: nobody has been told of it,
// and its verdict has changed for a better one.
func reopens(it *item.Item, gist item.Summary) bool {
	switch {
	case it.Status != triage.InReview && it.Status != triage.Dismissed, gist.Fallback && !it.Verdict.Fallback:
		return false
	case it.Why == triage.WhyKnownEvent:
		return gist.Category != it.Verdict.Category // it stops being clear once it is past
	}
	return gist != it.Verdict
}

func (r *Router) decide(events outbox.Events, a *arrival, match store.Match) {
	it := &a.item
	if r.opts.MarkSeen {
		it.Decision, it.Why, it.Status = triage.Dismiss, triage.WhyMarkedSeen, triage.Seen
		return
	}
	facts := outbox.Recall(events, &a.Record, match != store.Unknown, triage.Facts{Now: it.DecidedAt, Calendar: r.opts.Calendar != nil})
	switch it.Decision, it.Why = r.opts.Preset.Decide(a.Verdict, facts); it.Decision {
	case triage.Register:
		it.Status = triage.Registered
	case triage.Notify:
		it.Status = triage.Notified
	case triage.Review:
		it.Status = triage.InReview
	case triage.Dismiss:
		it.Status = triage.Dismissed
	}
}

// advance saves how far each feed in the batch has got.
func advance(tx *store.Tx, batch []*arrival) error {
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
