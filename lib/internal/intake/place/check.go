package place

import (
	"context"
	"slices"

	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// A Checker is a Place that can tell what has become of the mail that it gave.
type Checker interface {
	// Changed reports whether the last Scan may have come after a change.
	Changed() bool
	// Check follows a Scan that succeeded. It returns the fate of each copy.
	// If it cannot be sure that one is gone, it is not.
	Check(context.Context, []store.Copy) ([]Fate, error)
}

// A Fate is what has become of a mail.
type Fate uint8

// The fates.
const (
	Unchanged Fate = iota
	Answered
	Deleted
	// Gone is that of a mail that was moved away or expunged, which look alike.
	Gone
	// Unknown is that of a mail whose mailbox was rebuilt, so that its location means nothing.
	Unknown
)

// FateOf returns the fate of a mail that is still there, with these flags.
func FateOf(flags []string) Fate {
	switch {
	case slices.Contains(flags, triage.FlagDeleted):
		return Deleted
	case slices.Contains(flags, triage.FlagAnswered):
		return Answered
	}
	return Unchanged
}
