package disk

// Rotation gives a log's name to a new file, perhaps several times between two
// runs. This file answers one question: which files hold the unread lines, and
// in what order?
//
// Each file that has had the log's name is a generation, and gets the next epoch.
// Neither a name nor an inode identifies one: a rename changes the name,
// copy-and-truncate leaves the inode with the new content, and an editor's save
// gives the old content a new inode. So a generation is known by a checksum of its
// first bytes and, if the position is in it, of the bytes before that.
//
// A scan takes three steps, which trace runs:
//
//  1. continues: is the file at the path still the newest known generation?
//  2. addGenerations: if not, number the files that came and went unseen, and
//     then the one at the path.
//  3. locate: find each generation that is not finished among the neighbours.

import (
	"bytes"
	"hash/crc32"

	"github.com/judge/judge/lib/internal/intake/format"
	"github.com/judge/judge/lib/internal/store"
)

// keptFiles is how many files are remembered after they are finished, so that
// a late write does not make one look new.
const keptFiles = 8

// A generation is one of a log's files, found and open.
type generation struct {
	*store.FeedFile
	*file
	name string // for errors and origins
}

// trace returns the files that may hold unread lines, oldest first.
func (n *neighbours) trace() ([]generation, error) {
	history := n.history
	for len(history.Files) > keptFiles && history.Files[0].Epoch < history.Committed.Epoch {
		history.Files = history.Files[1:]
	}
	known := len(history.Files)
	open := map[int64]*file{} // by epoch
	switch {
	case n.continues():
		open[history.Files[known-1].Epoch] = n.current
	case n.current != nil && n.current.isStale():
		// It was truncated since it was opened. To record it now would give a new
		// generation the old one's first bytes, so it is left to the next scan.
		return nil, nil
	default:
		n.addGenerations(open)
	}
	// Files that were rotated away before the first run are not wanted.
	if n.current != nil && history.Modified.IsZero() {
		history.Modified = n.current.info.ModTime()
		history.Changed = true
	}

	var generations []generation
	for i := range history.Files {
		stored := &history.Files[i]
		if stored.Epoch < n.position.Epoch {
			continue
		}
		if g, found := n.locate(stored, open[stored.Epoch]); found {
			generations = append(generations, g)
		}
	}
	// A line's id may include its epoch. So new epochs are saved before any line
	// is sent, and a rerun after a crash gives the same ids.
	if len(history.Files) > known {
		return generations, n.sink.Save()
	}
	return generations, nil
}

// continues reports whether the file at the path is the newest known generation.
func (n *neighbours) continues() bool {
	files := n.history.Files
	if len(files) == 0 || n.current == nil {
		return false
	}
	last := &files[len(files)-1]
	if last.Replaced || n.current.size() < last.Reached || !n.current.matches(last, n.position) {
		return false
	}
	// The content fits. But a new file may start just like the old, as with a
	// banner. Then the old one was put beside it, which changed the directory.
	sameInode := inode(n.current.info) == last.Inode
	unwritten := n.current.info.ModTime().Equal(last.Modified)
	if sameInode && (unwritten || !n.changedSince(last.Modified)) {
		return true
	}
	old := n.find(last)
	if old == nil || !n.isRotated(old) {
		return true
	}
	renamed := !sameInode && inode(old.info) == last.Inode
	if renamed {
		return false
	}
	// So old is a copy. A mere backup holds nothing that the log lacks, unlike the
	// copy of a copy-and-truncate. The log may have grown since it was opened.
	return old.isCopyOf(n.current.now())
}

// addGenerations gives epochs to the files that are new since the last scan, and adds them to open.
func (n *neighbours) addGenerations(open map[int64]*file) {
	if files := n.history.Files; len(files) > 0 && n.current != nil {
		// The new file may come to look like this one, and must not be taken for it then.
		last := &files[len(files)-1]
		if !last.Replaced {
			last.Replaced = true
			n.history.Changed = true
		}
	}
	for _, fresh := range n.unseen() {
		open[n.addEpoch()] = fresh
	}
	if n.current != nil && n.current.isRecognizable() {
		open[n.addEpoch()] = n.current
	}
}

func (n *neighbours) addEpoch() int64 {
	epoch := n.position.Epoch + 1
	if files := n.history.Files; len(files) > 0 {
		epoch = max(epoch, files[len(files)-1].Epoch+1)
	}
	n.history.Files = append(n.history.Files, store.FeedFile{Epoch: epoch})
	return epoch
}

// locate finds a generation's file, unless f is that already, and brings what is
// stored of it up to date.
func (n *neighbours) locate(stored *store.FeedFile, f *file) (g generation, found bool) {
	if f == nil {
		f = n.find(stored)
	}
	if f == nil {
		n.warnIfLost(stored)
		return generation{}, false
	}
	stored.Inode = inode(f.info)
	stored.HeadLen = int64(len(f.head))
	stored.HeadSum = crc32.ChecksumIEEE(f.head)
	stored.Modified = f.info.ModTime()
	if stored.Modified.After(n.history.Modified) {
		n.history.Modified = stored.Modified
	}
	g = generation{FeedFile: stored, file: f, name: f.Name()}
	if f == n.current {
		g.name = n.Name
	}
	return g, true
}

// warnIfLost warns, once, if a file that is gone had been read further than was committed.
func (n *neighbours) warnIfLost(gone *store.FeedFile) {
	reached := store.Position{Epoch: gone.Epoch, Offset: gone.Reached}
	if gone.Reached == 0 || !reached.After(n.position) {
		return
	}
	n.Warn(n.Name + ": its earlier file is gone, and the last lines of that were never committed; " +
		"keep the newest rotated file beside it, uncompressed")
	gone.Reached = 0
	gone.Replaced = true
	n.history.Changed = true
}

// isRecognizable reports whether a file has enough in it to be told from another,
// which half of a first line has not.
func (f *file) isRecognizable() bool {
	hasLine := bytes.Contains(f.head, []byte("\n"))
	hasRecord := bytes.HasSuffix(bytes.TrimSpace(f.head), []byte("}"))
	return len(f.head) == format.HeadLen || hasLine || hasRecord
}

// matches reports whether the file has a known generation's content: its first
// bytes and, if the position is in that generation, the bytes before it.
func (f *file) matches(known *store.FeedFile, position store.Position) bool {
	if int64(len(f.head)) < known.HeadLen || crc32.ChecksumIEEE(f.head[:known.HeadLen]) != known.HeadSum {
		return false
	}
	return known.Epoch != position.Epoch || f.holds(position, logWindow)
}
