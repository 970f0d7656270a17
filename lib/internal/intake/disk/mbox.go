package disk

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/intake/mail"
	"github.com/judge/judge/lib/internal/intake/place"
	"github.com/judge/judge/lib/internal/store"
)

// An mbox is read by the identity of its mails, since mail programs rewrite it.
// Its position only saves time: all before it is known to be committed. That is
// never past the start of the last mail, which may yet grow.
type mbox struct {
	*input
	read    store.Position // how far this run has read, committed or not
	version string         // of the file when it was last read to its end
}

const (
	// mboxWindow is the bytes that a position's checksum covers. It is long
	// because mails from one robot end alike.
	mboxWindow = 64 << 10
	// deliveryTime is how long a mail that looks unfinished is waited for.
	deliveryTime = time.Minute
)

func (b *mbox) scan(ctx context.Context, current *file) error {
	version := stamp(current.info)
	if b.version == version {
		return nil
	}
	from := b.sink.Position()
	if b.read.After(from) {
		from = b.read
	}
	if !startsMail(current, from) {
		from = store.Position{Epoch: from.Epoch + 1} // it was rewritten, so start again
	}
	unfinished := beingWritten(current)
	reached, err := b.send(ctx, current, from, unfinished)
	if err != nil {
		return err
	}
	if hasChanged(current) {
		return nil
	}
	b.read = mboxPosition(current, from.Epoch, reached.last)
	if reached.anySettled {
		b.sink.Advance(mboxPosition(current, from.Epoch, reached.settled))
	}
	if !unfinished {
		b.version = version
	}
	return nil
}

// mboxProgress is how far one reading got. Each offset is the start of a mail.
type mboxProgress struct {
	last       int64 // of the file's last mail
	settled    int64 // of the last mail up to which all were committed already
	anySettled bool
}

// send reads the mails from a position on, but for a last one that is unfinished.
func (b *mbox) send(ctx context.Context, current *file, from store.Position, unfinished bool) (mboxProgress, error) {
	r := b.Format.OpenMbox(io.NewSectionReader(current, from.Offset, current.size()-from.Offset), b.Name)
	progress := mboxProgress{last: from.Offset}
	for {
		m, err := r.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return progress, err
		}
		if r.AtEnd() && unfinished {
			break
		}
		start := progress.last
		settle := func() {
			progress.settled = start
			progress.anySettled = true
		}
		entry := place.Entry{Message: m, OnSettled: settle, After: mboxPosition(current, from.Epoch, start)}
		if hasChanged(current) {
			entry.After = store.Position{}
		}
		if err := b.sink.Send(ctx, entry); err != nil {
			return progress, err
		}
		if !r.AtEnd() {
			progress.last = from.Offset + r.Offset()
		}
	}
	err := b.sink.Flush(ctx) // this may still change progress
	return progress, err
}

// finishRotated reads what the mbox was rotated to since the first run. An empty
// file counts as an mbox here, since that is what rotation leaves.
func (b *mbox) finishRotated(ctx context.Context, current *file) error {
	mayBeMbox := current.size() == 0 || mail.IsMbox(current.head)
	if b.Format.Lines || b.wasLog() || !mayBeMbox || b.version == stamp(current.info) {
		return nil
	}
	history := b.sink.History()
	if history.Modified.IsZero() {
		history.Modified = current.info.ModTime()
		history.Changed = true
	}
	near := b.neighbours(current, nil)
	defer near.close()
	for _, old := range slices.Backward(near.list()) {
		// A name that ends with a year is the user's own archive.
		isArchive := len(old.info.Name())-len(filepath.Base(near.target)) == len("-2027")
		predatesFirstRun := old.info.ModTime().Before(history.Modified)
		isRotated := hasCounter(filepath.Base(near.target), old.info.Name())
		if !isRotated || isArchive || predatesFirstRun || !mail.IsMbox(old.head) {
			continue
		}
		if err := b.rescan(ctx, old); err != nil {
			return err
		}
	}
	return nil
}

func mboxPosition(f *file, epoch, offset int64) store.Position {
	sum, _ := f.sumBefore(offset, mboxWindow) // if they are gone, it will not match
	return store.Position{Epoch: epoch, Offset: offset, Mark: offsetMark(0, sum)}
}

// hasChanged reports whether the file may have been rewritten since it was opened, so
// that no offset in it is to be trusted.
func hasChanged(f *file) bool {
	info, err := f.Stat()
	return err != nil || stamp(info) != stamp(f.info)
}

func startsMail(f *file, p store.Position) bool {
	ahead := make([]byte, mail.SniffLen)
	n, _ := f.ReadAt(ahead, p.Offset) // it may well end sooner
	return mail.IsMbox(ahead[:n]) && f.holds(p, mboxWindow)
}

// beingWritten reports whether a delivery seems to be under way.
func beingWritten(f *file) bool {
	if time.Since(f.info.ModTime()) > deliveryTime {
		return false
	}
	_, err := os.Lstat(f.Name() + ".lock")
	return err == nil || !f.endsLine()
}
