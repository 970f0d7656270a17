// Package disk reads the messages at a path, again and again, without repeating any.
//
// What the path holds decides how:
//
//   - A Maildir, or a directory of .eml files, is listed (maildir.go).
//   - An mbox is read from its last committed mail (mbox.go).
//   - A file of lines or JSON Lines is a log. It is read from a byte offset
//     (log.go), and followed through rotation (rotation.go, neighbours.go). Lines
//     behind the offset are gone back for (revisit.go), or told of as lost (gaps.go).
//   - Any other file is read whole whenever it has changed (rescan.go).
package disk

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/judge/judge/lib/internal/intake/format"
	"github.com/judge/judge/lib/internal/intake/mail"
	"github.com/judge/judge/lib/internal/intake/place"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/store"
)

// A Sink is a place.Sink with what files need besides.
type Sink interface {
	place.Sink
	// SendNew passes an entry on at once and looks nothing up, since its
	// position shows it to be new.
	SendNew(context.Context, place.Entry) error
	// Finish says that all entries of the thing with this name have been flushed,
	// which makes it Seen. A later run agrees only once all of them are committed.
	Finish(name string)
	// Count adds a bad record to the streak that marks a file as unreadable, or
	// with nil ends that streak. ResetCount starts afresh, for a new file.
	Count(bad error)
	ResetCount()
	// TooOld is that of place.Options, whose Since an earlier run may have fixed.
	TooOld(arrived time.Time) bool
	// History is the Disk's to change, and is saved with the position.
	History() *History
}

// A History is what is remembered of a path's files between runs.
type History struct {
	// Key is the input's in the state file, Committed is its stored position, and
	// ReadBefore says that an earlier run succeeded. The Disk only reads these three.
	Key        string
	Committed  store.Position
	ReadBefore bool

	// Files are those that a log has been, oldest first.
	Files []store.FeedFile
	// Modified is when any of them was last written.
	Modified time.Time
	// Reported is how far a log's bad lines have been reported.
	Reported store.Position
	// HasEmpty says that one of its rotated files was empty when they were last listed.
	HasEmpty bool
	// Gaps counts the times that lines may have been lost.
	Gaps int
	// Changed asks for a save when the scan ends, even while following.
	Changed bool
}

// input is what each way of reading needs.
type input struct {
	place.Options
	path string
	sink Sink
}

// A Disk is a path as a place.Place. What the path holds is decided at each
// scan, since it may be missing or empty at the first.
type Disk struct {
	*input
	watcher watcher
	log     log
	mbox    mbox
	maildir maildir
}

// New returns the place at an absolute path.
func New(path string, sink Sink, opts place.Options) *Disk {
	in := &input{Options: opts, path: path, sink: sink}
	return &Disk{
		input:   in,
		log:     logOf(in),
		mbox:    mbox{input: in},
		maildir: maildir{input: in, folder: mail.PathFlag(path), names: map[string][]string{}},
	}
}

// Adopt has a log read an earlier file of its own; see Owns.
func (d *Disk) Adopt(path string) { d.log.named = append(d.log.named, filepath.Base(path)) }

// Scan implements place.Place.
func (d *Disk) Scan(ctx context.Context) error {
	current, err := openFile(d.path)
	if errors.Is(err, errDirectory) {
		return d.maildir.scan(ctx)
	}
	if errors.Is(err, fs.ErrNotExist) && d.wasLog() {
		return d.log.scanMissing(ctx, err)
	}
	if err != nil {
		return err
	}
	if err := d.mbox.finishRotated(ctx, current); err != nil {
		current.Close()
		return err
	}
	if d.Format.Resumable(d.path, current.head) {
		return d.log.scan(ctx, current)
	}
	defer current.Close()
	// Offsets in an mbox are of use only if its first mail starts at the first byte.
	if d.Format.Detect(d.path, current.head) == format.Mbox && mail.IsMbox(current.head) {
		return d.mbox.scan(ctx, current)
	}
	return d.rescan(ctx, current)
}

func (in *input) wasLog() bool { return len(in.sink.History().Files) > 0 }

// Wait implements place.Place.
func (d *Disk) Wait(ctx context.Context) {
	if d.Poll > 0 {
		_ = clock.Sleep(ctx, d.Poll)
		return
	}
	// Mail is delivered to new. What is moved straight to cur is found by polling.
	if incoming := filepath.Join(d.path, "new"); isDir(incoming) {
		d.watcher.wait(ctx, incoming)
	} else {
		d.watcher.wait(ctx, d.path)
	}
}

// Close implements place.Place.
func (d *Disk) Close() {
	d.watcher.close()
	d.log.hold(nil)
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
