package contact

import (
	"fmt"
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/store"
)

// A Status is where an entry of the ledger stands.
type Status string

// The statuses.
const (
	Sent     Status = "sent"
	Reserved Status = "reserved" // it has a slot, and nobody has confirmed it
	Expired  Status = "expired"  // a reservation whose time ran out
	Holdout  Status = "holdout"  // it earned a send, and was kept back
)

// StatusOf returns a send's status at now.
func StatusOf(s *store.Send, now time.Time) Status {
	switch {
	case s.Holdout:
		return Holdout
	case !s.Reserved:
		return Sent
	case !s.ExpiresAt.IsZero() && !now.Before(s.ExpiresAt):
		return Expired
	}
	return Reserved
}

// A Ledger is the record of sends, and of what followed them.
type Ledger struct {
	Store *store.Store
	Now   func() time.Time
}

// A Filter selects entries. A field that is zero selects all.
type Filter struct {
	Recipient, ID, Channel, Topic string
	Statuses                      []Status
	Since, Until                  time.Time // both count
}

// matches leaves the recipient and Since to the store's indexes.
func (f Filter) matches(s *store.Send, now time.Time) bool {
	is := func(wanted, value string) bool { return wanted == "" || wanted == value }
	hasStatus := len(f.Statuses) == 0 || slices.Contains(f.Statuses, StatusOf(s, now))
	inTime := f.Until.IsZero() || !s.At.After(f.Until)
	return hasStatus && inTime && is(f.ID, s.ID) && is(fold(f.Channel), s.Channel) && is(fold(f.Topic), s.Topic)
}

// Each visits the entries that match, oldest first. It holds no lease meanwhile.
func (l Ledger) Each(f Filter, visit func(*store.Send) error) error {
	return l.walk(l.Store.View, f, func(*store.Tx, *store.Send) {}, visit)
}

// Release frees the reservations that match, and then visits each.
func (l Ledger) Release(f Filter, visit func(*store.Send) error) error {
	if len(f.Statuses) == 0 {
		f.Statuses = []Status{Reserved, Expired}
	}
	return l.remove(f, visit)
}

// Erase removes the entries that match any of the filters, and counts them. It
// then rewrites the file, in whose free pages they could otherwise be read. That
// is done even if none matched, for the sake of entries that were released.
func (l Ledger) Erase(filters ...Filter) (erased int, err error) {
	for _, f := range filters {
		err := l.remove(f, func(*store.Send) error {
			erased++
			return nil
		})
		if err != nil {
			return erased, err
		}
	}
	if l.Store.Size() == 0 {
		return erased, nil
	}
	if err := l.Store.Compact(); err != nil {
		return erased, fmt.Errorf("removed from the ledger, but not yet from the file's free space: %w", err)
	}
	return erased, nil
}

func (l Ledger) remove(f Filter, visit func(*store.Send) error) error {
	if l.Store.Size() == 0 { // an Update would make the file
		return nil
	}
	return l.walk(l.Store.Update, f, (*store.Tx).DeleteSend, visit)
}

// walk goes through the entries a page at a time. It calls change within the
// page's lease, and visit after it.
func (l Ledger) walk(
	lease store.Lease, f Filter, change func(*store.Tx, *store.Send), visit func(*store.Send) error,
) error {
	page := store.SendRange{Recipient: f.Recipient, Since: f.Since, Limit: mostInALease}
	for {
		var sends []store.Send
		var matched []*store.Send
		err := lease(func(tx *store.Tx) error {
			now := l.Now()
			sends = tx.Sends(page)
			for i := range sends {
				if f.matches(&sends[i], now) {
					change(tx, &sends[i])
					matched = append(matched, &sends[i])
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		for _, s := range matched {
			if err := visit(s); err != nil {
				return err
			}
		}
		if len(sends) < page.Limit {
			return nil
		}
		page.After = &sends[len(sends)-1]
	}
}
