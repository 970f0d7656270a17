package source

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/judge/judge/lib/internal/intake/place"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// This file follows the mail of open items, and tells when the user has dealt with it.
//
// A mail that leaves one input may only have moved to another. So its leaving counts
// once every input has been read, and none has it. If it turns up later all the same,
// as when another process reads that input, the news is taken back.

const (
	// checkEvery is how often a followed feed that shows no change is checked. An item
	// may have been committed after the last one.
	checkEvery = time.Minute
	// retiredAfter is how long after its last success a feed still counts as watched.
	retiredAfter = 24 * time.Hour
)

// A watch has what the feeds of a Set have found out.
type watch struct {
	opts *Options

	mu    sync.Mutex
	feeds map[string]*watched // by key
}

type watched struct {
	// readAt is when its latest scan began, or zero if that failed or there was none.
	readAt     time.Time
	departures map[store.Copy]departure
}

// A departure is a copy's being deleted or gone.
type departure struct {
	by      triage.Closer
	noticed time.Time
}

// check looks for the mail of the open items in a feed that has just been scanned.
func (f *feed) check(ctx context.Context) error {
	checker, ok := f.place.(place.Checker)
	if !ok || f.watch == nil || (!checker.Changed() && time.Since(f.checkedAt) < checkEvery) {
		return nil
	}
	f.checkedAt = time.Now()
	var copies []store.Copy
	if err := f.view(func(tx *store.Tx) { copies = tx.CopiesIn(f.stored.Key) }); err != nil {
		return err
	}
	var fates []place.Fate
	if len(copies) > 0 {
		var err error
		fates, err = checker.Check(ctx, copies)
		if err != nil {
			return err
		}
	}
	var answered, unknown []store.Copy
	left := map[store.Copy]triage.Closer{}
	for i, fate := range fates {
		switch fate {
		case place.Answered:
			answered = append(answered, copies[i])
		case place.Deleted:
			left[copies[i]] = triage.ClosedByDeleted
		case place.Gone:
			left[copies[i]] = triage.ClosedByArchived
		case place.Unknown:
			unknown = append(unknown, copies[i])
		default:
		}
	}
	f.watch.noteDepartures(f.stored.Key, left)
	asAnswered := func(store.Copy) item.Closing { return item.Closing{By: triage.ClosedByAnswered} }
	if err := f.watch.report(answered, asAnswered); err != nil {
		return err
	}
	return f.watch.update(unknown, (*store.Tx).RemoveCopy)
}

// noteDepartures replaces those of a feed.
func (w *watch) noteDepartures(key string, left map[store.Copy]triage.Closer) {
	w.mu.Lock()
	defer w.mu.Unlock()
	feed := w.feeds[key]
	departures := map[store.Copy]departure{}
	for c, by := range left {
		d, known := feed.departures[c]
		if !known {
			d.noticed = time.Now()
		}
		d.by = by
		departures[c] = d
	}
	feed.departures = departures
}

// scanned notes how a feed's scan went, and reports the departures that this settles.
func (w *watch) scanned(key string, began time.Time, succeeded bool) error {
	if w == nil {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.feeds[key].readAt = time.Time{}
	if succeeded {
		w.feeds[key].readAt = began
	}
	settled := map[store.Copy]triage.Closer{}
	for _, feed := range w.feeds {
		for c, d := range feed.departures {
			if w.allReadSince(c.Feed, d.noticed) {
				settled[c] = d.by
				delete(feed.departures, c)
			}
		}
	}
	if len(settled) == 0 {
		return nil
	}
	return w.settle(settled)
}

// allReadSince reports whether every feed would have shown a mail that left one of them.
// A run that ends reads each once, and takes that to be at the same time.
func (w *watch) allReadSince(left string, noticed time.Time) bool {
	for key, feed := range w.feeds {
		tooEarly := w.opts.Follow && key != left && feed.readAt.Before(noticed)
		if feed.readAt.IsZero() || tooEarly {
			return false
		}
	}
	return true
}

// settle reports the items that have no copy left, and forgets the copies.
func (w *watch) settle(settled map[store.Copy]triage.Closer) error {
	var last, moved []store.Copy
	err := w.opts.State.View(func(tx *store.Tx) error {
		remains := func(c store.Copy) bool {
			_, hasLeft := settled[c]
			return !hasLeft && w.opts.Now().Sub(tx.Feed(c.Feed).LastSuccess) < retiredAfter
		}
		for c := range settled {
			if slices.ContainsFunc(tx.CopiesOf(c.Seq), remains) {
				moved = append(moved, c)
			} else {
				last = append(last, c)
			}
		}
		return nil
	})
	if err != nil {
		return place.StateError{Err: err}
	}
	// An item's mail closes those before it too, which would then have the wrong reason.
	slices.SortFunc(last, func(a, b store.Copy) int { return cmp.Compare(a.Seq, b.Seq) })
	if err := w.report(last, func(c store.Copy) item.Closing { return item.Closing{By: settled[c]} }); err != nil {
		return err
	}
	if err := w.update(moved, (*store.Tx).RemoveCopy); err != nil {
		return err
	}
	return w.update(last, func(tx *store.Tx, c store.Copy) {
		it, _ := tx.Item(c.Seq)
		switch {
		case !it.Open():
			tx.MarkDeparted(c.Seq)
		case settled[c] == triage.ClosedByArchived:
			tx.RemoveCopy(c) // a deleted one is still there, and may yet be expunged or restored
		}
	})
}

// report tells what has become of each copy. It names the item in what news gives.
func (w *watch) report(copies []store.Copy, news func(store.Copy) item.Closing) error {
	for chunk := range slices.Chunk(copies, store.PageItems) {
		var closings []item.Closing
		err := w.opts.State.View(func(tx *store.Tx) error {
			for _, c := range chunk {
				it, _ := tx.Item(c.Seq)
				closing := news(c)
				closing.Source = it.Source
				closing.ItemID = it.ItemID
				closings = append(closings, closing)
			}
			return nil
		})
		if err == nil {
			err = w.opts.Close(closings)
		}
		if err != nil {
			return place.StateError{Err: err}
		}
	}
	return nil
}

func (w *watch) update(copies []store.Copy, change func(*store.Tx, store.Copy)) error {
	if len(copies) == 0 {
		return nil
	}
	err := w.opts.State.Update(func(tx *store.Tx) error {
		for _, c := range copies {
			change(tx, c)
		}
		return nil
	})
	if err != nil {
		return place.StateError{Err: err}
	}
	return nil
}

// sightings are the mails of stored items that a feed has come across again. No later
// stage sees a repeat, so the feed itself notes where they now are.
type sightings struct{ open, back []store.Copy }

func (s *sightings) add(tx *store.Tx, f *feed, q *queued, it *item.Item) {
	if f.watch == nil || q.IsPutAway() {
		return
	}
	c := store.Copy{Feed: f.stored.Key, Location: q.Location, Seq: it.Seq}
	if !it.Open() {
		// An input that is new may be an archive, and what is in it has not come back.
		if tx.Departed(it.Seq) && !f.stored.LastSuccess.IsZero() {
			s.back = append(s.back, c)
		}
		return
	}
	// A copy with no location, as in an mbox, serves only to show that another has moved.
	known := tx.CopiesOf(it.Seq)
	if !slices.Contains(known, c) && (c.Location != 0 || len(known) > 0) {
		s.open = append(s.open, c)
	}
}

func (s *sightings) save(w *watch) error {
	if err := w.report(s.back, func(store.Copy) item.Closing { return item.Closing{Undone: true} }); err != nil {
		return err
	}
	return w.update(slices.Concat(s.open, s.back), func(tx *store.Tx, c store.Copy) {
		if it, _ := tx.Item(c.Seq); it.Open() {
			tx.AddCopy(c)
		}
	})
}
