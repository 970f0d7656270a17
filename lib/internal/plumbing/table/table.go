// Package table reads CSV and TSV as JSON records, and writes records as CSV.
//
// Most tables are other people's. Their cells are text, and each becomes a member
// of its row's record under the Key of its column's name. A caller lists the
// Fields that it wants, and gets each under its own key too, whichever of its
// usual names the column has and however a spreadsheet wrote the value.
//
// A table that a Writer wrote is read back as the records that it was made of;
// see own.go.
package table

import (
	"bufio"
	"bytes"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/plumbing/textenc"
)

// Settings are what a user can say about tables.
type Settings struct {
	// Forced says that the input is a table, whatever it looks like.
	Forced bool
	// DateOrder settles a date such as 03/04/2027.
	DateOrder clock.DateOrder
}

// Options adjust a Reader.
type Options struct {
	Settings
	Fields []Field
	// OnlyFields leaves the other columns of other people's tables out of the records.
	OnlyFields bool
	// Renames leaves out the columns of the Fields, whose values are under their Keys.
	Renames bool
	// Foreign, if set, is the error for any table but a Writer's. It is for records
	// that a flat table cannot hold.
	Foreign error
	// Zone is that of times with no offset. A Field of the kind Time needs it.
	Zone *time.Location
	// Encoding is that of an input with no byte-order mark.
	Encoding textenc.Encoding
	// MaxBytes replaces jsonl.MaxBytes as the limit on a row.
	MaxBytes int
}

// Hint ends the remedy for an input that was taken for neither JSON nor a table.
const Hint = "; for CSV or TSV, add --table"

// sniffLen is how much of an input can show it to be a table.
const sniffLen = 2048

// Holds reports whether the input that has this name and starts with head is a table.
func (o Options) Holds(name string, head []byte) bool {
	isTable, _ := o.judge(name, head)
	return isTable
}

// Sniff is Holds for an input that may be a live pipe. It consumes nothing, and
// waits for no more than it needs.
func (o Options) Sniff(name string, r *bufio.Reader) bool {
	for wanted := 1; ; wanted = r.Buffered() + 1 {
		_, err := r.Peek(wanted)
		head, _ := r.Peek(min(r.Buffered(), sniffLen)) // these bytes are buffered
		isTable, isFinal := o.judge(name, head)
		if isFinal || err != nil || len(head) == sniffLen {
			return isTable
		}
	}
}

// judge also says whether more of the input could change its answer.
func (o Options) judge(name string, head []byte) (isTable, isFinal bool) {
	if o.Forced {
		return true, true
	}
	text, _ := io.ReadAll(o.Encoding.NewReader(bytes.NewReader(head))) // bad bytes are reported with their row
	text = bytes.TrimSpace(text)
	switch {
	case len(text) == 0:
		return false, false
	case startsJSON(text):
		return false, true
	case IsNamed(name):
		return true, true
	}
	// JSON may follow a torn line or a code fence, and has commas enough to pass for rows.
	beforeJSON, _, hasJSON := bytes.Cut(text, []byte("\n{"))
	if len(head) >= sniffLen {
		beforeJSON = wholeLines(beforeJSON)
	}
	found := o.findHeader(beforeJSON).provesTable()
	return found, found || hasJSON
}

// WarnOfLines warns if an input that is being read as plain lines has the name or
// the first line of a table.
func WarnOfLines(name string, firstLine []byte, warn func(string)) {
	if IsNamed(name) || (Options{}).findHeader(firstLine).isSure() {
		warn(name + " looks like a table, whose header --lines takes for a line like any other; " +
			"leave out --lines to read its rows")
	}
}

// IsNamed reports whether a file is named as a table.
func IsNamed(name string) bool {
	return slices.Contains([]string{".csv", ".tsv", ".tab"}, strings.ToLower(filepath.Ext(name)))
}

// startsJSON tells an object or an array from a title such as "[Export]".
func startsJSON(text []byte) bool {
	inside := bytes.TrimLeft(text, "[ \t\r\n")
	isArray := text[0] == '[' && (len(inside) == 0 || bytes.ContainsAny(inside[:1], `{]"`))
	return text[0] == '{' || isArray
}

// wholeLines drops a last line that may be cut short, unless it is the only one.
func wholeLines(text []byte) []byte {
	end := bytes.LastIndexAny(text, "\r\n")
	if end < 0 {
		return text
	}
	return text[:end+1]
}
