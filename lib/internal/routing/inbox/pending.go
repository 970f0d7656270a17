package inbox

import (
	"errors"
	"iter"
	"slices"

	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

func (in Inbox) lapse() item.Lapse { return item.NewLapse(in.Now(), in.ReviewLapse, in.NotifiedLapse) }

func (in Inbox) pendingWalk(f Filter) *walk { return in.pendingWalkAfter(f, nil) }

func (in Inbox) pendingWalkAfter(f Filter, after store.Place) *walk {
	lapse := in.lapse()
	return &walk{filter: f, items: func(tx *store.Tx) iter.Seq[item.Item] {
		return func(yield func(item.Item) bool) {
			for place, seq := range tx.Pending(lapse, after) {
				after = slices.Clone(place)
				if it, _ := tx.Item(seq); !yield(it) {
					return
				}
			}
		}
	}}
}

// Pending yields what waits for the user, by priority, then by due date, then newest
// first. What yield takes without an error counts as shown, and so may lapse.
func (in Inbox) Pending(f Filter, yield func(triage.Record) error) error {
	last, err := in.pageEnd(f.After)
	if err != nil {
		return err
	}
	var after store.Place
	if f.After != "" {
		after = store.PlaceOf(&last)
	}
	unshown := map[string]bool{} // by handle
	var shown []string
	note := func(_ *store.Tx, it *item.Item) {
		if it.Times.Shown.IsZero() {
			unshown[item.Handle(it.Seq)] = true
		}
	}
	err = in.pendingWalkAfter(f, after).run(in.State.View, note, func(r triage.Record) error {
		err := yield(r)
		if err == nil && unshown[r.Route.Handle] {
			shown = append(shown, r.Route.Handle)
		}
		return err
	})
	if len(shown) == 0 {
		return err
	}
	markErr := in.MarkShown(shown)
	if store.IsReadOnly(markErr) {
		return err // as of a backup, in which nothing needs to lapse
	}
	return errors.Join(err, markErr)
}

// MarkShown notes that the user has been shown the items with these handles.
func (in Inbox) MarkShown(handles []string) error {
	const perLease = 10 * store.PageItems
	for page := range slices.Chunk(handles, perLease) {
		err := in.State.Update(func(tx *store.Tx) error {
			for _, handle := range page {
				if it, found := tx.Item(item.ParseHandle(handle)); found {
					it.Show(in.Now())
					tx.Put(&it)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// ResolveAll closes the pending items that f takes, and yields them.
func (in Inbox) ResolveAll(f Filter, yield func(triage.Record) error) error {
	resolve := func(tx *store.Tx, it *item.Item) { in.desk(tx).Resolve(it, triage.ClosedByUser) }
	return in.pendingWalk(f).run(in.State.Update, resolve, yield)
}

// Resend makes the notified items that f takes owed to these destinations again.
func (in Inbox) Resend(f Filter, to []item.Destination) (resent int, err error) {
	resend := func(tx *store.Tx, it *item.Item) {
		if it.Resend(to) {
			tx.Put(it)
			resent++
		}
	}
	err = in.pendingWalk(f).run(in.State.Update, resend, func(triage.Record) error { return nil })
	return resent, err
}

// Count counts the pending items that f takes, on all pages.
func (in Inbox) Count(f Filter) (int, error) {
	f.Limit = 0
	w := in.pendingWalk(f)
	for !w.done {
		err := in.State.View(func(tx *store.Tx) error {
			w.next(tx)(func(item.Item) bool { return true })
			return nil
		})
		if err != nil {
			return 0, err
		}
	}
	return w.taken, nil
}

// Total counts the pending items of a source, or of all.
func (in Inbox) Total(source string) (n int, err error) {
	err = in.State.View(func(tx *store.Tx) error {
		n = in.total(tx, source)
		return nil
	})
	return n, err
}

func (in Inbox) total(tx *store.Tx, source string) (n int) {
	for _, seq := range tx.Pending(in.lapse(), nil) {
		if source != "" {
			if it, _ := tx.Item(seq); it.Source != source {
				continue
			}
		}
		n++
	}
	return n
}
