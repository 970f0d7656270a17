package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A maildir is a Maildir, or a plain directory of .eml files. Once a mail is
// known to be committed its file's name is marked as done, so that a scan of old
// mail is a listing and opens nothing.
type maildir struct {
	listed map[string]time.Time // when each directory had last changed
}

// A letter is a file that holds one mail.
type letter struct {
	path, name string
	modified   time.Time
}

var errNotMaildir = errors.New("it is a directory, but neither a Maildir (with cur and new) nor one of .eml files; name the mail folder itself, or the files in it")

func (d *maildir) scan(ctx context.Context, f *feed, path string) error {
	// A mail program renames files as it reads them, so one that is gone is looked for again.
	for try := 0; ; try++ {
		letters, err := d.list(path)
		if err == nil {
			letters, err = notDone(f, letters, func(l letter) string { return l.name })
		}
		if err == nil {
			err = readLetters(ctx, f, letters)
		}
		if err != nil {
			d.listed = nil
		}
		if !errors.Is(err, errMoved) {
			return err
		}
		if try == 3 {
			return nil
		}
	}
}

func (d *maildir) list(path string) (letters []letter, _ error) {
	// In the order in which mail moves, so that one on its way is not missed.
	dirs := slices.DeleteFunc([]string{filepath.Join(path, "new"), filepath.Join(path, "cur")}, func(dir string) bool { return !isDir(dir) })
	plain := len(dirs) == 0 && filepath.Base(path) != "new" && filepath.Base(path) != "cur"
	if len(dirs) == 0 {
		dirs = []string{path}
	}
	for _, dir := range dirs {
		if !plain && d.unchanged(dir) {
			continue
		}
		names, err := readNames(dir)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if l, ok := newLetter(dir, name); ok && (!plain || isEML(name)) {
				letters = append(letters, l)
			}
		}
	}
	if plain && len(letters) == 0 {
		return nil, errNotMaildir
	}
	return letters, nil
}

// unchanged reports whether dir is as it was last listed. A time that is recent
// proves nothing, since a file system's clock is coarse.
func (d *maildir) unchanged(dir string) bool {
	info, err := os.Stat(dir)
	if err != nil || time.Since(info.ModTime()) < 3*time.Second {
		return false
	}
	if d.listed == nil {
		d.listed = map[string]time.Time{}
	}
	was := d.listed[dir]
	d.listed[dir] = info.ModTime()
	return was.Equal(info.ModTime())
}

func readNames(dir string) ([]string, error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.Readdirnames(0)
}

// newLetter reports false for a hidden file, a draft and a deleted mail.
func newLetter(dir, file string) (letter, bool) {
	l := letter{path: dir + string(filepath.Separator) + file, name: file}
	if i := strings.LastIndexAny(file, ":;!"); i >= 0 && strings.HasPrefix(file[i+1:], "2,") {
		if l.name = file[:i]; strings.ContainsAny(file[i:], "DT") {
			return l, false
		}
	}
	// A Maildir's names start with the time and are never used again. Others may be.
	if seconds, _, _ := strings.Cut(file, "."); len(seconds) < 9 || strings.Trim(seconds, "0123456789") != "" || isEML(file) {
		info, err := os.Stat(l.path)
		if err != nil || !info.Mode().IsRegular() {
			return l, false
		}
		l.name += "/" + stamp(info)
	}
	return l, file[0] != '.'
}

var errMoved = errors.New("a mail was moved while it was being read")

// readLetters sends mails in the order of their delivery. One that cannot be
// read holds up no other, and is tried again by the next scan.
func readLetters(ctx context.Context, f *feed, letters []letter) (failure error) {
	for i, l := range letters {
		if info, err := os.Stat(l.path); err == nil {
			letters[i].modified = info.ModTime()
		}
	}
	slices.SortFunc(letters, func(a, b letter) int { return cmp.Or(a.modified.Compare(b.modified), strings.Compare(a.name, b.name)) })
	p := page{feed: f}
	for _, l := range letters {
		if f.handled[l.name] {
			continue // it was listed on its way from new to cur
		}
		e, err := l.read(f)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			failure = cmp.Or(failure, errMoved)
		case err != nil:
			failure = fmt.Errorf("%s: %w", filepath.Base(l.path), explain(err))
		default:
			f.handled[l.name] = e.bad == nil
			if err := p.add(ctx, e); err != nil {
				return err
			}
		}
	}
	return cmp.Or(p.flush(ctx), failure)
}

func (l letter) read(f *feed) (e entry, err error) {
	if e.name = l.name; f.tooOld(l.modified) { // it cannot have arrived after its file was written
		e.Arrived = l.modified
		return e, nil
	}
	file, err := os.Open(l.path)
	if err != nil {
		return e, err
	}
	defer file.Close()
	text, _ := asText(file)
	if e.Mail, err = f.readMail(text, l.path); isBad(err) {
		return entry{name: l.name, bad: err}, nil
	}
	if e.ReceivedAt.IsZero() {
		e.ReceivedAt, e.Arrived = l.modified.Truncate(time.Second).In(f.Layout.Zone), l.modified
	}
	return e, err
}
