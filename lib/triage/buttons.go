package triage

import (
	"context"
	"time"
)

// A ButtonNotifier is a Notifier that shows a notification's Buttons and Link, and learns
// which buttons were pressed. It need not trust what it is told: the Router checks each token.
type ButtonNotifier interface {
	Notifier
	// Collect hands the next page of presses to take, and lets the service forget them only if
	// that succeeds. cursor is that of the last page taken. With a wait above zero it waits
	// about so long for something to arrive. It is no fault if a press comes twice.
	Collect(ctx context.Context, cursor string, wait time.Duration, take TakePresses) error
	// Withdraw clears the notification that has the Slot of n, or puts n in its place.
	// deliveryID is what Notify returned, or "" if that is not known. A notification
	// that is gone already is no error.
	Withdraw(ctx context.Context, deliveryID string, n Notification) error
}

// A Button is shown under a notification. Its Token is at most 64 bytes of ASCII.
type Button struct {
	Label string
	Token string
}

// A Press is what claims to be the press of a button.
type Press struct {
	Token string
	// Age is how long ago it was made, if the service says.
	Age time.Duration
	// Stranger says that it was made by somebody who may not act for the user.
	Stranger bool
}

// A PressPage is a bounded part of what a service holds, oldest first.
type PressPage struct {
	Presses []Press
	Cursor  string
	// More says that the service may have more at once.
	More bool
}

// TakePresses commits a page. For each press it returns a few words for whoever made it,
// or "" if it deserves none.
type TakePresses func(PressPage) (answers []string, err error)
