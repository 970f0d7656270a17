// Package place is the contract between package source, which keeps an input's
// position and health, and the packages that know where messages are kept, such
// as disk and imap.
package place

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/judge/judge/lib/internal/intake/format"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// A Place is where messages are kept: a path, or a mailbox on a server.
type Place interface {
	// Scan gives its Sink what is there beyond the Sink's position.
	Scan(context.Context) error
	// Wait returns when there may be more, or when the context ends.
	Wait(context.Context)
	Close()
}

// A Sink takes what a Place finds, and remembers how far it got.
type Sink interface {
	// Send passes an entry on, unless the same message was committed before.
	// It may hold the entry back until Flush.
	Send(context.Context, Entry) error
	Flush(context.Context) error

	// Position is how far the place has been read.
	Position() store.Position
	// Advance says that all before this position has been flushed or skipped.
	// It is stored only after all that was sent has been committed.
	Advance(store.Position)
	// Save writes to the state file now, and not only when the scan ends.
	Save() error

	// Seen reports, for each Entry.Name, whether this run or an earlier one has dealt with it.
	Seen(names []string) ([]bool, error)
}

// An Entry is a message, or the bad input that was found instead of one.
type Entry struct {
	format.Message
	Bad error
	// Name, if set, identifies the entry without its being read, as a file's name does.
	Name string
	// OutOfTurn says that the entry lies behind the position. Committing it moves no
	// position, and makes its Name, which has no colon, Seen.
	OutOfTurn bool
	// After, if set, is the position to store when the message is committed.
	After store.Position
	// Location, if set, is where a Checker finds the mail again.
	Location store.Location
	// OnSettled, if set, is called if neither this entry nor any before it in the
	// run had to be passed on. A later run can then safely start here.
	OnSettled func()
}

// IsPutAway reports whether a mail is in a folder such as Trash or Sent, where nothing
// waits for the user.
func (e *Entry) IsPutAway() bool {
	return e.HasFlag(triage.FlagDeleted) || e.HasFlag(triage.FlagJunk) ||
		e.HasFlag(triage.FlagDraft) || e.HasFlag(triage.FlagSent)
}

// Options are what every place is told.
type Options struct {
	// Name is the input's, as the user knows it.
	Name   string
	Format format.Options
	// Since, if set, is the time before which messages are skipped.
	Since time.Time
	// Tracked says that the input is resumed or followed, and not just read once.
	Tracked bool
	Follow  bool
	// Poll, if set, is how often a followed path is looked at, with no help from the system.
	Poll time.Duration

	Now func() time.Time
	// Warn is for what the user must hear, and Note for what only a person who
	// is watching needs to.
	Warn, Note func(string)
}

// TooOld reports whether a message that arrived at t is skipped. One with no time is kept.
func (o *Options) TooOld(t time.Time) bool {
	return !o.Since.IsZero() && !t.IsZero() && t.Before(o.Since)
}

// A StateError is a Sink's failure to use the state file. It ends the run,
// whereas a place that fails is tried again.
type StateError struct{ Err error }

func (e StateError) Error() string { return e.Err.Error() }
func (e StateError) Unwrap() error { return e.Err }

// IsStateError reports whether err is or wraps a StateError.
func IsStateError(err error) bool { return errors.As(err, new(StateError)) }

// A QuietError counts against an input's health, but the run does not report
// it. The user hears of it only if it lasts.
type QuietError struct{ Err error }

func (e QuietError) Error() string { return e.Err.Error() }

// Explain gives an error of the file system a remedy instead of its path.
func Explain(err error) error {
	path, ok := errors.AsType[*fs.PathError](err)
	if !ok {
		return err
	}
	if errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%w; let this user read it", path.Err)
	}
	return fmt.Errorf("%w; check the path", path.Err)
}

// IdentifyByPosition makes a message's position a part of its id, if it has neither
// an id nor a time: "disk full" on Tuesday is not a repeat of "disk full" on Monday.
func IdentifyByPosition(m *triage.Message, file, position string) {
	if m.ItemID == "" && m.ReceivedAt.IsZero() {
		m.ItemID = triage.Hash(m.From, m.Subject, m.Text, "", file, position)
	}
}
