package triage

import (
	"context"
	"encoding/json"
)

// A Notification is what a person is told. Title and Body are plain text that
// holds other people's words, so a Notifier must not let them become markup.
type Notification struct {
	// Key is the same each time that this notification is tried.
	Key   string
	Title string
	Body  string
	// Urgent is set for the categories that pass through quiet hours.
	Urgent bool
	// MaybeRepeat says that an earlier try may have arrived.
	MaybeRepeat bool
	// Record is the JSON record with its verdict and route. For a digest it is
	// an object with the one field "digest".
	Record json.RawMessage

	// The rest is set only for a ButtonNotifier.

	// Link is a web address for a tap to open, or "".
	Link    string
	Buttons []Button
	// Slot is 16 hex digits, by which a notification that has buttons is withdrawn.
	Slot string
}

// A Notifier makes one attempt to send a notification, and returns the
// service's id for it, if there is one. See DeliveryError for failures.
type Notifier interface {
	Notify(context.Context, Notification) (deliveryID string, err error)
}

// NotifierFunc makes a function a Notifier.
type NotifierFunc func(context.Context, Notification) (string, error)

// Notify calls f.
func (f NotifierFunc) Notify(ctx context.Context, n Notification) (string, error) {
	return f(ctx, n)
}
