package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/judge/judge/lib/internal/mail"
	"github.com/judge/judge/lib/triage"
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

// rescan reads a file that has no place to resume at, such as an export that is
// written afresh each time. It reads all of it, but only when it has changed.
func rescan(ctx context.Context, f *feed, current *file) error {
	version := stamp(current.info)
	if changed, err := notDone(f, []string{version}, func(s string) string { return s }); len(changed) == 0 {
		return err
	}
	r, p := f.newReader(io.NewSectionReader(current, 0, current.size()), f.name, true), page{feed: f}
	times := map[string]int{} // that the same words have come with no id or time
	for {
		m, err := r.next()
		if errors.Is(err, io.EOF) {
			break
		}
		e := entry{Mail: m}
		switch bad, ok := errors.AsType[*triage.InputError](err); {
		case ok:
			e = entry{bad: bad, name: triage.Hash(bad.Err.Error(), string(bad.Raw))}
		case err != nil:
			return err
		case m.ItemID == "" && m.ReceivedAt.IsZero():
			words := triage.Hash(m.From, m.Subject, m.Text)
			times[words]++
			placeID(&e.Message, f.stored.Key, "#"+strconv.Itoa(times[words]))
		}
		if err := p.add(ctx, e); err != nil {
			return err
		}
	}
	if err := p.flush(ctx); err != nil {
		return err
	}
	if f.handled[version] = true; !f.sent {
		f.markDone(version)
	}
	return nil
}

// stamp changes whenever a file does.
func stamp(info fs.FileInfo) string {
	return fmt.Sprintf("%d.%d.%d", inode(info), info.Size(), info.ModTime().UnixNano())
}

// A file is an open file as it was at one moment.
type file struct {
	*os.File
	info fs.FileInfo
	head []byte
}

var errDirectory = errors.New("it is a directory")

func openFile(path string) (*file, error) {
	if isDir(path) {
		return nil, errDirectory
	}
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &file{File: opened}
	if err := f.refresh(); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func (f *file) refresh() (err error) {
	if f.info, err = f.Stat(); err != nil {
		return err
	}
	f.head, err = io.ReadAll(io.NewSectionReader(f, 0, min(f.size(), mail.SniffLen)))
	return err
}

func (f *file) size() int64 { return f.info.Size() }

// endsLine reports whether the file is empty or ends with a newline.
func (f *file) endsLine() bool {
	last := []byte{'\n'}
	_, _ = f.ReadAt(last, f.size()-1) // an empty file leaves it as it is
	return last[0] == '\n'
}

// sumBefore is the checksum of up to n bytes that end at offset, and false if
// they are not all there.
func (f *file) sumBefore(offset, n int64) (uint32, bool) {
	data := make([]byte, max(min(n, offset), 0))
	_, err := f.ReadAt(data, offset-int64(len(data)))
	return crc32.ChecksumIEEE(data), err == nil
}
