package disk

// A file that is gone cannot say whether it had lines that were never read. So
// the user is told of each one that went before it was read to its end under
// another name.

import (
	"path/filepath"

	"github.com/judge/judge/lib/internal/store"
)

// noteRead follows the reading of a generation to its end.
func (n *neighbours) noteRead(g generation) {
	if g.file == n.current {
		return
	}
	if !g.Drained {
		g.Drained = true
		n.history.Changed = true
	}
	if g.isCompressed() && !g.Final {
		n.seal(g)
	}
}

// seal finishes with a compressed file that has been read to its end.
func (n *neighbours) seal(g generation) {
	g.size() // which finds any damage
	n.hasGap = n.hasGap || g.content.damaged
	g.Final = true
	n.history.Changed = true
}

// noteMissing is for the generation with this index, which the position has not passed.
func (n *neighbours) noteMissing(i int) {
	gone := &n.history.Files[i]
	wasUncommitted := n.isAhead(gone)
	// With nothing at the path either, a disk may only be unmounted. That is an outage.
	if n.current == nil || gone.Lost || (gone.Drained && !wasUncommitted) {
		return
	}
	// An export is replaced whole time after time, which is worth telling only once.
	isExport := !gone.Grew && i > 0 && n.history.Files[i-1].Lost
	n.hasGap = n.hasGap || wasUncommitted || !isExport

	// Should the file come back, it is read on from the position.
	gone.Reached = 0
	gone.Lines = 0
	if gone.Epoch == n.position.Epoch {
		generation{FeedFile: gone}.reach(n.position)
	}
	gone.Lost = true
	gone.Final = false
	gone.Replaced = true
	n.history.Changed = true
}

// noteExpired is for a missing generation that the position has passed.
func (n *neighbours) noteExpired(gone *store.FeedFile) error {
	if n.current == nil || gone.Lost {
		return nil
	}
	if gone.Awaited != "" {
		seen, err := n.sink.Seen([]string{gone.Awaited})
		if err != nil {
			return err
		}
		n.hasGap = n.hasGap || !seen[0]
	}
	gone.Awaited = ""
	gone.Refused = nil // they were reported when they were read
	gone.Final = true
	n.history.Changed = true
	return nil
}

// notePacked looks for a file that was written and rotated since the last scan,
// into a compression that is not read.
func (n *neighbours) notePacked() {
	const emptyArchive = 32 // bytes, for xz; the others need fewer
	for _, f := range n.list() {
		isPacked := isPackedRotationOf(filepath.Base(n.target), f.info.Name())
		if isPacked && f.size() > emptyArchive && f.info.ModTime().After(n.history.Modified) {
			n.hasGap = true
			n.history.Modified = f.info.ModTime()
		}
	}
}

// tellOfGap stores any gap that was found, for the route stage to announce.
func (n *neighbours) tellOfGap() error {
	if !n.hasGap {
		return nil
	}
	n.hasGap = false
	n.history.Gaps++
	n.Warn(n.Name + ": the end of its earlier file cannot be found, so lines may be lost; " +
		"keep rotated files beside it, plain or gzipped")
	return n.sink.Save()
}
