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
	return l.walk(f, keep, visit)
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
	if l.Store.IsNew() {
		return erased, nil
	}
	if err := l.Store.Compact(); err != nil {
		return erased, fmt.Errorf("removed from the ledger, but not yet from the file's free space: %w", err)
	}
	return erased, nil
}

func (l Ledger) remove(f Filter, visit func(*store.Send) error) error {
	if l.Store.IsNew() { // an Update would make the file
		return nil
	}
	return l.walk(f, remove, visit)
}

// A fate is what a walk does with the entries that match.
type fate bool

const (
	keep   fate = false
	remove fate = true
)

// walk goes through the entries a page at a time, and visits those that match
// after the page's lease.
func (l Ledger) walk(f Filter, then fate, visit func(*store.Send) error) error {
	page := store.SendRange{Recipient: f.Recipient, Since: f.Since, Limit: mostInALease}
	for {
		matched, last, err := l.readPage(page, f, then)
		if err != nil {
			return err
		}
		for _, s := range matched {
			if err := visit(s); err != nil {
				return err
			}
		}
		if last == nil {
			return nil
		}
		page.After = last
	}
}

// readPage also returns the page's last entry, or nil if no page follows.
func (l Ledger) readPage(
	page store.SendRange, f Filter, then fate,
) (matched []*store.Send, last *store.Send, err error) {
	lease := l.Store.View
	if then == remove {
		lease = l.Store.Update
	}
	now := l.Now()
	err = lease(func(tx *store.Tx) error {
		sends := tx.Sends(page)
		for i := range sends {
			if !f.matches(&sends[i], now) {
				continue
			}
			matched = append(matched, &sends[i])
			if then == remove {
				tx.DeleteSend(&sends[i])
			}
		}
		if len(sends) == page.Limit {
			last = &sends[len(sends)-1]
		}
		return nil
	})
	return matched, last, err
}
