package item

import (
	"slices"
	"time"

	"github.com/judge/judge/lib/triage"
)

// A Destination is a channel or a calendar: its type, and a hash of its target.
type Destination struct {
	Channel string
	Target  string
}

// Stdout is the destination that is delivered to by printing.
var Stdout = Destination{Channel: "stdout"}

// NewDestination names a destination. The target is hashed, since it may be a secret.
func NewDestination(channel, target string) Destination {
	const targetDigits = 8
	return Destination{Channel: channel, Target: triage.Hash(target)[:targetDigits]}
}

// A Kind is all that decides whether an item passes through quiet hours or a burst.
type Kind string

// CannotWait is the kind of the items of priority now, whatever their category.
const CannotWait Kind = "now"

// KindOf returns the kind of the other items of a category.
func KindOf(category string) Kind { return Kind("category " + category) }

// Kind returns the item's kind.
func (it *Item) Kind() Kind {
	if it.Verdict.Priority == triage.Now {
		return CannotWait
	}
	return KindOf(it.Verdict.Category)
}

// A Delivery is one row of the outbox and, once sent, its receipt.
type Delivery struct {
	triage.Delivery
	// Target tells destinations of one channel type apart.
	Target   string `json:"target,omitempty"`
	Calendar bool   `json:"calendar,omitempty"`
	// Amends says that it is for an entry which an earlier message made.
	Amends bool `json:"amends,omitempty"`
	// Owner is the process that has claimed the row.
	Owner string `json:"-"`
	Card  Card   `json:"-"`
}

// Destination names the queue that the row waits in.
func (d Delivery) Destination() Destination {
	return Destination{Channel: d.Channel, Target: d.Target}
}

// Open reports whether the row is still to be delivered.
func (d Delivery) Open() bool { return d.Status == triage.Owed || d.Status == triage.Sending }

// Row returns the item's latest delivery to a destination, or nil.
func (it *Item) Row(to Destination) *Delivery {
	for i := range slices.Backward(it.Deliveries) {
		if it.Deliveries[i].Destination() == to {
			return &it.Deliveries[i]
		}
	}
	return nil
}

// Owes reports whether the item has an open delivery to a destination.
func (it *Item) Owes(to Destination) bool {
	return slices.ContainsFunc(it.Deliveries, func(d Delivery) bool {
		return d.Open() && d.Destination() == to
	})
}

// OwedTo returns a new row for a destination.
func OwedTo(to Destination) Delivery {
	return Delivery{
		Delivery: triage.Delivery{Channel: to.Channel, Status: triage.Owed},
		Target:   to.Target,
	}
}

// Claim marks the row as being sent by owner. If it was being sent already, its
// last owner died in the act, and it may have arrived.
func (d *Delivery) Claim(owner string) {
	if d.Status == triage.Sending {
		d.MaybeRepeat = true
	}
	d.Status = triage.Sending
	d.Owner = owner
}

// DoubtDeliveries notes that the open rows may have been delivered since this copy of the item was made.
func (it *Item) DoubtDeliveries() {
	for i := range it.Deliveries {
		if row := &it.Deliveries[i]; row.Open() {
			row.MaybeRepeat = true
		}
	}
}

// An Outcome is how one send went.
type Outcome struct {
	Result Result
	// ID is the destination's name for what it was sent.
	ID string
	// Digest says that the item went as one line of a digest.
	Digest bool
	// ShownAt is when it arrived, or zero if a digest only counted it.
	ShownAt time.Time
	// Error is why the send failed, and MayHaveArrived that this is not certain.
	Error          string
	MayHaveArrived bool
}

// A Result is what a send means for its row.
type Result int

// The results.
const (
	TryAgain  Result = iota // the row stays owed
	Delivered               // the row is done
	GivenUp                 // a calendar is not tried again, and the user is told
	Found                   // the calendar had the event already
	Left                    // the entry is not judge's to change, and the user is told
)

// OnCalendar reports whether the calendar has the item's event, or may yet.
func (it *Item) OnCalendar() bool {
	if it.EventID != "" || it.Status == triage.Registered {
		return true
	}
	return slices.ContainsFunc(it.Deliveries, func(d Delivery) bool {
		return d.Calendar && (d.Open() || d.MaybeRepeat)
	})
}

// CalendarRow returns the item's latest delivery to a calendar, or nil.
func (it *Item) CalendarRow() *Delivery {
	for i := range slices.Backward(it.Deliveries) {
		if it.Deliveries[i].Calendar {
			return &it.Deliveries[i]
		}
	}
	return nil
}

// OwesAny reports whether any of the item's deliveries is open. A change to the calendar
// is owed whatever the item's status.
func (it *Item) OwesAny() bool { return slices.ContainsFunc(it.Deliveries, Delivery.Open) }

// RouteOnDelivery is the item's route as it will stand once a destination has
// it, which is how that destination should see it.
func (it *Item) RouteOnDelivery(to Destination) triage.Route {
	after := *it
	after.Deliveries = slices.Clone(it.Deliveries)
	after.Settle(to, Outcome{Result: Delivered})
	route := after.Route()
	route.MaybeRepeat = after.Row(to).MaybeRepeat
	return route
}
