package inbox

import (
	"fmt"
	"time"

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

// Prune drops the text of the items that were decided before a time and are no
// longer pending, and cached answers as old, then shrinks the file. What makes
// an item a repeat is kept for ever.
func (in Inbox) Prune(source string, before time.Time) (Pruned, error) {
	p := Pruned{BytesBefore: in.State.Size()}
	if p.BytesBefore == 0 {
		return p, nil
	}
	lapse := in.lapse()
	prune := func(tx *store.Tx, it *item.Item) error {
		if !it.Pruned && !it.DecidedAt.After(before) && in.finished(tx, it, lapse) {
			tx.Prune(it)
			p.Items++
		}
		return nil
	}
	if err := eachItem(in.State.Update, source, prune, func() error { return nil }); err != nil {
		return p, err
	}
	err := in.State.Update(func(tx *store.Tx) (err error) {
		if source == "" {
			tx.ForgetFailures(before)
		}
		agenda.Prune(tx, source, before)
		p.Cached, err = tx.ExpireCache(before)
		return err
	})
	if err != nil {
		return p, err
	}
	if err := in.State.Compact(); err != nil {
		return p, fmt.Errorf("pruned, but not shrunk: %w", err)
	}
	p.BytesAfter = in.State.Size()
	return p, nil
}

// finished reports whether nobody needs an item's text any more. That of a
// registered event is needed until the event has begun.
func (in Inbox) finished(tx *store.Tx, it *item.Item, lapse item.Lapse) bool {
	if it.OwesAny() {
		return false
	}
	if it.EventID == "" {
		return !it.Open() || lapse.Covers(it.Listing()) || (it.Covered && !in.desk(tx).IsOpen(it))
	}
	event := record.Of(tx, it).Verdict.Event
	return event == nil || event.Start.Before(in.Now())
}
