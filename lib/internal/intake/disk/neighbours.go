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

	listed bool
	files  []*file // newest first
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
		if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
			continue
		}
		if alike || slices.Contains(moved, inode(info)) {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b os.FileInfo) int {
		return cmp.Or(b.ModTime().Compare(a.ModTime()), strings.Compare(a.Name(), b.Name()))
	})
	for _, info := range infos[:min(len(infos), maxNeighbours)] {
		if opened, err := openFile(dir + info.Name()); err == nil {
			n.files = append(n.files, opened)
		}
	}
	return n.files
}

// movedInodes returns those of the unfinished generations that are not at the path.
func (n *neighbours) movedInodes() []uint64 {
	var moved []uint64
	for _, known := range n.history.Files {
		unfinished := known.Epoch >= n.position.Epoch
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

// find returns a known file itself, or else the fullest copy of it, or nil.
func (n *neighbours) find(known *store.FeedFile) *file {
	candidates := n.list()
	if n.heldHasMoved() {
		candidates = append(slices.Clip(candidates), n.held)
	}
	var fullest *file
	for _, c := range candidates {
		if !c.matches(known, n.position) {
			continue
		}
		if known.Inode != 0 && inode(c.info) == known.Inode {
			return c
		}
		// A short start proves little, and a copy is never older than its original.
		olderLookalike := known.HeadLen < format.HeadLen && c.info.ModTime().Before(known.Modified)
		if !olderLookalike && (fullest == nil || c.size() > fullest.size()) {
			fullest = c
		}
	}
	return fullest
}

// heldHasMoved looks at the held file afresh, and reports whether it has left the path.
func (n *neighbours) heldHasMoved() bool {
	if n.held == nil || n.held.refresh() != nil {
		return false
	}
	return n.current == nil || !os.SameFile(n.held.info, n.current.info)
}

// isRotated reports whether f is named as logrotate would: chat.log.1 or
// chat.log-20270114. A name such as chat-2.log may be another live log.
func (n *neighbours) isRotated(f *file) bool {
	suffix, found := strings.CutPrefix(f.info.Name(), filepath.Base(n.target))
	if !found || len(suffix) < len(".1") {
		return false
	}
	return strings.ContainsAny(suffix[:1], ".-_") && strings.Trim(suffix, "0123456789.-_T") == ""
}

// unseen returns, oldest first, the files that were written and rotated away
// since the log was last read.
func (n *neighbours) unseen() []*file {
	if n.history.Modified.IsZero() {
		return nil // this is the first run
	}
	accounted := []*file{n.current}
	for i := range n.history.Files {
		accounted = append(accounted, n.find(&n.history.Files[i]))
	}
	var fresh []*file
	for _, c := range slices.Backward(n.list()) {
		if !n.isRotated(c) || !c.info.ModTime().After(n.history.Modified) {
			continue
		}
		isMbox := n.Format.Detect("", c.head) == format.Mbox
		if !isMbox && !c.isCompressed() && !slices.ContainsFunc(accounted, c.isCopyOf) {
			fresh = append(fresh, c)
		}
	}
	return fresh
}

// isCompressed goes by content, since logrotate can be told to leave off ".gz".
func (f *file) isCompressed() bool {
	const gzipMagic = "\x1f\x8b"
	return bytes.HasPrefix(f.head, []byte(gzipMagic))
}

// isCopyOf reports whether f looks like all or the start of other.
func (f *file) isCopyOf(other *file) bool {
	if other == nil || !bytes.HasPrefix(other.head, f.head) {
		return false
	}
	sum, _ := f.sumBefore(f.size(), logWindow) // if they are gone, it will not match
	otherSum, ok := other.sumBefore(f.size(), logWindow)
	return ok && sum == otherSum
}
