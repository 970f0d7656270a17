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
	WhyCalendarUnchanged Why = "calendar_unchanged" // an event changed, and its entry is the user's to edit
	WhyCalendarFailed    Why = "calendar_failed"
	WhyKnownEvent        Why = "known_event" // it says nothing new of an event
	WhyEventMoved        Why = "event_moved" // its entry has a new time or place
	WhyEventCancelled    Why = "event_cancelled"
	WhyNewAsk            Why = "new_ask" // a reminder of an event asks for something new
	WhyAgreed            Why = "agreed"  // the user's own word settled or changed a plan
	WhyMarkedSeen        Why = "marked_seen"
	WhyDigest            Why = "digest"         // its priority is Digest
	WhySameMatter        Why = "same_matter"    // it adds nothing to what the user was told
	WhyChased            Why = "chased"         // a person asked again, days after the first time
	WhyClosesMatter      Why = "closes_matter"  // it says that an earlier ask is over
	WhyAlreadyClosed     Why = "already_closed" // it was answered or withdrawn before it could be pushed
	WhyPromised          Why = "promised"       // the user has seen it, and replied with a promise
	WhySalvaged          Why = "salvaged"       // its status was lost to damage, and it was made again from its record
	WhyMuted             Why = "muted"
)

// ChangesEntry reports whether the reason is that an entry of the calendar was added, moved or removed.
func (w Why) ChangesEntry() bool {
	return w == WhyClearEvent || w == WhyEventMoved || w == WhyEventCancelled
}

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

// An Effect is what a message means for the entries of the calendar.
type Effect int

// The effects. Of several, the last in this order counts.
const (
	NoEffect     Effect = iota
	EntryKnown          // it says nothing new that a person would notice
	EntryAsks           // the same, but it asks for something new
	EntryAgreed         // it is the user's own, and adds or changes an entry
	EntryAdded          // it is a new event
	EntryMoved          // it gives an entry a new time or place
	EntryRemoved        // it cancels an entry, or one occurrence of it
	EntryLeft           // it changes an event, and the entry cannot follow
)

// Facts are what a decision needs besides the verdict.
type Facts struct {
	// Calendar says that a calendar is set up.
	Calendar bool
	Effect   Effect
}

// Decide is the routing table. When the verdict's action flag and the preset's
// disagree, either is enough: a mix-up of presets must not lose a message.
func (p Preset) Decide(v Verdict, f Facts) (Decision, Why) {
	action := v.Action || p.IsAction(v.Category)
	tells := !v.Unsure || p.notifiesUnsure(v) || v.Priority == Now
	switch {
	case f.Effect == EntryLeft:
		return Notify, WhyCalendarUnchanged
	case f.Effect == EntryRemoved:
		return Notify, WhyEventCancelled
	case f.Effect == EntryMoved:
		return Notify, WhyEventMoved
	case f.Effect == EntryAdded:
		return Register, WhyClearEvent
	case f.Effect == EntryAgreed:
		return Dismiss, WhyAgreed
	case f.Effect == EntryKnown && (action || v.Unsure):
		return Dismiss, WhyKnownEvent
	case v.Priority == Digest && (action || !v.Unsure):
		return Review, WhyDigest
	case f.Effect == EntryAsks && action:
		return Notify, WhyNewAsk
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

// Registers reports whether a verdict lets its event go on the calendar. An update
// counts as an event, since it may be the first that the user hears of one.
func (p Preset) Registers(v Verdict) bool {
	category := v.Category
	if category == EventChange && !slices.Contains(p.AutoRegister, category) {
		category = Appointment
	}
	isClear := v.Event != nil && v.Event.Clear
	return isClear && !v.Unsure && v.Priority != Digest && slices.Contains(p.AutoRegister, category)
}

func (p Preset) notifiesUnsure(v Verdict) bool {
	return slices.Contains(p.NotifyWhenUnsure, v.Category) || !p.Has(v.Category)
}
