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
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/intake/format"
	"github.com/judge/judge/lib/internal/plumbing/lines"
	"github.com/judge/judge/lib/internal/store"
)

// keptFiles is how many files are remembered after they are finished, for their
// late writes and their refused lines.
const keptFiles = 8

// A generation is one of a log's files, found and open.
type generation struct {
	*store.FeedFile
	*file
	name string // for errors and origins
}

// reach notes that the file has been read up to p.
func (g generation) reach(p store.Position) {
	if p.Offset > g.Reached {
		g.Reached = p.Offset
		g.Lines = markedLines(p)
	}
}

// trace returns the files that may hold lines beyond the position, oldest first.
func (n *neighbours) trace() ([]generation, error) {
	history := n.history
	n.forgetOldest()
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
	if n.looksBack {
		n.adoptStrays(open)
	}
	// Other files that were rotated away before the first run are not wanted.
	if n.current != nil && history.Modified.IsZero() {
		history.Modified = n.current.info.ModTime()
		history.Changed = true
	}

	var generations []generation
	for i := range history.Files {
		stored := &history.Files[i]
		isFinished := stored.Final && !n.isAhead(stored)
		if stored.Epoch < n.position.Epoch || isFinished {
			continue
		}
		g, found := n.locate(stored, open[stored.Epoch])
		if !found {
			n.noteMissing(i)
			continue
		}
		if stored.Modified.After(history.Modified) {
			history.Modified = stored.Modified
		}
		generations = append(generations, g)
	}
	if err := n.tellOfGap(); err != nil {
		return nil, err
	}
	// A line's id may include its epoch. So new epochs are saved before any line
	// is sent, and a rerun after a crash gives the same ids.
	if len(history.Files) > known {
		return generations, n.sink.Save()
	}
	return generations, nil
}

// forgetOldest keeps the history short. It spares a named file that may be a live
// log, which would otherwise be read from its start at its next write.
func (n *neighbours) forgetOldest() {
	if len(n.named) > 0 && !n.looksBack {
		return // to tell which those are, the directory must be listed
	}
	files := n.history.Files
	for i := 0; len(files)-i > keptFiles && n.isCommitted(&files[i]); {
		if n.isNamedAndLive(&files[i]) {
			i++
		} else {
			files = slices.Delete(files, i, i+1)
		}
	}
	n.history.Files = files
}

func (n *neighbours) isNamedAndLive(stored *store.FeedFile) bool {
	if len(n.named) == 0 || stored.Epoch >= 0 {
		return false
	}
	f := n.find(stored)
	return f != nil && n.mayBeLive(f) && slices.Contains(n.named, f.info.Name())
}

func (n *neighbours) mayBeLive(f *file) bool {
	return mayBeLive(filepath.Base(n.target), f.info.Name())
}

// rotatesToOtherNames reports whether the newest generation has been given a name that
// no live log has. Rotation names all files alike, so it then never makes a worker.2.log.
func (n *neighbours) rotatesToOtherNames() bool {
	files := n.history.Files
	if len(files) == 0 {
		return false
	}
	last := n.find(&files[len(files)-1])
	return last != nil && hasCounter(filepath.Base(n.target), strings.TrimSuffix(last.info.Name(), ".gz"))
}

// isCommitted reports whether all that was sent of a file is known to be stored.
func (n *neighbours) isCommitted(stored *store.FeedFile) bool {
	return stored.Epoch < n.history.Committed.Epoch && stored.Awaited == ""
}

// isAhead reports whether a file has been read beyond the position.
func (n *neighbours) isAhead(stored *store.FeedFile) bool {
	return stored.Reached > 0 && store.Position{Epoch: stored.Epoch, Offset: stored.Reached}.After(n.position)
}

// endsFinal reports whether the newest generation was compressed, and read to its end.
func (n *neighbours) endsFinal() bool {
	files := n.history.Files
	return len(files) > 0 && files[len(files)-1].Final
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
	if !n.history.Modified.IsZero() { // otherwise this is the first run
		wasTheLog := func(f *file) bool { return n.isRotated(f) && (!n.mayBeLive(f) || !n.rotatesToOtherNames()) }
		for _, fresh := range n.unseen(wasTheLog, n.history.Modified, open) {
			open[n.addEpoch()] = fresh
		}
		n.notePacked()
	}
	if n.current != nil && n.current.isRecognizable() {
		open[n.addEpoch()] = n.current
	}
}

// adoptStrays makes generations of the rotated files that the log was never seen to
// be: those that the user has named, and one that was rotated while empty and then
// written to. They come before any position, so their epochs are negative, and all
// their lines are read as late ones.
func (n *neighbours) adoptStrays(open map[int64]*file) {
	hadEmpty := n.history.HasEmpty
	n.list()
	n.history.HasEmpty = n.hasEmpty
	n.history.Changed = n.history.Changed || hadEmpty != n.hasEmpty
	isStray := func(f *file) bool {
		isNamed := slices.Contains(n.named, f.info.Name())
		isFirstRun := n.history.Modified.IsZero()
		if isFirstRun {
			return isNamed
		}
		// Unless one was empty, a file that is written with no rotation is another live log.
		wasEmpty := hadEmpty && isRotationOf(filepath.Base(n.target), f.info.Name())
		// A copy that a copy-and-truncate has just made starts as its original does.
		startsAlike := func(known store.FeedFile) bool { return known.HeadLen > 0 && f.matches(&known, store.Position{}) }
		return (isNamed || wasEmpty) && !slices.ContainsFunc(n.history.Files, startsAlike)
	}
	epoch := -time.Now().UnixNano() // which no forgotten file has had
	for _, f := range slices.Backward(n.unseen(isStray, n.straysSince, open)) {
		epoch--
		adopted := store.FeedFile{Epoch: epoch, Replaced: true, Awaited: unsentLine}
		n.locate(&adopted, f)
		n.history.Files = slices.Insert(n.history.Files, 0, adopted)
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
		return generation{}, false
	}
	stored.Inode = inode(f.info)
	stored.HeadLen = int64(len(f.head))
	stored.HeadSum = crc32.ChecksumIEEE(f.head)
	stored.Modified = f.info.ModTime()
	stored.Lost = false
	g = generation{FeedFile: stored, file: f, name: f.Name()}
	if f == n.current {
		g.name = n.Name
	}
	return g, true
}

// isRecognizable reports whether a file has enough in it to be told from another,
// which half of a first line has not.
func (f *file) isRecognizable() bool {
	hasLine := bytes.Contains(f.head, []byte("\n")) || lines.EndWithCR(f.head)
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
