package store

import (
	"slices"
	"time"
)

// A FeedFile is what is known of one file of a rotated log, whatever its name is now.
type FeedFile struct {
	Epoch   int64  `json:"epoch"`
	Inode   uint64 `json:"inode,omitempty"`
	HeadLen int64  `json:"head_len"`
	HeadSum uint32 `json:"head_sum"`
	// Modified is when it had last been written.
	Modified time.Time `json:"modified"`

	// Reached is how far it has been read, and Lines counts the line ends before that.
	// While the position is in the file, not all of that need be committed.
	Reached int64 `json:"reached"`
	Lines   int   `json:"lines,omitempty"`
	// Awaited names the last line that was written to it late, until that is known to be committed.
	Awaited string `json:"awaited,omitempty"`
	// Waiting is set when it ended in a traceback that might go on.
	Waiting Wait `json:"waiting,omitzero"`
	// Refused are its lines that could not be read, in order. RefusedBy is the
	// fingerprint of the flags and layouts that refused them all, if one did.
	Refused   []Stretch `json:"refused,omitempty"`
	RefusedBy string    `json:"refused_by,omitempty"`

	// Grew says that it has been seen to grow, as a log does and an export does not.
	Grew bool `json:"grew,omitempty"`
	// Replaced says that its name has been seen to hold something else.
	Replaced bool `json:"replaced,omitempty"`
	// Drained says that it was read to its end after it had left the log's name.
	Drained bool `json:"drained,omitempty"`
	// Final says that it gets no more lines, being compressed or deleted.
	Final bool `json:"final,omitempty"`
	// Lost says that it was gone before it was drained.
	Lost bool `json:"lost,omitempty"`
}

// A Wait says since when a file has had this size.
type Wait struct {
	Size  int64     `json:"size"`
	Since time.Time `json:"since"`
}

// A Stretch is the bytes of a file from one offset to another. Lines counts the line
// ends before it.
type Stretch struct {
	From  int64 `json:"from"`
	To    int64 `json:"to"`
	Lines int   `json:"lines"`
}

// maxRefused bounds a file's stretches. The last one then takes in the good lines
// between refusals too, which are told from the others by their ids.
const maxRefused = 1000

// Refuse notes a record that could not be read. Records must come in order.
func (f *FeedFile) Refuse(s Stretch, fingerprint string) {
	if len(f.Refused) == 0 {
		f.Refused = []Stretch{s}
		f.RefusedBy = fingerprint
		return
	}
	if f.RefusedBy != fingerprint {
		f.RefusedBy = ""
	}
	last := &f.Refused[len(f.Refused)-1]
	if s.From <= last.To || len(f.Refused) == maxRefused {
		last.To = max(last.To, s.To)
	} else {
		f.Refused = append(f.Refused, s)
	}
}

// ForgetRefusedFrom drops the refusals from an offset on.
func (f *FeedFile) ForgetRefusedFrom(offset int64) {
	f.Refused = slices.DeleteFunc(f.Refused, func(s Stretch) bool { return s.From >= offset })
	if len(f.Refused) > 0 {
		last := &f.Refused[len(f.Refused)-1]
		last.To = min(last.To, offset)
	}
}
