package inbox

import (
	"fmt"
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/routing/agenda"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
)

// Pruned is what Prune did.
type Pruned struct {
	Items       int   `json:"pruned"`
	Cached      int   `json:"cache_expired"`
	BytesBefore int64 `json:"bytes_before"`
	BytesAfter  int64 `json:"bytes_after"`
}

// leastMemory is how long a matter, a thread or a sender is remembered, however soon text is pruned.
const leastMemory = 90 * clock.Day

// Prune drops the text of the items that were decided before a time and are no
// longer pending, and cached answers as old, then shrinks the file. What makes
// an item a repeat is kept for ever.
func (in Inbox) Prune(source string, before time.Time) (p Pruned, err error) {
	p.BytesBefore = in.State.Size()
	if in.State.IsNew() {
		return p, nil
	}
	// Pruning would overwrite the free pages, from which a salvage may yet get something.
	if err := in.State.Check(); err != nil {
		return p, err
	}
	p.Items, err = in.pruneItems(source, before)
	if err != nil {
		return p, err
	}
	forget := func(tx *store.Tx) error {
		agenda.Prune(tx, source, before)
		p.Cached = tx.ExpireCache(before)
		if source == "" {
			for _, feed := range tx.ForgetFailures(before) {
				tx.CloseAlert(wording.OutageID(feed, feed.Announced))
			}
			tx.Forget(slices.MinFunc([]time.Time{before, in.Now().Add(-leastMemory)}, time.Time.Compare))
		}
		return nil
	}
	err = in.State.Update(forget)
	if store.IsFullDisk(err) && in.State.Compact() == nil {
		err = in.State.Update(forget)
	}
	if err != nil {
		return p, err
	}
	if err := in.State.Compact(); err != nil {
		return p, fmt.Errorf("pruned, which leaves room in the file, but not shrunk: %w", err)
	}
	p.BytesAfter = in.State.Size()
	return p, nil
}

// pruneItems takes a page of items a lease. A commit needs room before it frees any, so
// on a full disk it takes as few as fit.
func (in Inbox) pruneItems(source string, before time.Time) (total int, err error) {
	lapse := in.lapse()
	most := store.PageItems
	var after uint64
	for {
		var page []item.Item
		pruned := 0
		err := in.State.Update(func(tx *store.Tx) error {
			page = tx.Page(tx.Items(after))
			for i := range page {
				it := &page[i]
				isOld := !it.Pruned && !it.DecidedAt.After(before) && (source == "" || it.Source == source)
				if isOld && in.finished(tx, it, lapse) {
					tx.Prune(it)
					pruned++
				}
				if pruned == most {
					page = page[:i+1]
					break
				}
			}
			return nil
		})
		if store.IsFullDisk(err) && pruned > 1 {
			most = pruned / 2
			continue
		}
		if err != nil || len(page) == 0 {
			return total, err
		}
		total += pruned
		after = page[len(page)-1].Seq
		most = min(2*most, store.PageItems)
	}
}

// finished reports whether nobody needs an item's text any more. That of a
// registered event is needed until the event has begun.
func (in Inbox) finished(tx *store.Tx, it *item.Item, lapse item.Lapse) bool {
	if it.OwesAny() || it.HasStaleCard() {
		return false
	}
	if it.EventID == "" {
		return !it.Open() || lapse.Covers(it.Listing()) || (it.Covered && !in.desk(tx).IsOpen(it))
	}
	event := record.Of(tx, it).Verdict.Event
	return event == nil || event.Start.Before(in.Now())
}
