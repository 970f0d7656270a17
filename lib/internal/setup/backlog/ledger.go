// Package backlog takes in what an input already holds as seen, so that only new messages notify.
package backlog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/intake/source"
	"github.com/judge/judge/lib/internal/plumbing/durable"
	"github.com/judge/judge/lib/internal/store"
)

// A Ledger knows which inputs have a backlog. What is unread in an input that judge has read
// before is new, and must not be marked as seen. The exception is an input that only a failed
// setup has read, so those of a setup are listed beside the state file until it succeeds.
type Ledger struct{ StatePath string }

// Begin returns those of the inputs in which all that is unread is backlog.
func (l Ledger) Begin(inputs []config.Location) (owed []config.Location, err error) {
	feeds, err := l.feedsInUse()
	if err != nil {
		return nil, err
	}
	var list strings.Builder
	for _, in := range inputs {
		name := source.NameOf(in)
		if !slices.ContainsFunc(feeds, func(feed store.Feed) bool { return covers(name, feed) }) {
			owed = append(owed, in)
			list.WriteString(name + "\n")
		}
	}
	err = os.MkdirAll(filepath.Dir(l.StatePath), 0o700)
	if err == nil {
		err = durable.WriteFile(l.listPath(), []byte(list.String()))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write beside the state file: %w; name another with --db", err)
	}
	return owed, nil
}

// End makes new all that comes from now on.
func (l Ledger) End() error { return durable.Remove(l.listPath()) }

func (l Ledger) listPath() string { return l.StatePath + ".backlog" }

// feedsInUse returns those that have been read by anything but a setup that failed.
func (l Ledger) feedsInUse() ([]store.Feed, error) {
	feeds, err := l.feeds()
	if err != nil {
		return nil, err
	}
	unfinished, begun, err := l.unfinished()
	if err != nil {
		return nil, err
	}
	// A read that ended long after the setup began either finished its backlog, or is a job
	// that the user has since set up by hand.
	const longAfter = time.Hour
	return slices.DeleteFunc(feeds, func(feed store.Feed) bool {
		wasRead := !feed.LastSuccess.IsZero() || feed.Committed != store.Position{}
		isListed := slices.ContainsFunc(unfinished, func(name string) bool { return covers(name, feed) })
		return !wasRead || (isListed && feed.LastSuccess.Sub(begun) < longAfter)
	}), nil
}

func (l Ledger) unfinished() (names []string, begun time.Time, err error) {
	info, err := os.Stat(l.listPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, begun, nil
	}
	if err != nil {
		return nil, begun, err
	}
	list, err := os.ReadFile(l.listPath())
	return strings.Split(string(list), "\n"), info.ModTime(), err
}

func (l Ledger) feeds() (feeds []store.Feed, err error) {
	state := store.New(l.StatePath)
	defer state.Close()
	err = state.View(func(tx *store.Tx) error {
		feeds = tx.Feeds()
		return nil
	})
	return feeds, err
}

// covers reports whether the input of this name reads a feed. A wildcard covers files that are gone, too.
func covers(name string, feed store.Feed) bool {
	matches, _ := filepath.Match(name, feed.Name) // a bad pattern is a plain name
	return feed.Name == name || (matches && !config.Location(name).IsURL())
}

// checkRead fails unless an input was read to its end. The exit code of judge-classify
// cannot tell, as that is also 1 for a bad record.
func (l Ledger) checkRead(in config.Location) error {
	feeds, err := l.feeds()
	if err != nil {
		return err
	}
	var present []string
	for _, path := range in.Expand() {
		present = append(present, source.NameOf(config.Location(path)))
	}
	feeds = slices.DeleteFunc(feeds, func(feed store.Feed) bool { return !slices.Contains(present, feed.Name) })
	isUnread := func(feed store.Feed) bool { return feed.Unfinished || !feed.FailingSince.IsZero() }
	if len(feeds) == 0 || slices.ContainsFunc(feeds, isUnread) {
		return errors.New("it was not read to its end")
	}
	return nil
}
