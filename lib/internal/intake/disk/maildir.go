package disk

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

	"github.com/judge/judge/lib/internal/intake/format"
	"github.com/judge/judge/lib/internal/intake/mail"
	"github.com/judge/judge/lib/internal/intake/place"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// A maildir is a Maildir, or a plain directory of .eml files. Once a mail is
// known to be committed the sink remembers its file's name, so that a scan of old
// mail is a listing and opens nothing.
type maildir struct {
	*input
	folder   string               // the flag that the directory's name gives its mail
	listed   map[string]time.Time // when each directory had last changed
	names    map[string][]string  // what "new" and "cur" held when they were last listed
	relisted bool                 // the last scan listed either
	growing  []string             // the paths of the files that may yet grow
}

// A mailFile is a file that holds one mail.
type mailFile struct {
	path     string
	name     string // stays the same when the mail is moved to cur or flagged
	flags    string // the letters in its name
	modified time.Time
	// A mail that is copied in, and not delivered, may be read before it is whole. So
	// while it may grow, the sink knows it by its version, which has its size and time.
	version string
	mayGrow bool
	waits   bool // it is so new and so empty that there is nothing to say of it yet
}

// key is what the sink knows the file by.
func (f *mailFile) key() string {
	if f.mayGrow {
		return f.version
	}
	return f.name
}

func (f *mailFile) stat() {
	f.version = f.name
	info, err := os.Stat(f.path)
	if err != nil {
		return // reading it will say why
	}
	f.modified = info.ModTime()
	if isUniqueName(filepath.Base(f.path)) {
		f.version += "/" + stamp(info)
	}
	isNew := time.Since(f.modified).Abs() < deliveryTime
	f.mayGrow = isNew || info.Size() == 0
	f.waits = isNew && info.Size() == 0
}

const (
	// maxListings is how often one scan looks for mails that keep moving.
	maxListings = 4
	// clockGrain is how coarse a file system's clock may be.
	clockGrain = 3 * time.Second
)

var (
	errNotMaildir = errors.New("it is a directory, but neither a Maildir (with cur and new) nor one of .eml files; " +
		"name the mail folder itself, or the files in it")
	errMoved = errors.New("a mail was moved while it was being read")
)

func (d *maildir) scan(ctx context.Context) error {
	// A mail program renames files as it reads them, so one that is gone is looked for again.
	for range maxListings {
		err := d.scanOnce(ctx)
		if err != nil {
			d.listed = nil // some mail is unread, even if no directory changes
		}
		if !errors.Is(err, errMoved) {
			return err
		}
	}
	return nil
}

func (d *maildir) scanOnce(ctx context.Context) error {
	files, err := d.list()
	if err != nil {
		return err
	}
	// A file that grows leaves its directory unchanged.
	for _, path := range d.growing {
		if f, ok := newMailFile(filepath.Dir(path), filepath.Base(path)); ok {
			files = append(files, f)
		}
	}
	_, files, err = d.divide(files, func(f *mailFile) string { return f.name })
	if err != nil {
		return err
	}
	d.growing = nil
	for _, f := range files {
		f.stat()
		if f.mayGrow {
			d.growing = append(d.growing, f.path)
		}
	}
	slices.Sort(d.growing)
	d.growing = slices.Compact(d.growing)

	unchanged, unread, err := d.divide(files, func(f *mailFile) string { return f.version })
	if err != nil {
		return err
	}
	for _, f := range unchanged {
		if !f.mayGrow {
			d.sink.Finish(f.name)
		}
	}
	return d.send(ctx, unread)
}

// divide tells the files whose key the sink has dealt with from the others.
func (d *maildir) divide(files []*mailFile, key func(*mailFile) string) (seen, unseen []*mailFile, err error) {
	keys := make([]string, len(files))
	for i, f := range files {
		keys[i] = key(f)
	}
	isSeen, err := d.sink.Seen(keys)
	for i := range isSeen {
		if isSeen[i] {
			seen = append(seen, files[i])
		} else {
			unseen = append(unseen, files[i])
		}
	}
	return seen, unseen, err
}

func (d *maildir) list() ([]*mailFile, error) {
	var dirs []string
	// Mail moves from new to cur. Listed in that order, one on its way is not missed.
	for _, name := range []string{"new", "cur"} {
		if dir := filepath.Join(d.path, name); isDir(dir) {
			dirs = append(dirs, dir)
		}
	}
	onlyEML := false
	if len(dirs) == 0 {
		dirs = []string{d.path}
		base := filepath.Base(d.path)
		onlyEML = base != "new" && base != "cur"
	}
	var files []*mailFile
	d.relisted = false
	for _, dir := range dirs {
		// An .eml file may be rewritten in place, which leaves its directory unchanged.
		if !onlyEML && d.unchanged(dir) {
			continue
		}
		names, err := readNames(dir)
		if err != nil {
			return nil, err
		}
		d.names[filepath.Base(dir)] = names
		d.relisted = true
		for _, name := range names {
			if onlyEML && !format.IsEML(name) {
				continue
			}
			if f, ok := newMailFile(dir, name); ok {
				files = append(files, f)
			}
		}
	}
	if onlyEML && len(files) == 0 {
		return nil, errNotMaildir
	}
	return files, nil
}

// unchanged reports whether dir is as it was last listed. A recent time proves
// nothing, since a later change may get the same one.
func (d *maildir) unchanged(dir string) bool {
	info, err := os.Stat(dir)
	if err != nil || time.Since(info.ModTime()) < clockGrain {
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

// newMailFile reports false for a hidden file, a draft and a deleted mail.
func newMailFile(dir, fileName string) (*mailFile, bool) {
	const draftOrTrashed = "DT"
	name, flags := splitFlags(fileName)
	if fileName[0] == '.' || strings.ContainsAny(flags, draftOrTrashed) {
		return nil, false
	}
	f := &mailFile{path: dir + string(filepath.Separator) + fileName, name: name, flags: flags}
	if isUniqueName(fileName) {
		return f, true
	}
	// Another mail may be saved under this name later, so add the file's version.
	info, err := os.Stat(f.path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	f.name += "/" + stamp(info)
	return f, true
}

// splitFlags splits "name:2,flags". Where a colon is not allowed, ";" or "!" is used.
func splitFlags(fileName string) (name, flags string) {
	i := strings.LastIndexAny(fileName, ":;!")
	flags, found := strings.CutPrefix(fileName[i+1:], "2,")
	if i < 0 || !found {
		return fileName, ""
	}
	return fileName[:i], flags
}

// isUniqueName reports whether a name is a Maildir's own, which starts with the
// Unix time and is never used again.
func isUniqueName(fileName string) bool {
	const minDigits = 9
	seconds, _, _ := strings.Cut(fileName, ".")
	return len(seconds) >= minDigits && strings.Trim(seconds, "0123456789") == "" && !format.IsEML(fileName)
}

// send sends mails in the order of their delivery. One that cannot be read holds
// up no other, and is tried again by the next scan.
func (d *maildir) send(ctx context.Context, files []*mailFile) error {
	slices.SortFunc(files, func(a, b *mailFile) int {
		return cmp.Or(a.modified.Compare(b.modified), strings.Compare(a.name, b.name))
	})
	var failure error
	generation := d.generation()
	read := map[string]bool{} // a mail on its way from new to cur is listed twice
	for _, f := range files {
		if read[f.name] || (f.waits && d.Tracked) {
			continue
		}
		entry, err := d.read(f)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			failure = cmp.Or(failure, errMoved)
		case err != nil:
			failure = fmt.Errorf("%s: %w", filepath.Base(f.path), place.Explain(err))
		default:
			read[f.name] = true
			if generation != 0 {
				name, _ := splitFlags(filepath.Base(f.path))
				entry.Location = store.NewLocation(generation, numberOf(name))
			}
			if err := d.sink.Send(ctx, entry); err != nil {
				return err
			}
		}
	}
	return cmp.Or(d.sink.Flush(ctx), failure)
}

func (d *maildir) read(f *mailFile) (place.Entry, error) {
	// A mail cannot have arrived after its file was written, so an old file need not be opened.
	// But one that appears after the first run was moved in, and may be an open item's.
	tooOld := d.sink.TooOld(f.modified)
	if tooOld && !d.sink.History().ReadBefore {
		return place.Entry{Name: f.key(), Message: format.Message{Arrived: f.modified}}, nil
	}
	opened, err := os.Open(f.path)
	if err != nil {
		return place.Entry{}, err
	}
	defer opened.Close()
	m, err := d.Format.ReadMailFile(opened, f.path)
	if triage.IsInputError(err) {
		return place.Entry{Name: f.key(), Bad: err}, nil
	}
	if m.ReceivedAt.IsZero() {
		m.ReceivedAt = f.modified.Truncate(time.Second).In(d.Format.Layout.Zone)
		m.Arrived = f.modified
	}
	if tooOld {
		m.Arrived = f.modified
	}
	// In a Maildir only the file's name has flags, and any in the header are stale or forged.
	if f.flags != "" || isUniqueName(filepath.Base(f.path)) {
		m.Flags = flagsOf(f.flags)
	}
	m.Flags = mail.AddFlag(m.Flags, d.folder)
	return place.Entry{Name: f.key(), Message: m}, err
}

// flagsOf translates the letters in a file's name.
func flagsOf(letters string) (flags []string) {
	for _, letter := range letters {
		switch letter {
		case 'R':
			flags = mail.AddFlag(flags, triage.FlagAnswered)
		case 'T':
			flags = mail.AddFlag(flags, triage.FlagDeleted)
		case 'D':
			flags = mail.AddFlag(flags, triage.FlagDraft)
		case 'F':
			flags = mail.AddFlag(flags, triage.FlagFlagged)
		}
	}
	return flags
}
