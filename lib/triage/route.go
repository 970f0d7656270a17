package triage

import (
	"slices"
	"time"
)

// A Decision is what to do about a verdict.
type Decision string

// The decisions.
const (
	Register Decision = "register" // put it on the calendar, and say so
	Notify   Decision = "notify"
	Review   Decision = "review" // stay quiet, but list it as pending
	Dismiss  Decision = "dismiss"
)

// Why is the reason for a decision. Later releases may add values.
type Why string

// The reasons.
const (
	WhyClearEvent        Why = "clear_event"
	WhyNeedsAction       Why = "needs_action"
	WhyUnsureAction      Why = "unsure_action"
	WhyUnsure            Why = "unsure"
	WhyNoAction          Why = "no_action"
	WhyCalendarUnchanged Why = "calendar_unchanged" // an event moved, and the calendar is the user's to edit
	WhyCalendarFailed    Why = "calendar_failed"
	WhyKnownEvent        Why = "known_event" // a reminder of an event that is already registered
	WhyMarkedSeen        Why = "marked_seen"
)

// A Status is where an item stands.
type Status string

// The statuses.
const (
	Queued     Status = "queued" // a delivery is still owed
	Notified   Status = "notified"
	Registered Status = "registered"
	InReview   Status = "review"
	Dismissed  Status = "dismissed"
	Seen       Status = "seen" // taken in as backlog
	Resolved   Status = "resolved"
)

// A Route is what was decided about a record, and what has come of it.
type Route struct {
	Decision Decision `json:"decision"`
	Why      Why      `json:"why"`
	Status   Status   `json:"status"`
	// Handle is a short name for the item within its state file.
	Handle  string `json:"handle,omitempty"`
	EventID string `json:"event_id,omitempty"`
	// Repeat says that this revision was routed before.
	Repeat bool `json:"repeat,omitempty"`
	// MaybeRepeat says that this notification was in flight when a run ended.
	MaybeRepeat bool       `json:"maybe_repeat,omitempty"`
	Deliveries  []Delivery `json:"deliveries,omitempty"`
}

// A DeliveryStatus is where one delivery stands.
type DeliveryStatus string

// The delivery statuses.
const (
	Owed      DeliveryStatus = "owed"
	Sending   DeliveryStatus = "sending"
	Sent      DeliveryStatus = "sent"
	Failed    DeliveryStatus = "failed"    // a calendar refused, and the user was told
	Cancelled DeliveryStatus = "cancelled" // resolved before it was sent
)

// A Delivery is the receipt for one item at one destination.
type Delivery struct {
	Channel     string         `json:"channel"`
	Status      DeliveryStatus `json:"status"`
	ID          string         `json:"delivery_id,omitempty"`
	Digest      bool           `json:"digest,omitempty"`
	MaybeRepeat bool           `json:"maybe_repeat,omitempty"`
	Error       string         `json:"error,omitempty"`
}

// Facts are what a decision needs besides the verdict.
type Facts struct {
	Now time.Time
	// Calendar says that a calendar is set up.
	Calendar bool
	// Registered says that an earlier message put this event on the calendar and
	// that it may have changed since. The user is told, and the entry is left alone.
	Registered bool
	// KnownEvent says that an event with this sender and start is on the calendar.
	KnownEvent bool
}

// Decide is the routing table. When the verdict's action flag and the preset's
// disagree, either is enough: a mix-up of presets must not lose a message.
func (p Preset) Decide(v Verdict, f Facts) (Decision, Why) {
	action := v.Action || p.IsAction(v.Category)
	tells := !v.Unsure || p.notifiesUnsure(v)
	switch {
	case f.Registered:
		return Notify, WhyCalendarUnchanged
	case p.registers(v, f) && f.KnownEvent:
		return Dismiss, WhyKnownEvent
	case p.registers(v, f):
		return Register, WhyClearEvent
	case action && v.Category == EventChange && f.Calendar && tells:
		return Notify, WhyCalendarUnchanged
	case action && !v.Unsure:
		return Notify, WhyNeedsAction
	case action && p.notifiesUnsure(v):
		return Notify, WhyUnsureAction
	case v.Unsure:
		return Review, WhyUnsure
	}
	return Dismiss, WhyNoAction
}

func (p Preset) registers(v Verdict, f Facts) bool {
	return f.Calendar && !v.Unsure && v.Event != nil && v.Event.Clear &&
		v.Event.Start.After(f.Now) && slices.Contains(p.AutoRegister, v.Category)
}

func (p Preset) notifiesUnsure(v Verdict) bool {
	return slices.Contains(p.NotifyWhenUnsure, v.Category) || !p.Has(v.Category)
}
