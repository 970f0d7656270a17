package inbox

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/item"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// How long an item stays pending, unless the Inbox says otherwise.
const (
	defaultReviewLapse   = 7 * clock.Day
	defaultNotifiedLapse = 30 * clock.Day
)

func (in Inbox) lapse() item.Lapse {
	now := in.Now()
	return item.Lapse{
		Review:   now.Add(-cmp.Or(in.ReviewLapse, defaultReviewLapse)),
		Notified: now.Add(-cmp.Or(in.NotifiedLapse, defaultNotifiedLapse)),
	}
}

// A Filter narrows the pending items. A field that is zero takes all.
type Filter struct {
	Source         string
	Status         triage.Status
	ReceivedBefore time.Time
	DecidedSince   time.Time
	Limit          int
}

func (f Filter) takes(it *item.Item) bool {
	switch {
	case f.Source != "" && it.Source != f.Source:
		return false
	case f.Status != "" && it.Status != f.Status:
		return false
	case !f.ReceivedBefore.IsZero() && !it.ReceivedAt.Before(f.ReceivedBefore):
		return false
	}
	return it.DecidedAt.Unix() >= f.DecidedSince.Unix()
}

// Pending yields what waits for the user: actions first, newest first.
func (in Inbox) Pending(f Filter, yield func(triage.Record) error) error {
	return in.eachPending(in.State.View, f, nil, yield)
}

// ResolveAll closes the pending items that f takes, and yields them.
func (in Inbox) ResolveAll(f Filter, yield func(triage.Record) error) error {
	return in.eachPending(in.State.Update, f, (*item.Item).Resolve, yield)
}

// Resend makes the notified items that f takes owed to these destinations again.
func (in Inbox) Resend(f Filter, to []item.Destination) (resent int, err error) {
	resend := func(it *item.Item) {
		if it.Resend(to) {
			resent++
		}
	}
	err = in.eachPending(in.State.Update, f, resend, func(triage.Record) error { return nil })
	return resent, err
}

// eachPending takes one lease a page, changes the page's items if change is
// set, and yields them with no lease held.
func (in Inbox) eachPending(lease store.Lease, f Filter, change func(*item.Item), yield func(triage.Record) error) error {
	walk := pendingWalk{filter: f, lapse: in.lapse()}
	for !walk.done {
		var records []triage.Record
		err := lease(func(tx *store.Tx) error {
			for _, it := range tx.Page(walk.next(tx)) {
				if change != nil {
					change(&it)
					tx.Put(&it)
				}
				records = append(records, tx.Record(&it))
			}
			return nil
		})
		if err != nil {
			return err
		}
		if err := yieldAll(records, yield); err != nil {
			return err
		}
	}
	return nil
}

// A pendingWalk goes through the pending list over several leases.
type pendingWalk struct {
	filter Filter
	lapse  item.Lapse
	place  store.Place
	taken  int
	done   bool
}

// next yields the following items that the filter takes. It stops after looking
// at a page of them, so that a narrow filter does not make a long lease.
func (w *pendingWalk) next(tx *store.Tx) iter.Seq[item.Item] {
	return func(yield func(item.Item) bool) {
		looked := 0
		for place, seq := range tx.Pending(w.lapse, w.place) {
			w.place = slices.Clone(place)
			looked++
			if it, _ := tx.Item(seq); w.filter.takes(&it) {
				w.taken++
				w.done = w.taken == w.filter.Limit
				if !yield(it) {
					return
				}
			}
			if w.done || looked == store.PageItems {
				return
			}
		}
		w.done = true
	}
}

func yieldAll[T any](values []T, yield func(T) error) error {
	for _, value := range values {
		if err := yield(value); err != nil {
			return err
		}
	}
	return nil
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

// Digest gathers what is pending, and when each source last spoke.
func (in Inbox) Digest(source string) (wording.Digest, error) {
	d := wording.Digest{Now: in.Now()}
	err := in.Pending(Filter{Source: source, Limit: wording.DigestItems}, func(r triage.Record) error {
		d.Records = append(d.Records, r)
		return nil
	})
	if err != nil {
		return d, err
	}
	err = in.State.View(func(tx *store.Tx) error {
		d.Total = max(in.total(tx, source), len(d.Records)) // some may have been resolved since
		d.Sources = sources(tx, source)
		return nil
	})
	return d, err
}
