package item

import (
	"slices"
	"time"

	"github.com/judge/judge/lib/triage"
)

// This file has what can happen to an item through the buttons of its notifications.

// A Choice is one of a notification's buttons.
type Choice int

// The choices, in the order in which they are shown.
const (
	Done Choice = iota
	Tomorrow
	NotForMe
	Choices // how many there are
)

// A Card is what a delivery remembers of its buttons.
type Card struct {
	// Dealt says that the notification was given buttons.
	Dealt bool
	// Pressed has the choices that have been counted.
	Pressed [Choices]bool
	// Outdated says that the item's matter has had so many asks since that it no longer tracks this one.
	Outdated bool
	// Withdrawn says that the notification was cleared, or has lost its buttons.
	Withdrawn bool
	// Reminds says that another notification follows when the item's snooze ends, and
	// IsReminder that this is such a one.
	Reminds, IsReminder bool
}

// TakesButtons reports whether a notification of the item asks anything of the user.
func (it *Item) TakesButtons() bool { return !it.IsEvent() && !it.isGoodNews() }

// Press counts a press of a delivery's button, and reports whether it is the first.
func (d *Delivery) Press(choice Choice) (isFirst bool) {
	isFirst = !d.Card.Pressed[choice]
	d.Card.Pressed[choice] = true
	return isFirst
}

// IsStale reports whether a delivery of the item may still show buttons that have had their use.
func (it *Item) IsStale(d *Delivery) bool {
	wasPressed := slices.Contains(d.Card.Pressed[:], true)
	mayBeShown := wasPressed || d.Status == triage.Sent || d.MaybeRepeat
	// A row that was tried alone and then went in a digest has the digest's id.
	if !d.Card.Dealt || d.Card.Withdrawn || d.Digest || d.Open() || !mayBeShown {
		return false
	}
	return wasPressed || d.Card.Outdated || !it.Open()
}

// NoteWithdrawal counts a withdrawal that began when the delivery had this status. A send
// that has ended since may have arrived after it, and is then to be withdrawn again.
func (d *Delivery) NoteWithdrawal(statusBefore triage.DeliveryStatus) {
	d.Card.Withdrawn = d.Card.Withdrawn || d.Status == statusBefore
}

// HasStaleCard reports whether any notification of the item is yet to be withdrawn.
func (it *Item) HasStaleCard() bool {
	return slices.ContainsFunc(it.Deliveries, func(d Delivery) bool { return it.IsStale(&d) })
}

// awaitsReminder reports whether the snooze that a delivery's button began is still on.
func (it *Item) awaitsReminder(d *Delivery) bool {
	return d.Card.Reminds && it.Open() && !it.Times.SnoozedUntil.IsZero()
}

// NeedsTending reports whether a destination has a stale notification of the item, or is
// to get a reminder of it.
func (it *Item) NeedsTending(to Destination) bool {
	return slices.ContainsFunc(it.Deliveries, func(d Delivery) bool {
		return d.Card.Dealt && d.Destination() == to && (it.IsStale(&d) || it.awaitsReminder(&d))
	})
}

// Remind owes a destination its reminder once the snooze is over, and reports whether it did.
func (it *Item) Remind(to Destination, now time.Time) bool {
	waiting := slices.IndexFunc(it.Deliveries, func(d Delivery) bool {
		return d.Destination() == to && it.awaitsReminder(&d)
	})
	if waiting < 0 || now.Before(it.Times.SnoozedUntil) {
		return false
	}
	it.Deliveries[waiting].Card.Reminds = false
	if !it.Owes(to) {
		it.Owe(OwedTo(to))
	}
	it.Row(to).Card.IsReminder = true
	return true
}

// Outdate covers an item that its matter stops tracking. Closing the matter will not reach
// it, so its notifications go now.
func (it *Item) Outdate() {
	it.Cover()
	for i := range it.Deliveries {
		card := &it.Deliveries[i].Card
		card.Outdated = card.Dealt
		card.Reminds = false
	}
}

func (it *Item) forgetReminders() {
	for i := range it.Deliveries {
		it.Deliveries[i].Card.Reminds = false
	}
}
