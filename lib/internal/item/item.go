// Package item is the life of an item: one revision of one message, from the
// moment it is routed until it is finished. It is the only writer of an item's
// status, and it is pure: it knows no state file and no clock.
// docs/architecture.md has the state diagram.
package item

import (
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

// Judge's own news, such as that a feed is failing, is an item like any other,
// so that it too is delivered once.
const (
	// OwnSource is the source of those items.
	OwnSource = "judge"
	// Recovered is the category of the news that a feed works again.
	Recovered = "recovered"
)
