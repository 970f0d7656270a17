package store

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
)

// A Timeline names one unbroken history of the state file. It changes when the file is
// restored or replaced, by whatever means. What a process has kept in mind from an
// earlier timeline, such as a position or a claim, no longer holds.
type Timeline string

// Timeline returns the file's, or "" while there is no file.
func (tx *Tx) Timeline() Timeline {
	if tx.bolt == nil {
		return ""
	}
	return tx.store.note.Timeline
}

// A note is what the lock file remembers of the state file. It is kept outside of that,
// so that it can tell when that has been emptied or put back. It is not synced: a note
// that is lost or stale only starts a new timeline.
type note struct {
	FileID   string   `json:"id"`
	Timeline Timeline `json:"timeline"`
	Commits  uint64   `json:"commits"`
	// LastItem is the highest item number that the file has had on any timeline.
	LastItem uint64 `json:"last_item"`
}

// A note is padded to one size, so that it is overwritten in place, even on a full disk.
// It leaves out the first byte, which is the one that Windows locks.
const (
	noteOffset = 1
	noteSize   = 160
)

// readNote returns a blank note if there is none.
func (s *Store) readNote() (n note) {
	file, err := os.Open(s.lockPath())
	if err != nil {
		return note{}
	}
	defer file.Close()
	data := make([]byte, noteSize)
	if _, err := file.ReadAt(data, noteOffset); err != nil || json.Unmarshal(data, &n) != nil {
		return note{}
	}
	return n
}

// loadNote takes up what other processes have noted. With no note, this one's own memory stands in.
func (s *Store) loadNote() {
	s.saved = s.readNote()
	if s.saved.FileID != "" {
		s.adopt(s.saved)
	}
}

func (s *Store) adopt(n note) {
	if n.Timeline != s.note.Timeline {
		// The file may show this process as sending what it has long since sent, or as
		// reading from where it no longer is. Under a new name, those claims are free.
		_ = s.owner.release() // closing the file frees the lock in any case
		s.owner = nil
	}
	s.note = n
}

// follow notes the state that the file is in.
func (s *Store) follow(h header) {
	if !slices.Contains(s.known, h.id) {
		s.known = append(s.known, h.id)
	}
	s.adopt(s.note.follow(h))
	if s.note != s.saved && s.writeNote() == nil {
		s.saved = s.note
	}
}

func (n note) follow(h header) note {
	if h.id != n.FileID {
		n = note{FileID: h.id}
	}
	// The file is one commit ahead after each, and stays so if its writer is killed just then.
	goesOn := h.commits == n.Commits || h.commits == n.Commits+1
	if !goesOn || n.Timeline == "" {
		n.Timeline = Timeline(randomName())
	}
	n.Commits = h.commits
	n.LastItem = max(n.LastItem, h.lastItem)
	return n
}

func (s *Store) writeNote() error {
	data, err := json.Marshal(s.note)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(s.lockPath(), os.O_WRONLY|noFollow, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.WriteAt(fmt.Appendf(nil, "%-*s", noteSize, data), noteOffset)
	return err
}
