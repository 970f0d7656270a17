package source

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/intake/mail"
	"github.com/judge/judge/lib/internal/store"
)

// neighbours are the files beside a log that it may have been rotated to. They
// are listed only when one is looked for.
type neighbours struct {
	path          string
	current, held *file

	listed bool
	files  []*file // newest first
}

func neighboursOf(path string, current, held *file) *neighbours {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return &neighbours{path: path, current: current, held: held}
}

// maxNeighbours bounds the files that are opened.
const maxNeighbours = 64

// list opens the files with a name like the log's, and any that has the inode
// of a file which is not finished.
func (n *neighbours) list(f *feed) []*file {
	if n.listed {
		return n.files
	}
	n.listed = true
	var moved []uint64
	for _, known := range f.stored.Files {
		if known.Epoch >= f.at.Epoch && known.Inode != 0 && (n.current == nil || inode(n.current.info) != known.Inode) {
			moved = append(moved, known.Inode)
		}
	}
	dir, base := filepath.Split(n.path)
	names, _ := readNames(dir) // then there are none to find
	var infos []os.FileInfo
	for _, name := range names {
		alike := strings.HasPrefix(name, strings.TrimSuffix(base, filepath.Ext(base)))
		if name == base || !alike && len(moved) == 0 {
			continue
		}
		if info, err := os.Lstat(dir + name); err == nil && info.Mode().IsRegular() && info.Size() > 0 && (alike || slices.Contains(moved, inode(info))) {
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

func (n *neighbours) close() {
	for _, f := range n.files {
		f.Close()
	}
}

// changedSince reports whether a file may have been put beside the log.
func (n *neighbours) changedSince(t time.Time) bool {
	info, err := os.Stat(filepath.Dir(n.path))
	return err == nil && !info.ModTime().Before(t)
}

// find returns a known file itself, or else the fullest copy of it, or nil.
func (n *neighbours) find(f *feed, known *store.FeedFile) (best *file) {
	candidates := n.list(f)
	if n.held != nil && n.held.refresh() == nil && (n.current == nil || !os.SameFile(n.held.info, n.current.info)) {
		candidates = append(slices.Clip(candidates), n.held)
	}
	for _, c := range candidates {
		switch {
		case !c.is(known, f.at):
		case known.Inode != 0 && inode(c.info) == known.Inode:
			return c
		case known.HeadLen < mail.SniffLen && c.info.ModTime().Before(known.Modified): // an older file that started alike
		case best == nil || c.size() > best.size():
			best = c
		}
	}
	return best
}

// isRotated reports whether f is named as logrotate would: chat.log.1 or
// chat.log-20270114. A name such as chat-2.log may be another live log.
func (n *neighbours) isRotated(f *file) bool {
	suffix, found := strings.CutPrefix(f.info.Name(), filepath.Base(n.path))
	return found && len(suffix) > 1 && strings.Trim(suffix, "0123456789.-_T") == "" && strings.ContainsAny(suffix[:1], ".-_")
}

// unseen returns, oldest first, the files that were written and rotated away
// since the log was last read.
func (n *neighbours) unseen(f *feed) (fresh []*file) {
	if f.stored.Modified.IsZero() {
		return nil
	}
	accounted := []*file{n.current}
	for i := range f.stored.Files {
		accounted = append(accounted, n.find(f, &f.stored.Files[i]))
	}
	for _, c := range slices.Backward(n.list(f)) {
		if n.isRotated(c) && c.info.ModTime().After(f.stored.Modified) && !slices.ContainsFunc(accounted, c.isCopyOf) &&
			f.formatOf("", c.head) != formatMbox && !bytes.HasPrefix(c.head, []byte("\x1f\x8b")) { // logrotate can be told to drop ".gz"
			fresh = append(fresh, c)
		}
	}
	return fresh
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
