package source

import (
	"cmp"
	"context"
	"errors"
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

const (
	// defaultPatience is how long a run waits for another to finish with a feed.
	defaultPatience = 10 * time.Second
	// saveEvery is how often a followed feed shows that it is alive.
	saveEvery = time.Minute
)

// A stateError is a failure of the state file. Unlike one of a place, it ends the run.
type stateError struct{ error }

func (e stateError) Unwrap() error { return e.error }

// An expected error counts against a feed's health, but is not reported by the run.
type expected struct{ error }

// newFeed makes the feed of the place at address. Two sources never share a
// position, since they do not share their messages.
func newFeed(p place, address, name string, opts *Options, results chan<- result) *feed {
	key := triage.Hash(address, cmp.Or(opts.Source, triage.DefaultSource))[:12]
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
		if err := f.noteHealth(explain(failure)); err != nil {
			return err
		}
		if reported = reported && failure != nil; failure != nil && !reported && !errors.As(failure, new(expected)) {
			reported = true
			_ = send(ctx, f.results, result{err: &triage.InputError{Name: f.name, Err: explain(failure)}}) // the loop looks at ctx
		}
		if !f.Follow {
			return nil
		}
	}
	return ctx.Err()
}

// claim makes this process the feed's only reader, and loads its position.
func (f *feed) claim(ctx context.Context) (ours bool, err error) {
	if f.State == nil {
		return true, nil
	}
	for began, told := time.Now(), false; ctx.Err() == nil; sleep(ctx, min(time.Since(began)/4+5*time.Millisecond, time.Second)) {
		err := f.State.Update(func(tx *store.Tx) error {
			stored := tx.Feed(f.stored.Key)
			if ours = stored.Reader == tx.Owner() || !tx.Alive(stored.Reader); ours {
				stored.Name, stored.Reader = f.stored.Name, tx.Owner()
				tx.PutFeed(stored)
				f.stored, f.at, f.fileID = stored, stored.Committed, tx.FileID()
			}
			return nil
		})
		if err != nil || ours {
			return err == nil, err
		}
		if time.Since(began) >= cmp.Or(f.patience, defaultPatience) && !told {
			if told = true; !f.Follow {
				f.Note(f.name + ": another run is reading it, so this one leaves it")
				return false, nil
			}
			f.Warn(f.name + ": another run is reading it; waiting for that to end")
		}
	}
	return false, ctx.Err()
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

// noteHealth records how a scan ended. A followed feed spares the disk while
// nothing but its position changes.
func (f *feed) noteHealth(failure error) error {
	now, s := f.Now(), &f.stored
	f.dirty = f.dirty || (failure == nil) != s.FailingSince.IsZero()
	if failure == nil {
		s.LastSuccess, s.FailingSince, s.LastError = now, time.Time{}, ""
	} else {
		s.FailingSince, s.LastError = cmp.Or(s.FailingSince, now), failure.Error()
	}
	if f.Follow && !f.dirty && time.Since(f.savedAt) < saveEvery {
		return nil
	}
	return f.save()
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
	return send(ctx, f.results, result{message: m})
}
