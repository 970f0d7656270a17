package source

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// A place is where a feed's messages are: on disk or on a server.
type place interface {
	// scan gives f what is there beyond f.at.
	scan(context.Context, *feed) error
	// wait returns when there may be more, or when ctx ends.
	wait(context.Context)
	close()
}

// A feed reads a place, and keeps its position and health in the state file.
// With no state file it keeps them only while it runs.
type feed struct {
	*Options
	place   place
	name    string // as the user gave it
	results chan<- result

	stored store.Feed
	fileID string
	// at is how far the place has been read, and owed is the position of the last
	// message sent. Once owed is committed, so can at be: between them lies only
	// what was skipped.
	at, owed store.Position
	// sent says that some message may not have been committed yet.
	sent bool

	handled map[string]bool // by this run
	done    []string        // names to save as done
	dirty   bool            // there is something to save soon
	savedAt time.Time
}

// A stateError is a failure of the state file. Unlike one of a place, it ends the run.
type stateError struct{ error }

func (e stateError) Unwrap() error { return e.error }

// addressOf is the same for every way of writing one input.
func addressOf(arg string) (string, error) {
	if !isURL(arg) {
		return filepath.Abs(arg)
	}
	a, err := parseAccount(arg)
	return a.String(), err
}

// feedKey keeps two sources from sharing a position, since they do not share
// their messages.
func feedKey(address, source string) string {
	return triage.Hash(address, cmp.Or(source, triage.DefaultSource))[:12]
}

func newFeed(p place, address, name string, opts *Options, results chan<- result) *feed {
	key := feedKey(address, opts.Source)
	return &feed{Options: opts, place: p, name: name, results: results, stored: store.Feed{Key: key, Name: address}, handled: map[string]bool{}}
}

func (f *feed) run(ctx context.Context) error {
	defer f.place.close()
	if ours, err := f.claim(ctx); !ours {
		return err
	}
	for reported := false; ctx.Err() == nil; f.place.wait(ctx) {
		failure := f.place.scan(ctx, f)
		if ctx.Err() != nil || errors.As(failure, new(stateError)) {
			return cmp.Or(ctx.Err(), failure)
		}
		failure = cmp.Or(explain(failure), f.unreadable())
		if err := f.noteHealth(failure); err != nil {
			return err
		}
		if failure == nil {
			reported = false
		} else if !reported && !errors.As(failure, new(expected)) {
			reported = true
			f.report(ctx, failure)
		}
		if !f.Follow {
			return nil
		}
	}
	return ctx.Err()
}

func (f *feed) report(ctx context.Context, failure error) {
	_ = send(ctx, f.results, result{err: &triage.InputError{Name: f.name, Err: failure}}) // it fails only when nobody listens
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

// save writes all that the feed knows but for what the route stage owns: the
// announcement of an outage, and the position of any message that was sent.
func (f *feed) save() error {
	done := f.done
	f.done, f.dirty, f.savedAt = nil, false, time.Now()
	if f.State == nil {
		f.stored.Committed = f.at
		return nil
	}
	err := f.State.Update(func(tx *store.Tx) error {
		current := tx.Feed(f.stored.Key)
		f.stored.Committed, f.stored.Announced = current.Committed, current.Announced
		if !f.owed.After(current.Committed) && f.at.After(current.Committed) {
			f.stored.Committed = f.at
		}
		tx.PutFeed(f.stored)
		for _, name := range done {
			tx.MarkDone(f.stored.Key, name)
		}
		return nil
	})
	if err != nil {
		return stateError{err}
	}
	return nil
}

func (f *feed) view(read func(*store.Tx)) error {
	if f.State == nil {
		return nil
	}
	err := f.State.View(func(tx *store.Tx) error {
		read(tx)
		return nil
	})
	if err != nil {
		return stateError{err}
	}
	return nil
}

// send hands on a message, whose commit will move the feed to this position.
func (f *feed) send(ctx context.Context, m triage.Message, after store.Position) error {
	if f.State != nil {
		m.Cursor = store.Cursor{FileID: f.fileID, Feed: f.stored.Key, Position: after}.String()
	}
	f.owed, f.sent = after, true
	f.noteInput(nil)
	return send(ctx, f.results, result{message: m})
}
