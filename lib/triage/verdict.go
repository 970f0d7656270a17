package triage

import (
	"context"
	"slices"
	"time"
)

// MaxReason is the most characters that a verdict's reason has.
const MaxReason = 300

// A Verdict is a classifier's answer about one message.
type Verdict struct {
	Category string `json:"category"`
	// Action is the category's flag in the preset.
	Action bool `json:"action"`
	// PAction is the chance that the message needs action.
	PAction float64 `json:"p_action"`
	Unsure  bool    `json:"unsure"`
	Reason  string  `json:"reason"`
	// Priority is how soon the user is to hear of it. A message that surely needs
	// no action has none; for any other, none means Today.
	Priority Priority `json:"priority,omitempty"`
	// Due is when something must be done by: a date (2006-01-02), or RFC 3339.
	Due string `json:"due,omitempty"`
	// Event is set when the message names a date.
	Event *Occasion `json:"event,omitempty"`
	// Evidence is what counted besides the words.
	Evidence Evidence `json:"evidence,omitzero"`
	// Backend names what decided: a model backend, "local", "rule", "layout", "me" or
	// "correction".
	Backend string `json:"backend"`
	// Fallback is why the embedded classifier stood in for a model.
	Fallback string `json:"fallback,omitempty"`
	// FailedBackend stands for that model, its backend and its address.
	FailedBackend string `json:"failed_backend,omitempty"`
}

// IsOffline reports whether one of judge's own classifiers gave the verdict, and
// not a model, a rule or a correction.
func (v *Verdict) IsOffline() bool {
	return slices.Contains([]string{"local", "encoder", "me", "evidence", "layout"}, v.Backend)
}

// DueBy returns the instant at which the verdict's Due has passed, or the zero
// time. A date lasts to its end in zone.
func (v *Verdict) DueBy(zone *time.Location) time.Time {
	if v.Due == "" {
		return time.Time{}
	}
	if day, err := time.ParseInLocation(time.DateOnly, v.Due, zone); err == nil {
		return day.AddDate(0, 0, 1)
	}
	instant, _ := time.Parse(time.RFC3339, v.Due) // another program's "due" is no date to us
	return instant
}

// A Priority says how soon the user is to hear of a message.
type Priority string

// The priorities.
const (
	Now    Priority = "now"    // pushed at once, even in quiet hours
	Today  Priority = "today"  // pushed at once, outside quiet hours
	Digest Priority = "digest" // listed as pending, and never pushed
)

// Priorities lists them, the highest first.
func Priorities() []Priority { return []Priority{Now, Today, Digest} }

// An Occasion is the date, and perhaps the time, that a message speaks of.
type Occasion struct {
	Title string    `json:"title,omitempty"`
	Date  string    `json:"date,omitempty"` // 2006-01-02
	Time  string    `json:"time,omitempty"` // 15:04
	Start time.Time `json:"start,omitzero"` // set when Date and Time are
	End   time.Time `json:"end,omitzero"`
	// Clear means confirmed and still to come. In prose that takes exactly one date
	// and one time. Markup may also give whole days, a series or several events.
	Clear bool `json:"clear"`
}

// A Classifier judges one message. It may be called concurrently. Doubt is
// Verdict.Unsure; an error means that there is no verdict at all.
type Classifier interface {
	Classify(context.Context, Message) (Verdict, error)
}

// ClassifierFunc makes a function a Classifier.
type ClassifierFunc func(context.Context, Message) (Verdict, error)

// Classify calls f.
func (f ClassifierFunc) Classify(ctx context.Context, m Message) (Verdict, error) {
	return f(ctx, m)
}
