package pipeline

import (
	"time"

	"github.com/judge/judge/lib/internal/notice"
	"github.com/judge/judge/lib/internal/outbox"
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
			if match != store.Repeat && a.Source != notice.Source && !heard[a.Source] && !r.opts.DryRun {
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

// admit decides one arrival, unless it is a repeat that keeps its decision.
func (r *Router) admit(tx *store.Tx, a *arrival, now time.Time) store.Match {
	it, match := tx.Find(a.Source, a.ItemID, a.Revision)
	gist := store.GistOf(a.Verdict)
	if r.opts.DryRun {
		it, match = r.imagined.find(a, it, match)
	}
	switch {
	case match != store.Repeat:
		it = store.Item{Source: a.Source, ItemID: a.ItemID, Revision: a.Revision, ReceivedAt: a.ReceivedAt}
	case it.Gist != gist && (it.Status == triage.InReview || it.Status == triage.Dismissed) && !(gist.Fallback && !it.Gist.Fallback):
		// Nobody has been told of it, so a changed verdict may still tell them.
	default:
		if it.Gist.Fallback && !gist.Fallback && it.Pending() && !r.opts.DryRun {
			it.Gist = gist // the model's word at last, though the user already knows
			tx.Put(&it)
			tx.PutRecord(it.Seq, a.packed)
		}
		a.item, a.Route.Repeat = it, true
		return match
	}

	it.Gist, it.DecidedAt, it.Pruned = gist, now, false
	r.decide(tx, a, &it, match)
	if r.opts.DryRun {
		r.imagined.store(a, &it)
	} else {
		r.store(tx, a, &it)
	}
	a.item = it
	return match
}

func (r *Router) decide(tx *store.Tx, a *arrival, it *store.Item, match store.Match) {
	if r.opts.MarkSeen {
		it.Decision, it.Why, it.Status = triage.Dismiss, triage.WhyMarkedSeen, triage.Seen
		return
	}
	facts := triage.Facts{Now: it.DecidedAt, Calendar: r.opts.Calendar != nil}
	if match == store.Edit {
		_, facts.Registered = tx.Event(store.ByIdentity(a.Source, a.ItemID))
	}
	if facts.Calendar && it.Gist.Clear {
		_, facts.KnownEvent = tx.Event(outbox.EventKey(&a.Record))
		facts.KnownEvent = facts.KnownEvent || r.imagined.events[outbox.EventKey(&a.Record)]
	}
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

func (r *Router) store(tx *store.Tx, a *arrival, it *store.Item) {
	if it.Decision == triage.Notify || it.Decision == triage.Register {
		r.outbox.Owe(tx, it)
	}
	tx.Put(it)
	tx.PutRecord(it.Seq, a.packed)
	if it.Decision == triage.Register {
		outbox.RememberEvent(tx, &a.Record, it.Seq)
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
