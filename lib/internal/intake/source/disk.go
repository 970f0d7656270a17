package source

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/judge/judge/lib/internal/intake/mail"
)

// A disk is a path that is read as a feed. What it holds is decided at each
// scan, since it may be missing or empty at the first.
type disk struct {
	path    string
	watcher watcher
	log     log
	mbox    mbox
	maildir maildir
}

func (d *disk) scan(ctx context.Context, f *feed) error {
	current, err := openFile(d.path)
	if errors.Is(err, errDirectory) {
		return d.maildir.scan(ctx, f, d.path)
	}
	if errors.Is(err, fs.ErrNotExist) && len(f.stored.Files) > 0 {
		return d.log.scanMissing(ctx, f, d.path, err)
	}
	if err != nil {
		return err
	}
	if err := d.mbox.finishRotated(ctx, f, current); err != nil {
		current.Close()
		return err
	}
	head := bytes.TrimPrefix(current.head, []byte("\uFEFF"))
	switch kind := f.formatOf(d.path, head); {
	case kind == formatMbox && mail.IsMbox(current.head):
		defer current.Close()
		return d.mbox.scan(ctx, f, current)
	case len(head) > 0 && (kind == formatMbox || kind == formatMail || isWide(head) || endsLinesWithCR(head) || kind == formatJSON && f.isDocument(head)):
		defer current.Close()
		return rescan(ctx, f, current)
	}
	return d.log.scan(ctx, f, d.path, current)
}

func (d *disk) wait(ctx context.Context) {
	// Mail is delivered to new. What is moved straight to cur is found by polling.
	if incoming := filepath.Join(d.path, "new"); isDir(incoming) {
		d.watcher.wait(ctx, incoming)
	} else {
		d.watcher.wait(ctx, d.path)
	}
}

func (d *disk) close() {
	d.watcher.close()
	d.log.hold(nil)
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// isWide reports whether a file is UTF-16 or UTF-32.
func isWide(head []byte) bool {
	return len(head) >= 2 && (head[0] >= 0xFE || (head[0] == 0) != (head[1] == 0) || bytes.HasPrefix(head, []byte("\x00\x00\xfe\xff")))
}

func (o *Options) isDocument(head []byte) bool {
	return o.RecordsPath != "" || bytes.HasPrefix(bytes.TrimSpace(head), []byte("["))
}
