package inbox

import (
	"cmp"
	"time"

	"github.com/judge/judge/lib/internal/delivery/outbox"
	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/item"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// A Filter narrows the pending items. The zero Filter takes all.
type Filter struct {
	Source string
	Status triage.Status
	// ReceivedBefore and DecidedSince are ignored when zero.
	ReceivedBefore, DecidedSince time.Time
	Limit                        int
}

func (f Filter) takes(it *item.Item) bool {
	return (f.Source == "" || it.Source == f.Source) && (f.Status == "" || it.Status == f.Status) &&
		(f.ReceivedBefore.IsZero() || it.ReceivedAt.Before(f.ReceivedBefore)) &&
		(f.DecidedSince.IsZero() || it.DecidedAt.Unix() >= f.DecidedSince.Unix())
}

func (in Inbox) lapse() store.Lapse {
	now := in.Now()
	return store.Lapse{Review: now.Add(-cmp.Or(in.ReviewLapse, 7*clock.Day)), Notified: now.Add(-cmp.Or(in.NotifiedLapse, 30*clock.Day))}
}

// Pending yields what waits for the user: actions first, newest first.
func (in Inbox) Pending(f Filter, yield func(triage.Record) error) error {
	return in.eachPending(in.State.View, f, nil, yield)
}

// ResolveAll closes the pending items that f takes, and yields them.
func (in Inbox) ResolveAll(f Filter, yield func(triage.Record) error) error {
	return in.eachPending(in.State.Update, f, outbox.Resolve, yield)
}

// Resend makes the notified items that f takes owed to these destinations again.
func (in Inbox) Resend(f Filter, to []item.Destination) (n int, err error) {
	err = in.eachPending(in.State.Update, f, func(it *item.Item) {
		if it.Status != triage.InReview {
			outbox.OweAgain(it, to)
			n++
		}
	}, func(triage.Record) error { return nil })
	return n, err
}

// eachPending takes one lease a page, changes the page's items if change is
// set, and yields them with no lease held.
func (in Inbox) eachPending(lease func(func(*store.Tx) error) error, f Filter, change func(*item.Item), yield func(triage.Record) error) error {
	lapse, left := in.lapse(), cmp.Or(f.Limit, -1)
	for next, more := store.Page(nil), true; more; {
		var records []triage.Record
		err := lease(func(tx *store.Tx) error {
			var items []item.Item
			looked, size := 0, 0
			more = false
			for seq, after := range tx.Pending(lapse, next) {
				if it, _ := tx.Item(seq); f.takes(&it) {
					items, left, size = append(items, it), left-1, size+tx.RecordSize(seq)
				}
				if looked++; looked == page || size >= pageBytes || left == 0 {
					next, more = after(), left != 0
					break
				}
			}
			for _, it := range items {
				if change != nil {
					change(&it)
					tx.Put(&it)
				}
				records = append(records, tx.Record(&it))
			}
			return nil
		})
		for i := 0; err == nil && i < len(records); i++ {
			err = yield(records[i])
		}
		if err != nil {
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
	for seq := range tx.Pending(in.lapse(), nil) {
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
		d.Total, d.Sources = max(in.total(tx, source), len(d.Records)), sources(tx, source)
		return nil
	})
	return d, err
}
