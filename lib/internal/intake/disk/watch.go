package disk

import (
	"context"
	"os"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/judge/judge/lib/internal/plumbing/clock"
)

// A watcher waits for a path to change. The kernel tells it at once where it
// can; a slow poll catches the rest, such as a write over NFS.
type watcher struct {
	events  *fsnotify.Watcher
	watched os.FileInfo // nil while the kernel is not watching
}

const (
	slowPoll = time.Second
	fastPoll = 10 * time.Millisecond
)

func (w *watcher) wait(ctx context.Context, path string) {
	info, err := os.Stat(path)
	unwatched := err == nil && (w.watched == nil || !os.SameFile(info, w.watched))
	if unwatched && w.watch(path, info) {
		return // it may have changed before the watch began
	}
	if err != nil || w.watched == nil {
		w.watched = nil
		poll(ctx, path)
		return
	}
	select {
	case event := <-w.events.Events:
		if event.Name == path && event.Has(fsnotify.Remove|fsnotify.Rename) {
			w.watched = nil // the watch has ended, and the next file may get the same inode
		}
	case <-w.events.Errors: //nolint:errcheck // whatever it is, watching afresh mends it
		w.watched = nil
	case <-time.After(slowPoll):
	case <-ctx.Done():
	}
}

func (w *watcher) watch(path string, info os.FileInfo) bool {
	w.watched = nil
	if w.events == nil {
		events, err := fsnotify.NewWatcher()
		if err != nil {
			return false // a user may have only so many, and polling will do
		}
		w.events = events
	}
	for _, old := range w.events.WatchList() {
		_ = w.events.Remove(old) // it may have ended by itself
	}
	if w.events.Add(path) == nil {
		w.watched = info
	}
	return w.watched != nil
}

// poll stands in for the kernel, as when the path is missing.
func poll(ctx context.Context, path string) {
	began := time.Now()
	was := stampOf(path)
	for time.Since(began) < slowPoll && ctx.Err() == nil && stampOf(path) == was {
		_ = clock.Sleep(ctx, fastPoll)
	}
}

func (w *watcher) close() {
	if w.events != nil {
		w.events.Close()
	}
}
