// Package item is the life of an item: one revision of one message, from the
// moment it is routed until it is finished. It is the only writer of an item's
// status, and it is pure: it knows no state file and no clock.
// docs/architecture.md has the state diagram.
package item

import (
	"slices"
	"time"

	"github.com/judge/judge/lib/triage"
)

// An Item is where one revision of one message stands. Its text is stored
// apart, as a record, so that a change of status rewrites little.
type Item struct {
	// Seq numbers the items in order of arrival. It is 0 until the item is stored.
	Seq uint64

	Source     string
	ItemID     string
	Revision   string
	ReceivedAt time.Time
	// DecidedAt is when the decision was made; lapsing counts from it.
	DecidedAt time.Time
	Verdict   Summary

	Decision   triage.Decision
	Why        triage.Why
	Status     triage.Status
	EventID    string
	Deliveries []Delivery
	// Pruned says that the record is gone.
	Pruned bool
}

// A Summary is the part of a verdict that a decision depends on.
type Summary struct {
	Category string `json:"category"`
	Action   bool   `json:"action,omitempty"`
	Unsure   bool   `json:"unsure,omitempty"`
	Clear    bool   `json:"clear,omitempty"`
	Fallback bool   `json:"fallback,omitempty"`
}

// Summarize returns a verdict's summary.
func Summarize(v triage.Verdict) Summary {
	return Summary{
		Category: v.Category,
		Action:   v.Action,
		Unsure:   v.Unsure,
		Clear:    v.Event != nil && v.Event.Clear,
		Fallback: v.Fallback != "",
	}
}

// IsPending reports whether an item with this status waits for the user.
func IsPending(status triage.Status) bool {
	return status == triage.Queued || status == triage.Notified || status == triage.InReview
}

// Pending reports whether the item waits for the user.
func (it *Item) Pending() bool { return !it.Pruned && IsPending(it.Status) }

// Route is the item as users see it.
func (it *Item) Route() triage.Route {
	route := triage.Route{
		Decision: it.Decision,
		Why:      it.Why,
		Status:   it.Status,
		Handle:   Handle(it.Seq),
		EventID:  it.EventID,
	}
	for _, d := range it.Deliveries {
		route.Deliveries = append(route.Deliveries, d.Delivery)
	}
	return route
}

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

// A Delivery is one row of the outbox and, once sent, its receipt.
type Delivery struct {
	triage.Delivery
	// Target tells destinations of one channel type apart.
	Target   string `json:"target,omitempty"`
	Calendar bool   `json:"calendar,omitempty"`
	// Owner is the process that has claimed the row.
	Owner string `json:"-"`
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
