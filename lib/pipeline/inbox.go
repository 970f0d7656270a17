package pipeline

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/routing/inbox"
	"github.com/judge/judge/lib/internal/verdict/lesson"
	"github.com/judge/judge/lib/triage"
)

// An Inbox lists and changes the items of a state file, as the commands of judge-route
// do. Its methods may be called concurrently, and while pipelines run.
type Inbox struct {
	items inbox.Inbox
	// router has no channel. It is there for the calendar.
	router *Router
}

// NewInbox takes the options of the Router that stores the items. Of its destinations
// only the Calendar is used, whose entries follow corrections. Close it after use.
func NewInbox(opts RouteOptions) (*Inbox, error) {
	opts.Channels = nil
	opts.Output = nil
	r, err := NewRouter(opts)
	if err != nil {
		return nil, err
	}
	return &Inbox{router: r, items: inbox.Inbox{
		State: r.state, Preset: r.opts.Preset, Now: r.opts.Now, Me: r.me, ResolveOn: opts.ResolveOn,
		ReviewLapse: opts.ReviewLapse, NotifiedLapse: opts.NotifiedLapse,
	}}, nil
}

// Close releases the state file.
func (in *Inbox) Close() error { return in.router.Close() }

// A Ref names an item by its id or its Route.Handle. Source is needed only if several
// sources have the id.
type Ref struct{ Item, Source string }

// The causes for which an Inbox refuses a call, to be used with errors.Is.
var (
	ErrNotFound        error = &inbox.Error{Code: inbox.NotFound, Cause: "no such item"}
	ErrAmbiguous       error = &inbox.Error{Code: inbox.Ambiguous, Cause: "several sources have that id"}
	ErrUnknownCategory error = &inbox.Error{Code: inbox.UnknownCategory, Cause: "the preset has no such category"}
)

// A Filter narrows a list. A field that is zero takes all.
type Filter struct {
	Source, Category string
	Statuses         []triage.Status
	// Sender is any part of the sender's name or address.
	Sender string
	// Words must all be in the sender, the subject or the text, in any letter case.
	Words string
	// Since is the earliest time of receipt.
	Since time.Time
}

func (f Filter) internal() inbox.Filter {
	return inbox.Filter{
		Source: f.Source, Category: f.Category, Statuses: f.Statuses, Sender: f.Sender,
		Words: strings.Fields(f.Words), ReceivedSince: f.Since,
	}
}

// Pending yields one item for each open matter, the most pressing first. An error ends
// the list. An item that the loop goes past counts as shown, and so may lapse in time.
// The loop may change items.
func (in *Inbox) Pending(f Filter) iter.Seq2[triage.Record, error] {
	return records(in.items.Pending, f)
}

// List is Pending for the items of any status, the latest first. It changes nothing.
func (in *Inbox) List(f Filter) iter.Seq2[triage.Record, error] { return records(in.items.List, f) }

func records(list func(inbox.Filter, func(triage.Record) error) error, f Filter) iter.Seq2[triage.Record, error] {
	return func(yield func(triage.Record, error) bool) {
		errStopped := errors.New("the loop has ended")
		err := list(f.internal(), func(r triage.Record) error {
			if !yield(r, nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(triage.Record{}, err)
		}
	}
}

// Get returns an item's newest revision.
func (in *Inbox) Get(ref Ref) (triage.Record, error) { return in.items.Get(inbox.Ref(ref)) }

// Resolve closes an item's matter, and cancels what has not been sent. A handle leaves
// later revisions of the message open.
func (in *Inbox) Resolve(ref Ref) (triage.Record, error) { return in.items.Resolve(inbox.Ref(ref)) }

// Snooze takes an item's matter off the pending list until a time.
func (in *Inbox) Snooze(ref Ref, until time.Time) (triage.Record, error) {
	return in.items.Snooze(inbox.Ref(ref), until)
}

// Mute closes an item's matter, and keeps its later messages quiet.
func (in *Inbox) Mute(ref Ref) (triage.Record, error) { return in.items.Mute(inbox.Ref(ref)) }

// Reopen lists an item's matter again, without a push.
func (in *Inbox) Reopen(ref Ref) (triage.Record, error) { return in.items.Reopen(inbox.Ref(ref)) }

// Correct records an item's real category, which every Judge with this state file then
// gives to similar messages. The item joins or leaves the pending list to match. If
// only the calendar fails, the record is returned too, and that change stays owed.
func (in *Inbox) Correct(ctx context.Context, ref Ref, category string) (triage.Record, error) {
	r, err := in.items.Correct(inbox.Ref(ref), category, lesson.Alike)
	calendar := in.router.opts.Calendar
	if err != nil || calendar == nil {
		return r, err
	}
	isOwed := func(d triage.Delivery) bool { return d.Status == triage.Owed && d.Channel == calendar.Name }
	if !slices.ContainsFunc(r.Route.Deliveries, isOwed) {
		return r, nil
	}
	if err := in.router.Deliver(ctx); err != nil {
		return r, err
	}
	return in.Get(ref)
}
