// Package source reads messages from files, stdin, Maildirs and IMAP mailboxes.
//
// An input that is read once is a stream. One that is resumed or followed is a
// feed: each of its messages carries a cursor, and the feed's place in the state
// file moves only when a later stage has committed that message.
//
// Packages disk and imap know where messages are kept, and package format how
// they are written.
package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/intake/disk"
	"github.com/judge/judge/lib/internal/intake/format"
	"github.com/judge/judge/lib/internal/intake/imap"
	"github.com/judge/judge/lib/internal/intake/place"
	"github.com/judge/judge/lib/internal/plumbing/table"
	"github.com/judge/judge/lib/internal/plumbing/textenc"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// Options say how to read. Stdin, Now, Warn, Note and Layout.Zone are required.
type Options struct {
	Stdin       io.Reader
	Layout      record.Layout
	RecordsPath string
	// Lines takes each line of a file as the text of a message.
	Lines bool
	// Encoding is that of JSON, tables and lines with no byte-order mark.
	Encoding textenc.Encoding
	// KeepHeaders names more of a mail's headers to keep.
	KeepHeaders []string
	Tables      table.Settings
	// Skipped, if set, counts the records that are no messages, such as receipts.
	Skipped *atomic.Int64
	// Since skips the messages that are known to be older.
	Since time.Time
	// SinceSpan is set if Since was given as so long ago. A resumed input then keeps
	// the Since of its first run with that span.
	SinceSpan time.Duration
	// Source is the one that a later stage gives to messages that have none.
	Source string
	IMAP   config.IMAP

	// Resume starts where State says that the last run ended. Follow does so
	// too, if there is a State, and then waits for more.
	Resume, Follow bool
	State          *store.Store
	// Poll is as in place.Options.
	Poll time.Duration
	// AckPrinted makes Flushed do the committing.
	AckPrinted bool
	// Trial says that nothing is to be committed, so health does not expect it.
	Trial bool
	// Close, if set, is told when the user has dealt with the mail of open items in
	// State. It may be told again for as long as an item stays open. Its error ends the Set.
	Close func([]item.Closing) error

	Now func() time.Time
	// Warn is for what the user must hear, and Note for what only a person who
	// is watching needs to.
	Warn, Note func(string)

	// Patience is how long a run waits for another that has the same input. Timeout
	// and Idle are as in imap.Settings. For each, 0 is the default.
	Patience, Timeout, Idle time.Duration
}

func (o *Options) tracked() bool { return o.Resume || o.Follow }

func (o *Options) forPlace(name string) place.Options {
	return place.Options{
		Name: name,
		Format: format.Options{
			Layout:      o.Layout,
			RecordsPath: o.RecordsPath,
			Lines:       o.Lines,
			Encoding:    o.Encoding,
			KeepHeaders: o.KeepHeaders,
			Tables:      o.Tables,
			Warn:        o.Warn,
			Skipped:     o.Skipped,
		},
		Since:   o.Since,
		Tracked: o.tracked(),
		Follow:  o.Follow,
		Poll:    o.Poll,
		Now:     o.Now,
		Warn:    o.Warn,
		Note:    o.Note,
	}
}

// A Set is a triage.Source over several inputs: in turn, or all at once when
// they are followed. Sent mail comes first. An input that fails is a
// *triage.InputError, and the rest go on.
type Set struct {
	opts Options

	// With no feeds, Next reads the streams itself, which is the fast way.
	streams []*stream
	tasks   []task

	start   sync.Once
	results chan result
	ctx     context.Context
	stop    context.CancelFunc
	feeds   sync.WaitGroup

	acks  acks
	watch watch
}

// readAhead is how many results may wait for Next.
const readAhead = 16

// A result is a message, or the error in its place.
type result struct {
	message triage.Message
	err     error
}

// Open returns the Set of these inputs. It reads no message yet, so its errors are wrong usage.
func Open(inputs []Input, opts Options) (*Set, error) {
	if !opts.tracked() {
		opts.State = nil
	}
	s := &Set{opts: opts, results: make(chan result, readAhead)}
	s.watch = watch{opts: &s.opts, feeds: map[string]*watched{}}
	s.ctx, s.stop = context.WithCancel(context.Background())
	logs := logsOf(inputs, opts)
	feeds := map[string]*feed{} // by key; one that is named twice has only one position
	for i, in := range inputs {
		own, err := in.options(opts)
		if err != nil {
			return nil, err
		}
		f, err := s.feedFor(cmp.Or(logs[i], in.Arg), own)
		switch {
		case err != nil:
			return nil, err
		case f == nil && in.ExpectEvery != 0:
			return nil, fmt.Errorf("inputs: %s is a pipe, whose silence is not watched; leave out expect_every", in.Arg)
		case f == nil:
			s.addStream(in.Arg, own)
			continue
		case !opts.tracked() || feeds[f.stored.Key] == nil:
			feeds[f.stored.Key] = f
			s.addFeed(f)
		}
		f = feeds[f.stored.Key]
		f.expectEvery = cmp.Or(f.expectEvery, in.ExpectEvery)
		if log, ok := f.place.(*disk.Disk); ok && logs[i] != "" {
			log.Adopt(in.Arg)
			f.adopted = append(f.adopted, in.Arg)
		}
	}
	if len(feeds) > 0 || opts.Follow {
		s.streams = nil
	} else {
		s.tasks = nil
		sentFirst(s.streams, func(st *stream) bool { return isSentPath(st.arg) })
	}
	return s, nil
}

// feedFor returns nil for an input that is a stream.
func (s *Set) feedFor(arg string, opts *Options) (*feed, error) {
	if isURL(arg) {
		return s.urlFeed(arg, opts)
	}
	info, err := os.Stat(arg)
	isDir := err == nil && info.IsDir()
	isPipe := arg == stdinArg || (err == nil && !isDir && !info.Mode().IsRegular())
	if isPipe && s.opts.Resume && !s.opts.Follow {
		return nil, errors.New("--resume needs a file, a Maildir or a mailbox, " +
			"since a pipe has no place to come back to; name one, list it under \"inputs\" in the config, " +
			"or leave out --resume")
	}
	if isPipe || (!s.opts.tracked() && !isDir) {
		return nil, nil
	}
	path, err := addressOf(arg)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", arg, err)
	}
	f := newFeed(path, arg, opts, s.results)
	f.open = func() (place.Place, error) { return disk.New(path, f, f.common), nil }
	f.place, err = f.open()
	return f, err
}

func (s *Set) addStream(arg string, opts *Options) {
	st := newStream(arg, opts)
	s.streams = append(s.streams, st)
	pump := func(ctx context.Context, caughtUp func()) error {
		if s.opts.Follow {
			caughtUp() // it is a pipe, which may stay silent for ever
		}
		return st.pump(ctx, s.results)
	}
	s.tasks = append(s.tasks, task{run: pump, isSent: isSentPath(arg)})
}

// addFeed makes Close wait for the feed. It cannot wait for a stream, whose read
// may never return.
func (s *Set) addFeed(f *feed) {
	if s.opts.State != nil && s.opts.Close != nil {
		f.watch = &s.watch
		s.watch.feeds[f.stored.Key] = &watched{}
	}
	s.feeds.Add(1)
	t := task{run: func(ctx context.Context, caughtUp func()) error {
		defer s.feeds.Done()
		return f.run(ctx, caughtUp)
	}}
	t.mailbox, _ = f.place.(*imap.Mailbox)
	t.isSent = t.mailbox == nil && isSentPath(f.stored.Name)
	s.tasks = append(s.tasks, t)
}

// Next implements triage.Source.
func (s *Set) Next(ctx context.Context) (triage.Message, error) {
	for len(s.streams) > 0 {
		m, err := s.streams[0].next()
		if !errors.Is(err, io.EOF) {
			return m, err
		}
		s.streams = s.streams[1:]
	}
	s.start.Do(func() { go s.runTasks() })
	select {
	case r, more := <-s.results:
		if !more {
			r.err = io.EOF
		}
		return r.message, r.err
	case <-ctx.Done():
		return triage.Message{}, ctx.Err()
	}
}

func send(ctx context.Context, results chan<- result, r result) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case results <- r:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Close stops the reading.
func (s *Set) Close() error {
	s.stop()
	started := true
	s.start.Do(func() {
		started = false
		close(s.results)
	})
	if started && s.opts.tracked() {
		s.feeds.Wait()
	}
	return nil
}
