// Package intaketest runs inputs through a source.Set, for the tests of the intake packages.
package intaketest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/intake/source"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/routing/inbox"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// A Rig runs inputs against one state file, and plays the route stage.
type Rig struct {
	testing.TB
	dir, db string
	Args    []string
	Opts    source.Options
	// Pending commits each message as an item that waits for the user.
	Pending bool

	mu       sync.Mutex
	Warnings []string
}

// New returns a Rig that resumes these files of a new directory.
func New(t testing.TB, names ...string) *Rig {
	r := &Rig{TB: t, dir: t.TempDir(), db: filepath.Join(t.TempDir(), "judge.db")}
	warn := func(text string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.Warnings = append(r.Warnings, text)
	}
	r.Opts = source.Options{Layout: record.Layout{Zone: time.UTC}, Resume: true, Now: time.Now,
		Warn: warn, Note: warn}
	for _, name := range names {
		r.Args = append(r.Args, r.Path(name))
	}
	return r
}

// Check ends the test on an error.
func (r *Rig) Check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// Path returns that of a file in the Rig's directory.
func (r *Rig) Path(name string) string { return filepath.Join(r.dir, name) }

// Write replaces a file.
func (r *Rig) Write(name, text string) {
	r.Helper()
	r.Check(os.MkdirAll(filepath.Dir(r.Path(name)), 0o700))
	r.Check(os.WriteFile(r.Path(name), []byte(text), 0o600))
}

// Append adds to a file.
func (r *Rig) Append(name, text string) {
	r.Helper()
	f, err := os.OpenFile(r.Path(name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	r.Check(err)
	_, err = f.WriteString(text)
	r.Check(errors.Join(err, f.Close()))
}

// Rename moves a file.
func (r *Rig) Rename(from, to string) { r.Check(os.Rename(r.Path(from), r.Path(to))) }

// CopyTruncate rotates as logrotate's copytruncate does.
func (r *Rig) CopyTruncate(from, to string) {
	data, err := os.ReadFile(r.Path(from))
	r.Check(err)
	r.Write(to, string(data))
	r.Check(os.Truncate(r.Path(from), 0))
}

// A Result is a message, or the error in its place.
type Result struct {
	Message triage.Message
	Err     error
}

// Set returns what the run reads.
func (r *Run) Set() *source.Set { return r.set }

// A Run is one process's Set.
type Run struct {
	*Rig
	set   *source.Set
	state *store.Store
}

// Start opens the inputs, as a new process would.
func (r *Rig) Start() *Run {
	r.Helper()
	opts := r.Opts
	opts.State = store.New(r.db)
	opts.Close = inbox.Inbox{State: opts.State, Now: opts.Now}.Close
	set, err := source.Open(source.Args(r.Args), opts)
	r.Check(err)
	started := &Run{Rig: r, set: set, state: opts.State}
	r.Cleanup(started.End)
	return started
}

// End is the exit of the process.
func (r *Run) End() { r.Check(errors.Join(r.set.Close(), r.state.Close())) }

// Take returns the next n results, or all of them if n is negative.
func (r *Run) Take(n int) (results []Result) {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Minute)
	defer cancel()
	for ; n != 0; n-- {
		m, err := r.set.Next(ctx)
		if errors.Is(err, io.EOF) {
			break
		}
		if !triage.IsInputError(err) {
			r.Check(err)
		}
		results = append(results, Result{Message: m, Err: err})
	}
	return results
}

// Drain keeps a followed feed going, and drops what it gives, until the run ends.
func (r *Run) Drain() {
	for {
		if _, err := r.set.Next(r.Context()); err != nil && !triage.IsInputError(err) {
			return
		}
	}
}

// ExpectNext expects and commits the next results of a followed feed.
func (r *Run) ExpectNext(want ...string) {
	r.Helper()
	r.Commit(r.Expect(r.Take(len(want)), want...))
}

// Read is a run whose output is lost.
func (r *Rig) Read(want ...string) []Result {
	r.Helper()
	run := r.Start()
	defer run.End()
	return r.Expect(run.Take(-1), want...)
}

// Route is a run whose output is committed.
func (r *Rig) Route(want ...string) []Result {
	r.Helper()
	return r.Commit(r.Read(want...))
}

// Expect compares texts. "!words" stands for an error that has these words.
func (r *Rig) Expect(results []Result, want ...string) []Result {
	r.Helper()
	var got []string
	for _, result := range results {
		if result.Err != nil {
			got = append(got, "!"+result.Err.Error())
		} else {
			got = append(got, result.Message.Text)
		}
	}
	matches := func(got, want string) bool {
		bothErrors := strings.HasPrefix(got, "!") && strings.HasPrefix(want, "!")
		return got == want || (bothErrors && strings.Contains(got, want[1:]))
	}
	if !slices.EqualFunc(got, want, matches) {
		r.Fatalf("got  %.200q\nwant %.200q", got, want)
	}
	return results
}

// ExpectFlags compares each message's flags, joined by spaces.
func (r *Rig) ExpectFlags(results []Result, want ...string) {
	r.Helper()
	var got []string
	for _, result := range results {
		got = append(got, strings.Join(result.Message.Flags, " "))
	}
	if !slices.Equal(got, want) {
		r.Errorf("flags %q, want %q", got, want)
	}
}

// Commit stores the messages and their cursors, as the route stage does.
func (r *Rig) Commit(results []Result) []Result {
	r.Helper()
	r.Check(store.New(r.db).Update(func(tx *store.Tx) error {
		for _, result := range results {
			m := result.Message
			if result.Err != nil {
				continue
			}
			m.Identify()
			it, match := tx.Find(m.Source, m.ItemID, m.Revision)
			if match != store.Repeat {
				it = item.New(&m)
				it.Status = triage.Dismissed
				it.Decision = triage.Dismiss
				if r.Pending {
					it.Status = triage.InReview
					it.Decision = triage.Review
				}
				tx.Put(&it)
			}
			tx.Locate(&it, m.Cursor)
			cursor, ok := store.ParseCursor(m.Cursor)
			if err := tx.CheckCursor(cursor); !ok || err != nil {
				return fmt.Errorf("cursor %q: %w", m.Cursor, err)
			}
			tx.Advance(cursor)
		}
		return nil
	}))
	return results
}

// Closers returns what closed each item, in their order, with "open" for one that is not.
func (r *Rig) Closers() string {
	var closers []string
	r.Check(store.New(r.db).View(func(tx *store.Tx) error {
		for it := range tx.Items(0) {
			closers = append(closers, string(cmp.Or(it.ResolvedBy, "open")))
		}
		return nil
	}))
	return strings.Join(closers, " ")
}

// ExpectClosers compares Closers.
func (r *Rig) ExpectClosers(want string) {
	r.Helper()
	if got := r.Closers(); got != want {
		r.Fatalf("the items are %.300q, want %.300q", got, want)
	}
}

// Feed returns what the state file says of the first input.
func (r *Rig) Feed() (feed store.Feed) {
	r.Check(store.New(r.db).View(func(tx *store.Tx) error {
		if feeds := tx.Feeds(); len(feeds) > 0 {
			feed = feeds[0]
		}
		return nil
	}))
	return feed
}

// ChangeFeed edits what the state file says of the first input.
func (r *Rig) ChangeFeed(change func(*store.Feed)) {
	feed := r.Feed()
	change(&feed)
	r.Check(store.New(r.db).Update(func(tx *store.Tx) error {
		tx.PutFeed(feed)
		return nil
	}))
}

// Records returns JSON Lines with these texts.
func Records(texts ...string) (lines string) {
	for _, text := range texts {
		lines += fmt.Sprintf("{\"text\":%q}\n", text)
	}
	return lines
}

// Mail returns a mail with this text.
func Mail(text string) string {
	return fmt.Sprintf("Message-ID: <%x@example.org>\nFrom: Bo <bo@example.org>\nSubject: Hello\n\n%s\n", text, text)
}

// Mbox returns an mbox of mails with these texts.
func Mbox(texts ...string) (mbox string) {
	for _, text := range texts {
		mbox += "From bo@example.org Mon Jan  4 09:00:00 2027\n" + Mail(text) + "\n"
	}
	return mbox
}

// Numbered returns texts that all differ.
func Numbered(from, to int) (texts []string) {
	for i := from; i < to; i++ {
		texts = append(texts, fmt.Sprintf("message %d", i))
	}
	return texts
}

// Mapped applies f to each text.
func Mapped(texts []string, f func(string) string) (out []string) {
	for _, text := range texts {
		out = append(out, f(text))
	}
	return out
}
