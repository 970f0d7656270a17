package triage

import (
	"errors"
	"fmt"
	"time"
)

// An InputError is one piece of input that could not be used. The rest of the
// input is still good.
type InputError struct {
	Name string // the file or mailbox
	Line int    // from 1; 0 when the input has no lines
	Raw  []byte // the input itself, when it was small enough to keep
	Err  error  // the cause; it never quotes a message's text
	// Header is the row of column names, if Raw is a row of a table.
	Header []byte
}

func (e *InputError) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.Name, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.Name, e.Line, e.Err)
}

func (e *InputError) Unwrap() error { return e.Err }

// IsInputError reports whether err is or wraps an *InputError, so that the input
// which gave it can still be read on.
func IsInputError(err error) bool {
	_, ok := errors.AsType[*InputError](err)
	return ok
}

// A DeliveryError tells the outbox how a Notifier or Calendar failed. Any other
// error means "nothing was delivered; try again".
type DeliveryError struct {
	Err error // the cause; it never holds a secret
	// RetryAfter is how long the service asked us to wait.
	RetryAfter time.Duration
	// Permanent says that trying again is useless until somebody mends
	// something, such as a revoked token.
	Permanent bool
	// Unknown says that the request may have arrived, as after a timeout.
	Unknown bool
}

func (e *DeliveryError) Error() string { return e.Err.Error() }

func (e *DeliveryError) Unwrap() error { return e.Err }
