package source

import (
	"context"
	"errors"
	"time"

	"github.com/judge/judge/lib/internal/intake/disk"
	"github.com/judge/judge/lib/internal/store"
)

// A backup that is put back lacks the messages since it was made, which a running feed
// takes for dealt with. So the feed forgets all that it knows, and starts again from what
// the file now says.

var errReplaced = errors.New("the state file was replaced")

// lookEvery is how often an idle feed looks whether that has happened.
const lookEvery = time.Second

func (f *feed) run(ctx context.Context, caughtUp func()) error {
	for {
		err := f.read(ctx, caughtUp)
		if !errors.Is(err, errReplaced) {
			return err
		}
		f.opts.Note(f.common.Name + ": the state file was replaced, so it is read from where that says")
		if err := f.forget(); err != nil {
			return err
		}
	}
}

func (f *feed) checkTimeline(tx *store.Tx) error {
	if tx.Timeline() != f.timeline {
		return errReplaced
	}
	f.timelineSeen = time.Now()
	return nil
}

// isLeftBehind passes over any other fault of the state file, which may be mended
// before the feed has anything to save.
func (f *feed) isLeftBehind() bool {
	return time.Since(f.timelineSeen) >= lookEvery && errors.Is(f.view(func(*store.Tx) {}), errReplaced)
}

// forget leaves the feed as it was before it was first claimed.
func (f *feed) forget() (err error) {
	blank := store.Feed{Key: f.stored.Key, Name: f.stored.Name}
	*f = feed{
		opts: f.opts, common: f.common, results: f.results, open: f.open, adopted: f.adopted,
		expectEvery: f.expectEvery, watch: f.watch, handled: map[string]bool{},
	}
	f.load(blank)
	if f.watch != nil {
		f.watch.noteDepartures(blank.Key, nil)
	}
	f.place, err = f.open()
	if log, ok := f.place.(*disk.Disk); ok {
		for _, name := range f.adopted {
			log.Adopt(name)
		}
	}
	return err
}
