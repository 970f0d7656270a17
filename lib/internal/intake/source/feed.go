package source

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/judge/judge/lib/internal/intake/disk"
	"github.com/judge/judge/lib/internal/intake/place"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// A feed scans a place, and keeps its position and health in the state file. It
// is the place's sink. With no state file it keeps them only while it runs.
type feed struct {
	opts   *Options
	common place.Options
	place  place.Place
	// open makes the place, which then knows nothing but what the feed tells it.
	open func() (place.Place, error)
	// adopted are the names of files that an earlier release read as inputs of their own.
	adopted []string
	results chan<- result
	// expectEvery, if set, is how long the feed may have nothing new.
	expectEvery time.Duration

	stored  store.Feed
	history disk.History // the part of stored that a path on disk keeps up
	// fileID and timeline are those of the state file that stored is from.
	fileID   string
	timeline store.Timeline
	// timelineSeen is when the state file was last found to be on that timeline.
	timelineSeen time.Time

	// position is how far the place has been read, and lastSent is where the last
	// message that was sent ends. Only skipped input lies between them, so position
	// may be stored as soon as lastSent has been committed.
	position store.Position
	lastSent store.Position
	// sentAny says that this run has sent a message, which may not be committed yet.
	sentAny bool
	sent    store.Sent

	batch   batch
	handled map[string]bool // names and identities that this run has dealt with
	done    []string        // those of them to save, so that later runs pass them too
	dirty   bool            // there is something to save when the scan ends
	savedAt time.Time
	heard   bool // this scan has found something new

	watch     *watch // nil unless changes are reported
	checkedAt time.Time
}

// feedKey keeps two sources from sharing a position, since they do not share
// their messages.
func feedKey(address, source string) string {
	const length = 12
	return triage.Hash(address, cmp.Or(source, triage.DefaultSource))[:length]
}

// newFeed returns a feed that has no place yet.
func newFeed(address, name string, opts *Options, results chan<- result) *feed {
	f := &feed{opts: opts, common: opts.forPlace(name), results: results, handled: map[string]bool{}}
	f.load(store.Feed{Key: feedKey(address, opts.Source), Name: address})
	return f
}

// load starts from what the state file says.
func (f *feed) load(stored store.Feed) {
	f.stored = stored
	f.position = stored.Committed
	f.sent = store.Sent{After: stored.Passed}
	f.history = disk.History{
		Key:        stored.Key,
		Committed:  stored.Committed,
		ReadBefore: !stored.LastSuccess.IsZero(),
		Files:      stored.Files,
		Modified:   stored.Modified,
		Reported:   stored.Reported,
		Gaps:       stored.Gaps,
		HasEmpty:   stored.HasEmpty,
	}
}

// read claims the feed and scans it, again and again if it is followed.
func (f *feed) read(ctx context.Context, caughtUp func()) error {
	defer f.place.Close()
	if ours, err := f.claim(ctx, caughtUp); !ours {
		return err
	}
	reported := false // an outage is reported once, however many scans it lasts
	for ctx.Err() == nil {
		began := time.Now()
		failure := f.place.Scan(ctx)
		f.batch = batch{} // what a failed scan left unflushed, the next one finds again
		if failure == nil {
			failure = f.check(ctx)
		}
		if ctx.Err() != nil || place.IsStateError(failure) {
			return cmp.Or(ctx.Err(), failure)
		}
		failure = cmp.Or(place.Explain(failure), f.unreadable(), f.silence())
		if err := f.noteHealth(failure); err != nil {
			return err
		}
		// A log that is failing holds no mail all the same.
		if err := f.watch.scanned(f.stored.Key, began, failure == nil || len(f.history.Files) > 0); err != nil {
			return err
		}
		caughtUp()
		if failure == nil {
			reported = false
		} else if !reported && !errors.As(failure, new(place.QuietError)) {
			reported = true
			f.report(ctx, failure)
		}
		if !f.opts.Follow {
			return nil
		}
		f.place.Wait(ctx)
		if f.isLeftBehind() {
			return errReplaced
		}
	}
	return ctx.Err()
}

func (f *feed) report(ctx context.Context, failure error) {
	bad := &triage.InputError{Name: f.common.Name, Err: failure}
	_ = send(ctx, f.results, result{err: bad}) // it fails only when nobody listens
}

// Position implements place.Sink.
func (f *feed) Position() store.Position { return f.position }

// Advance implements place.Sink.
func (f *feed) Advance(to store.Position) {
	f.position = to
	if to.After(f.stored.Furthest) {
		f.stored.Furthest = to
		f.hear()
	}
}

// History implements disk.Sink.
func (f *feed) History() *disk.History { return &f.history }

// TooOld implements disk.Sink.
func (f *feed) TooOld(arrived time.Time) bool { return f.common.TooOld(arrived) }

// SendNew implements disk.Sink. The message's cursor moves the stored position
// when a later stage commits it.
func (f *feed) SendNew(ctx context.Context, e place.Entry) error {
	if e.Bad != nil {
		return send(ctx, f.results, result{err: e.Bad})
	}
	return f.sendMessage(ctx, &e, f.cursorOf(&e))
}

func (f *feed) cursorOf(e *place.Entry) store.Cursor {
	cursor := store.Cursor{FileID: f.fileID, Timeline: f.timeline, Feed: f.stored.Key, Position: e.After}
	if e.OutOfTurn {
		cursor = store.Cursor{FileID: f.fileID, Timeline: f.timeline, Feed: store.OutOfTurn(f.stored.Key, e.Name)}
	}
	if !e.IsPutAway() {
		cursor.Location = e.Location
	}
	return cursor
}

func (f *feed) sendMessage(ctx context.Context, e *place.Entry, cursor store.Cursor) error {
	m := e.Message.Message
	m.Source = cmp.Or(m.Source, f.opts.Source)
	if f.opts.State != nil {
		m.Cursor = cursor.String()
	}
	if !e.OutOfTurn {
		f.lastSent = e.After
	}
	f.sentAny = true
	f.Count(nil)
	return send(ctx, f.results, result{message: m})
}

// Save implements place.Sink. It leaves alone what the route stage writes: the
// announcements of outages and gaps, and the position of any message that was sent.
func (f *feed) Save() error {
	f.stored.Files = f.history.Files
	f.stored.Modified = f.history.Modified
	f.stored.Reported = f.history.Reported
	f.stored.HasEmpty = f.history.HasEmpty
	f.stored.Gaps = f.history.Gaps
	if f.opts.State == nil {
		f.stored.Committed = f.position
	} else if err := f.opts.State.Update(f.write); err != nil {
		return place.StateError{Err: err}
	}
	f.history.Committed = f.stored.Committed
	f.history.Changed = false
	f.done = nil
	f.dirty = false
	f.savedAt = time.Now()
	return nil
}

func (f *feed) write(tx *store.Tx) error {
	if err := f.checkTimeline(tx); err != nil {
		return err
	}
	current := tx.Feed(f.stored.Key)
	f.stored.Committed = current.Committed
	f.stored.Passed = current.Passed
	f.stored.Announced = current.Announced
	f.stored.GapsAnnounced = current.GapsAnnounced
	allCommitted := !f.lastSent.After(current.Committed)
	if allCommitted && f.position.After(current.Committed) {
		f.stored.Committed = f.position
	}
	f.sent = tx.Pass(&f.stored, f.sent)
	allRouted := allCommitted && len(f.sent.Names) == 0 // a Maildir's positions are all the same
	f.stored.Unrouted = f.unrouted(current.Unrouted, allRouted)
	tx.PutFeed(f.stored)
	for _, name := range f.done {
		tx.MarkDone(f.stored.Key, name)
	}
	tx.KeepSent(f.stored.Key, f.sent)
	return nil
}

// view reads the state file, if there is one.
func (f *feed) view(read func(*store.Tx)) error {
	if f.opts.State == nil {
		return nil
	}
	err := f.opts.State.View(func(tx *store.Tx) error {
		read(tx)
		return f.checkTimeline(tx)
	})
	if err != nil {
		return place.StateError{Err: err}
	}
	return nil
}
