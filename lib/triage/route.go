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
	WhyDigest            Why = "digest"         // its priority is Digest
	WhySameMatter        Why = "same_matter"    // it adds nothing to what the user was told
	WhyChased            Why = "chased"         // a person asked again, days after the first time
	WhyClosesMatter      Why = "closes_matter"  // it says that an earlier ask is over
	WhyAlreadyClosed     Why = "already_closed" // it was answered or withdrawn before it could be pushed
	WhyPromised          Why = "promised"       // the user has seen it, and replied with a promise
	WhyMuted             Why = "muted"
)

// A Closer is what resolved an item. Later releases may add values.
type Closer string

// The closers.
const (
	ClosedByUser       Closer = "user"
	ClosedByCorrection Closer = "correction"
	ClosedByMute       Closer = "mute"
	ClosedByReply      Closer = "reply" // the user's own
	// The mail was flagged or moved in its mailbox.
	ClosedByAnswered Closer = "answered"
	ClosedByDeleted  Closer = "deleted"
	ClosedByArchived Closer = "archived"
	// The other side took its ask back, or said merged, resolved, signed or paid.
	ClosedByWithdrawn Closer = "withdrawn"
	ClosedByFinished  Closer = "finished"
)

// AutomaticClosers lists the closers that act without the user's command.
func AutomaticClosers() []Closer {
	return []Closer{ClosedByReply, ClosedByAnswered, ClosedByDeleted, ClosedByArchived, ClosedByWithdrawn, ClosedByFinished}
}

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
	// Matter is the same for all the messages about one thing: the handle of the first.
	Matter string `json:"matter,omitempty"`
	// Count is how many messages the matter has. It is set on the item that
	// stands for the matter in the pending list.
	Count        int       `json:"count,omitempty"`
	ResolvedBy   Closer    `json:"resolved_by,omitempty"`
	SnoozedUntil time.Time `json:"snoozed_until,omitzero"`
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
	tells := !v.Unsure || p.notifiesUnsure(v) || v.Priority == Now
	switch {
	case f.Registered:
		return Notify, WhyCalendarUnchanged
	case v.Priority == Digest && (action || !v.Unsure):
		return Review, WhyDigest
	case p.registers(v, f) && f.KnownEvent:
		return Dismiss, WhyKnownEvent
	case p.registers(v, f):
		return Register, WhyClearEvent
	case action && v.Category == EventChange && f.Calendar && tells:
		return Notify, WhyCalendarUnchanged
	case action && !v.Unsure:
		return Notify, WhyNeedsAction
	case action && tells:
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
