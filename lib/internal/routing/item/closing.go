package item

import "github.com/judge/judge/lib/triage"

// A Closing is the news that the user has dealt with an item's mail in their mailbox.
type Closing struct {
	Source, ItemID string
	// By is ClosedByAnswered, ClosedByDeleted or ClosedByArchived.
	By triage.Closer
	// Undone takes such news back, and has no By: the mail is in a watched input after all.
	Undone bool
}
