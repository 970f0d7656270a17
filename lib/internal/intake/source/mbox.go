package source

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/intake/mail"
	"github.com/judge/judge/lib/internal/store"
)

// An mbox is read by the identity of its mails, since mail programs rewrite it.
// Its position only saves time: all before it is known to be committed. That is
// never past the start of the last mail, which may yet grow.
type mbox struct {
	read    store.Position // by this run
	version string         // of the file when it was last read to its end
}

const (
	// mboxWindow is long because mails from one robot end alike.
	mboxWindow = 64 << 10
	// deliveryTime is how long a mail that looks unfinished is waited for.
	deliveryTime = time.Minute
)

func (b *mbox) scan(ctx context.Context, f *feed, current *file) error {
	version, unfinished := stamp(current.info), beingWritten(current)
	if b.version == version {
		return nil
	}
	from := b.read
	if !from.After(f.at) {
		from = f.at
	}
	if !startsMail(current, from) {
		from = store.Position{Epoch: from.Epoch + 1}
	}
	settled, last, err := readMbox(ctx, f, current, from.Offset, unfinished)
	if info, statErr := current.Stat(); err != nil || statErr != nil || stamp(info) != version {
		return err // it may have been rewritten meanwhile, so no offset is to be trusted
	}
	if b.read = mboxPosition(current, from.Epoch, last); settled >= 0 {
		f.at = mboxPosition(current, from.Epoch, settled)
	}
	if !unfinished {
		b.version = version
	}
	return nil
}

// finishRotated reads what the mbox was rotated to since the first run. A name
// that ends with a year is left alone: it is the user's own archive.
func (b *mbox) finishRotated(ctx context.Context, f *feed, current *file) error {
	if f.Lines || len(f.stored.Files) > 0 || current.size() > 0 && !mail.IsMbox(current.head) || b.version == stamp(current.info) {
		return nil
	}
	if f.stored.Modified.IsZero() {
		f.stored.Modified, f.dirty = current.info.ModTime(), true
	}
	near := neighboursOf(current.Name(), current, nil)
	defer near.close()
	for _, old := range slices.Backward(near.list(f)) {
		isYear := len(old.info.Name())-len(filepath.Base(near.path)) == len("-2027")
		if near.isRotated(old) && !isYear && mail.IsMbox(old.head) && !old.info.ModTime().Before(f.stored.Modified) {
			if err := rescan(ctx, f, old); err != nil {
				return err
			}
		}
	}
	return nil
}

// readMbox returns where the last mail starts, and where the last of those
// starts that needed no sending, or -1.
func readMbox(ctx context.Context, f *feed, current *file, from int64, unfinished bool) (settled, last int64, _ error) {
	r := &mboxReader{Mbox: mail.NewMbox(io.NewSectionReader(current, from, current.size()-from)), name: f.name, opts: f.Options}
	p := page{feed: f, settled: -1}
	for last = from; ; {
		m, err := r.next()
		if errors.Is(err, io.EOF) || err == nil && r.AtEnd() && unfinished {
			err = p.flush(ctx)
			return p.settled, last, err
		}
		if err == nil {
			err = p.add(ctx, entry{Mail: m, start: last})
		}
		if err != nil {
			return -1, 0, err
		}
		if !r.AtEnd() {
			last = from + r.Offset()
		}
	}
}

func mboxPosition(f *file, epoch, offset int64) store.Position {
	sum, _ := f.sumBefore(offset, mboxWindow) // if they are gone, it will not match
	return store.Position{Epoch: epoch, Offset: offset, Mark: logMark(0, sum)}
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
