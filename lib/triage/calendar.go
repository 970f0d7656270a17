package triage

import (
	"context"
	"errors"
	"time"
)

// An Event is a calendar entry. A Calendar that is no CalendarEditor is given only
// single events with a time of day, and only their first four fields.
type Event struct {
	// Key is the idempotency key: the JSON array [source, item_id] of the message that
	// first named the event, with a number added for each further event in it.
	Key   string    `json:"key,omitempty"`
	Title string    `json:"title"`
	Start time.Time `json:"start,omitzero"`
	End   time.Time `json:"end,omitzero"`

	// UID is the organiser's id for the event, if it came as an invitation.
	UID string `json:"uid,omitempty"`
	// AllDay says that only the dates of Start and End count. End is the day after the last.
	AllDay    bool   `json:"all_day,omitempty"`
	Tentative bool   `json:"tentative,omitempty"`
	Location  string `json:"location,omitempty"`
	// Link is the address at which to join it.
	Link string `json:"link,omitempty"`
	From string `json:"from,omitempty"`

	// Rule is an RRULE of RFC 5545. It counts by the clocks of Zone, an IANA name, or
	// of UTC if there is none.
	Rule string `json:"rule,omitempty"`
	Zone string `json:"zone,omitempty"`
	// Added and Skipped are the starts of occurrences besides the rule's, and of
	// those that do not take place.
	Added   []time.Time `json:"added,omitempty"`
	Skipped []time.Time `json:"skipped,omitempty"`
	// Exceptions are the occurrences that differ from the series.
	Exceptions []Event `json:"exceptions,omitempty"`
	// Occurrence is set in an exception: it is the start that the series gives it.
	// Onward says that all the later occurrences are meant too.
	Occurrence time.Time `json:"occurrence,omitzero"`
	Onward     bool      `json:"onward,omitempty"`
}

// Recurs reports whether the event is a series.
func (e *Event) Recurs() bool { return e.Rule != "" || len(e.Added) > 0 }

// A Calendar makes one attempt to create an event, and returns its id. See
// DeliveryError for failures.
type Calendar interface {
	Create(context.Context, Event) (eventID string, err error)
}

// CalendarFunc makes a function a Calendar.
type CalendarFunc func(context.Context, Event) (string, error)

// Create calls f.
func (f CalendarFunc) Create(ctx context.Context, e Event) (string, error) { return f(ctx, e) }

// A CalendarEditor is a Calendar that asks for whole events, and for their moves and
// cancellations. Change is then called in place of Create. It makes one attempt, and
// a change to an entry that exists may be made again.
type CalendarEditor interface {
	Calendar
	Change(context.Context, Change) (Filed, error)
}

// A Change creates, replaces or removes an entry.
type Change struct {
	// Event is what the entry is to be. For a removal it is what the entry was.
	Event  Event
	Remove bool
	// Filed is what the last change to this entry returned, or zero for a new one.
	Filed
	// Earlier has whatever else judge has written to the entry, or may have if it was
	// killed. An entry that is none of these, nor Event, has been edited.
	Earlier []Event
	// MayBeGone says that judge may have removed the entry itself.
	MayBeGone bool
}

// Filed is a calendar's word for an entry that it holds.
type Filed struct {
	ID string `json:"id,omitempty"`
	// Version, if the calendar gives one, changes whenever the entry does.
	Version string `json:"version,omitempty"`
	// Found says that the calendar had the event already, and not from judge.
	Found bool `json:"found,omitempty"`
}

// ErrEdited is a CalendarEditor's answer when the entry is not as judge left it. The
// user is told, and the change is not tried again.
var ErrEdited = errors.New("the calendar entry is not as judge wrote it, so it was left as it is")

// An Invitation is what a mail's markup says for the calendar: a text/calendar part,
// or a booking in the terms of schema.org. The fields before Notices sum up the first
// thing that is new in it.
type Invitation struct {
	// Method is that of iTIP, in upper case, such as REQUEST, CANCEL or REPLY.
	Method string `json:"method,omitempty"`
	// Booking is "flight", "train", "bus", "boat", "hotel", "car", "table" or "ticket",
	// and empty for a text/calendar part.
	Booking   string    `json:"booking,omitempty"`
	Title     string    `json:"title,omitempty"`
	Start     time.Time `json:"start,omitzero"`
	End       time.Time `json:"end,omitzero"`
	AllDay    bool      `json:"all_day,omitempty"`
	Recurring bool      `json:"recurring,omitempty"`
	Tentative bool      `json:"tentative,omitempty"`
	Updated   bool      `json:"updated,omitempty"`
	Cancelled bool      `json:"cancelled,omitempty"`

	Notices []Notice `json:"events,omitempty"`
}

// IsAnswer reports whether it is part of the talk about an event, and neither makes nor
// changes one: a guest accepts, declines, proposes another time or asks for it again,
// or the organiser turns a proposal down.
func (in *Invitation) IsAnswer() bool {
	if in == nil {
		return false
	}
	return in.Method == "REPLY" || in.Method == "COUNTER" || in.Method == "REFRESH" || in.Method == "DECLINECOUNTER"
}

// IsBooking reports whether it is a booking.
func (in *Invitation) IsBooking() bool { return in != nil && in.Booking != "" }

// A Notice is one statement of how an event, or one occurrence of it, stands.
type Notice struct {
	Event
	Cancelled bool `json:"cancelled,omitempty"`
	// Declined says that the guest who sent this reply will not come.
	Declined bool `json:"declined,omitempty"`
	// Doubtful says that its time or its rule could not be read with certainty.
	Doubtful bool `json:"doubtful,omitempty"`
	// Of two notices the one with the higher Sequence holds, and then the one with the later Stamp.
	Sequence int       `json:"sequence,omitempty"`
	Stamp    time.Time `json:"stamp,omitzero"`
	// Organizer is an address, and SentBy that of whoever acts for it.
	Organizer string `json:"organizer,omitempty"`
	SentBy    string `json:"sent_by,omitempty"`

	// Reservation is a booking's number, and Guests are the names that it is under.
	Reservation string   `json:"reservation,omitempty"`
	Guests      []string `json:"guests,omitempty"`
	// Origin and Destination tell the legs of a journey apart.
	Origin      string `json:"origin,omitempty"`
	Destination string `json:"destination,omitempty"`
}
