package disk

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/intake/format"
	"github.com/judge/judge/lib/internal/store"
)

// maxNeighbours bounds the files that are opened.
const maxNeighbours = 64

// neighbours are the files that a path may have been rotated to, during one scan.
// They are listed only when one is looked for.
type neighbours struct {
	*input
	history  *History
	position store.Position // when the scan began
	target   string         // the path, with symbolic links followed
	current  *file          // the file at the path, or nil
	held     *file          // the file that was followed until now, or nil

	// looksBack asks for strays: the named files at first, and then any written after straysSince.
	looksBack   bool
	named       []string
	straysSince time.Time
	// hasGap says that lines may have been lost, and the user is yet to be told.
	hasGap bool

	listed   bool
	files    []*file // newest first
	hasEmpty bool    // a rotated file is empty, and so not among them
}

func (in *input) neighbours(current, held *file) *neighbours {
	target, err := filepath.EvalSymlinks(in.path)
	if err != nil {
		target = in.path
	}
	return &neighbours{
		input:    in,
		history:  in.sink.History(),
		position: in.sink.Position(),
		target:   target,
		current:  current,
		held:     held,
	}
}

// list opens the files with a name like the log's, and any that has the inode
// of a generation which is not finished.
func (n *neighbours) list() []*file {
	if n.listed {
		return n.files
	}
	n.listed = true
	// While files are being renamed or compressed, a listing can miss one.
	const tries, pause = 5, 20 * time.Millisecond
	for try := 1; ; try++ {
		before := stampOf(filepath.Dir(n.target))
		n.files = n.openAll()
		if try == tries || stampOf(filepath.Dir(n.target)) == before {
			return n.files
		}
		n.close()
		time.Sleep(pause)
	}
}

func (n *neighbours) openAll() []*file {
	moved := n.movedInodes()
	dir, base := filepath.Split(n.target)
	stem := strings.TrimSuffix(base, filepath.Ext(base))
	names, _ := readNames(dir) // on an error there are none to find
	var infos []os.FileInfo
	for _, name := range names {
		alike := strings.HasPrefix(name, stem)
		if name == base || (!alike && len(moved) == 0) {
			continue
		}
		info, err := os.Lstat(dir + name)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		if info.Size() == 0 {
			n.hasEmpty = n.hasEmpty || isRotationOf(base, name)
			continue
		}
		if alike || slices.Contains(moved, inode(info)) {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b os.FileInfo) int {
		return cmp.Or(b.ModTime().Compare(a.ModTime()), strings.Compare(a.Name(), b.Name()))
	})
	var files []*file
	for _, info := range infos[:min(len(infos), maxNeighbours+len(n.named))] {
		opened, err := openRotated(dir + info.Name())
		if err == nil {
			files = append(files, opened)
		}
	}
	return files
}

// movedInodes returns those of the unfinished generations that are not at the path.
func (n *neighbours) movedInodes() []uint64 {
	var moved []uint64
	for _, known := range n.history.Files {
		unfinished := !known.Final || n.isAhead(&known)
		atPath := n.current != nil && inode(n.current.info) == known.Inode
		if unfinished && known.Inode != 0 && !atPath {
			moved = append(moved, known.Inode)
		}
	}
	return moved
}

func (n *neighbours) close() {
	for _, f := range n.files {
		f.Close()
	}
}

// changedSince reports whether a file may have been put beside the log.
func (n *neighbours) changedSince(t time.Time) bool {
	info, err := os.Stat(filepath.Dir(n.target))
	return err == nil && !info.ModTime().Before(t)
}

// find returns a known file itself, or else the best copy of it, or nil.
func (n *neighbours) find(known *store.FeedFile) *file {
	candidates := n.list()
	if n.heldHasMoved() {
		candidates = append(slices.Clip(candidates), n.held)
	}
	// A short start proves little, since a later file of the log may begin alike.
	isShort := known.HeadLen < format.HeadLen
	var best *file
	for _, c := range candidates {
		if n.isAnother(c, known) || !c.matches(known, n.position) {
			continue
		}
		if known.Inode != 0 && inode(c.info) == known.Inode {
			return c
		}
		switch {
		case isShort && c.predates(known.Modified):
			// A copy is never older than its original.
		case best == nil:
			best = c
		case isShort && n.isRotated(c) && n.isRotated(best):
			if !n.isBeingCompressed(c) {
				best = c // it is the older of the two
			}
		case c.size() > best.size():
			best = c
		}
	}
	return best
}

// isAnother reports whether f is, unchanged, a generation other than known.
func (n *neighbours) isAnother(f *file, known *store.FeedFile) bool {
	return slices.ContainsFunc(n.history.Files, func(other store.FeedFile) bool {
		return other.Epoch != known.Epoch && other.Inode == inode(f.info) && other.Modified.Equal(f.info.ModTime())
	})
}

// predates allows for a compressor that keeps only the whole seconds of a file's time.
func (f *file) predates(t time.Time) bool {
	return f.info.ModTime().Before(t) && !f.info.ModTime().Equal(t.Truncate(time.Second))
}

// heldHasMoved looks at the held file afresh, and reports whether it has left the path.
func (n *neighbours) heldHasMoved() bool {
	if n.held == nil || n.held.refresh() != nil {
		return false
	}
	return n.current == nil || !os.SameFile(n.held.info, n.current.info)
}

// isRotated reports whether f is named as a rotated file of the log.
func (n *neighbours) isRotated(f *file) bool {
	log := filepath.Base(n.target)
	return hasCounter(log, f.info.Name()) || isRotationOf(log, f.info.Name())
}

// unseen returns, oldest first, the wanted files that were written since a time,
// and are none of the log's generations. Some of those are in open.
func (n *neighbours) unseen(wanted func(*file) bool, since time.Time, open map[int64]*file) []*file {
	var fresh []*file
	for _, c := range slices.Backward(n.list()) {
		if !wanted(c) || len(c.head) == 0 || !c.info.ModTime().After(since) {
			continue
		}
		isPacked := isPackedRotationOf(filepath.Base(n.target), c.info.Name())
		if !isPacked && n.Format.Detect("", c.head) != format.Mbox && !n.isBeingCompressed(c) {
			fresh = append(fresh, c)
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	accounted := []*file{n.current}
	if n.current != nil {
		accounted = append(accounted, n.current.now()) // it may have grown, and been copied, since it was opened
	}
	for i := range n.history.Files {
		known := &n.history.Files[i]
		f := open[known.Epoch]
		if f == nil {
			f = n.find(known)
		}
		accounted = append(accounted, f)
	}
	return slices.DeleteFunc(fresh, func(c *file) bool { return slices.ContainsFunc(accounted, c.isCopyOf) })
}

// isBeingCompressed reports whether f is a compressed copy whose original is still there.
func (n *neighbours) isBeingCompressed(f *file) bool {
	return slices.ContainsFunc(n.list(), func(original *file) bool {
		return original.Name()+".gz" == f.Name() && f.isCopyOf(original)
	})
}

// isCopyOf reports whether f looks like all or the start of other.
func (f *file) isCopyOf(other *file) bool {
	if other == nil || !bytes.HasPrefix(other.head, f.head) {
		return false
	}
	if f == other {
		return true
	}
	sum, _ := f.sumBefore(f.size(), logWindow) // if they are gone, it will not match
	otherSum, ok := other.sumBefore(f.size(), logWindow)
	return ok && sum == otherSum
}
