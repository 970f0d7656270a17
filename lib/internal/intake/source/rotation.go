package source

import (
	"bytes"
	"context"
	"hash/crc32"
	"slices"

	"github.com/judge/judge/lib/internal/intake/mail"
	"github.com/judge/judge/lib/internal/store"
)

// A log is a file of lines that grows at its end and is rotated. Each file that
// has had its name gets the next epoch, and is known by its first bytes, since
// copy-and-truncate keeps the inode and a rewrite of the same content does not.
type log struct {
	// held is the followed file, kept open so that it can be finished wherever it goes.
	held *file
}

// keptFiles is how many files are remembered after they are finished, so that
// a late write does not make one look new.
const keptFiles = 8

// A generation is one of a log's files, found and open.
type generation struct {
	*store.FeedFile
	*file
	name string
}

func (l *log) hold(f *file) {
	if l.held != nil {
		l.held.Close()
	}
	l.held = f
}

// scan reads what is left of the files that were rotated away, and then current,
// which it closes.
func (l *log) scan(ctx context.Context, f *feed, path string, current *file) error {
	if f.Follow && canHold && current.hasBegun() {
		defer l.hold(current)
	} else {
		defer current.Close()
	}
	_, err := l.readAll(ctx, f, path, current)
	if f.Lines && !f.Follow && !current.endsLine() {
		f.Note(f.name + ": its last line has no newline, so it is taken to be still being written")
	}
	return err
}

// scanMissing is scan between a rotation and the writer's next line. That may be
// long, so it is no error while the rotated file is still there.
func (l *log) scanMissing(ctx context.Context, f *feed, path string, missing error) error {
	found, err := l.readAll(ctx, f, path, nil)
	if err != nil {
		return err
	}
	if found {
		return expected{explain(missing)}
	}
	return missing
}

func (l *log) readAll(ctx context.Context, f *feed, path string, current *file) (found bool, err error) {
	near := neighboursOf(path, current, l.held)
	defer near.close()
	generations, err := trace(f, near)
	for i := 0; i < len(generations) && err == nil; i++ {
		// The writer may go on with the old file until it has written to the new one.
		err = generations[i].read(ctx, f, i == len(generations)-1)
	}
	return slices.ContainsFunc(generations, func(g generation) bool { return g.file != l.held }), err
}

// trace finds the files that hold what is unread, oldest first. New ones are
// saved before they are read, so that a rerun gives their lines the same ids.
func trace(f *feed, near *neighbours) (generations []generation, err error) {
	s, current := &f.stored, near.current
	for len(s.Files) > keptFiles && s.Files[0].Epoch < s.Committed.Epoch {
		s.Files = s.Files[1:]
	}
	known, open := len(s.Files), map[int64]*file{}
	switch {
	case known > 0 && current != nil && continues(f, &s.Files[known-1], near):
		open[s.Files[known-1].Epoch] = current
	case current != nil && current.isStale():
		return nil, nil // truncated while we looked; its old start must not name a new file
	default:
		if known > 0 && current != nil && !s.Files[known-1].Replaced {
			s.Files[known-1].Replaced, f.dirty = true, true
		}
		for _, fresh := range near.unseen(f) {
			open[addFile(s, f.at)] = fresh
		}
		if current != nil && current.hasBegun() {
			open[addFile(s, f.at)] = current
		}
	}
	if current != nil && s.Modified.IsZero() {
		s.Modified, f.dirty = current.info.ModTime(), true
	}
	for i := range s.Files {
		g := generation{FeedFile: &s.Files[i], file: open[s.Files[i].Epoch], name: f.name}
		if g.Epoch >= f.at.Epoch && g.locate(f, near) {
			generations = append(generations, g)
		}
	}
	if len(s.Files) > known {
		err = f.save()
	}
	return generations, err
}

func addFile(s *store.Feed, at store.Position) (epoch int64) {
	if epoch = at.Epoch + 1; len(s.Files) > 0 {
		epoch = max(epoch, s.Files[len(s.Files)-1].Epoch+1)
	}
	s.Files = append(s.Files, store.FeedFile{Epoch: epoch})
	return epoch
}

// locate opens the generation's file if need be, and brings its record up to date.
func (g *generation) locate(f *feed, near *neighbours) bool {
	if g.file == nil {
		g.file = near.find(f, g.FeedFile)
	}
	if g.file == nil {
		if (store.Position{Epoch: g.Epoch, Offset: g.Reached}).After(f.at) && g.Reached > 0 {
			f.Warn(f.name + ": its earlier file is gone, and the last lines of that were never committed; keep the newest rotated file beside it, uncompressed")
			g.Reached, g.Replaced, f.dirty = 0, true, true
		}
		return false
	}
	if g.file != near.current {
		g.name = g.Name()
	}
	g.Inode, g.HeadLen, g.HeadSum = inode(g.info), int64(len(g.head)), crc32.ChecksumIEEE(g.head)
	if g.Modified = g.info.ModTime(); g.Modified.After(f.stored.Modified) {
		f.stored.Modified = g.Modified
	}
	return true
}

// continues reports whether the log is still the file that was read last.
func continues(f *feed, last *store.FeedFile, near *neighbours) bool {
	current := near.current
	if last.Replaced || current.size() < last.Reached || !current.is(last, f.at) {
		return false
	}
	same := inode(current.info) == last.Inode
	if same && (current.info.ModTime().Equal(last.Modified) || !near.changedSince(last.Modified)) {
		return true
	}
	// A new file may start just like the old, which is then beside it. A mere
	// backup is beside it too, but says nothing that the log does not.
	old := near.find(f, last)
	if old == nil || !near.isRotated(old) {
		return true
	}
	renamed := !same && inode(old.info) == last.Inode
	return !renamed && old.isCopyOf(current.now()) // it may have grown before it was copied or moved
}

// hasBegun reports whether a file has enough in it to be told from another,
// which half of a first line has not.
func (f *file) hasBegun() bool {
	return len(f.head) == mail.SniffLen || bytes.Contains(f.head, []byte("\n")) || bytes.HasSuffix(bytes.TrimSpace(f.head), []byte("}"))
}

func (f *file) is(known *store.FeedFile, at store.Position) bool {
	return int64(len(f.head)) >= known.HeadLen && crc32.ChecksumIEEE(f.head[:known.HeadLen]) == known.HeadSum &&
		(known.Epoch != at.Epoch || f.holds(at, logWindow))
}
