// Package item is the life of an item: one revision of one message, from the
// moment it is routed until it is finished. It is the only writer of an item's
// status, and it is pure: it knows no state file and no clock.
// docs/architecture.md has the state diagram.
package item

import (
	"cmp"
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
	Pruned     bool
	ResolvedBy triage.Closer
	// Promised says that the user's reply only put it off, and Reopened that the user
	// has asked to see it again. The flags of its mail then do not close it.
	Promised, Reopened bool

	// Matter is the number of the first item of its matter, or 0 if it stands alone.
	Matter uint64
	// Count is how many messages that matter has, while this item stands for it.
	Count int
	// Covered says that another item stands for the matter in the pending list.
	Covered bool

	Times Times
	// LastHeard is the latest time at which this very revision came again.
	LastHeard time.Time
	// Recurs says that an earlier item has the same revision, and this is a new episode.
	Recurs bool
}

// Times are what decide how long an item stays listed. Any may be zero.
type Times struct {
	// Shown is when a push, a digest or the pending list first showed it.
	Shown time.Time `json:"shown,omitzero"`
	Due   time.Time `json:"due,omitzero"`
	// Over is when the event that it is about ends.
	Over         time.Time `json:"over,omitzero"`
	SnoozedUntil time.Time `json:"snoozed_until,omitzero"`
}

// A Summary is the part of a verdict that a decision depends on.
type Summary struct {
	Category string `json:"category"`
	Action   bool   `json:"action,omitempty"`
	Unsure   bool   `json:"unsure,omitempty"`
	Clear    bool   `json:"clear,omitempty"`
	Fallback bool   `json:"fallback,omitempty"`
	// Priority is empty for the usual one: Today for an action, else Digest or none.
	Priority triage.Priority `json:"priority,omitempty"`
	// Offline says that a judge which costs nothing gave it, by its own lights and
	// not by the user's rule or correction.
	Offline bool `json:"offline,omitempty"`
	// Firm says that it rests on nothing that those judges learn as they go. The
	// verdicts of the first release are not firm, since its judges knew less.
	Firm bool `json:"firm,omitempty"`
}

// Summarize returns a verdict's summary.
func Summarize(v triage.Verdict) Summary {
	s := Summary{
		Category: v.Category,
		Action:   v.Action,
		Unsure:   v.Unsure,
		Clear:    v.Event != nil && v.Event.Clear,
		Fallback: v.Fallback != "",
		Offline:  v.IsOffline(),
		Firm:     !v.Evidence.Has(triage.FromHistory),
	}
	listedAnyway := v.Unsure && !v.Action
	if v.Priority == triage.Now || (v.Priority == triage.Digest && !listedAnyway) {
		s.Priority = v.Priority
	}
	return s
}

// says returns the summary without what tells who gave it.
func (s Summary) says() Summary {
	s.Offline = false
	s.Firm = false
	return s
}

// IsPending reports whether an item with this status waits for the user.
func IsPending(status triage.Status) bool {
	return status == triage.Queued || status == triage.Notified || status == triage.InReview
}

// Open reports whether the item still waits for the user.
func (it *Item) Open() bool { return !it.Pruned && IsPending(it.Status) }

// Pending reports whether the item has a row of the pending list, short of lapsing.
func (it *Item) Pending() bool { return it.Open() && !it.Covered }

// Doubtful reports whether the item is listed only because its verdict is unsure.
func (it *Item) Doubtful() bool { return it.Status == triage.InReview && it.Why == triage.WhyUnsure }

// Priority is how soon the user was to hear of an open item.
func (it *Item) Priority() triage.Priority {
	if it.Doubtful() {
		return triage.Digest
	}
	return cmp.Or(it.Verdict.Priority, triage.Today)
}

// Rank is the item's place among the pending: by priority, with the doubtful last.
func (it *Item) Rank() int {
	priorities := triage.Priorities()
	if it.Doubtful() {
		return len(priorities)
	}
	return slices.Index(priorities, it.Priority())
}

// UserKnows reports whether the user has been told of the item, or has shown that they know of it.
func (it *Item) UserKnows() bool {
	return it.Tells() || it.Promised || it.Reopened || it.Why == triage.WhySameMatter
}

// Route is the item as users see it.
func (it *Item) Route() triage.Route {
	route := triage.Route{
		Decision: it.Decision,
		Why:      it.Why,
		Status:   it.Status,
		Handle:   Handle(it.Seq),
		EventID:  it.EventID,

		Matter:       Handle(it.Matter),
		Count:        it.Count,
		ResolvedBy:   it.ResolvedBy,
		SnoozedUntil: it.Times.SnoozedUntil,
	}
	if it.Pending() {
		route.Count = max(it.Count, 1)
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
