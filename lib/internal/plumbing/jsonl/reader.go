// Package jsonl reads JSON objects in the shapes that people save them in, and
// writes compact JSON Lines.
package jsonl

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/textenc"
	"github.com/judge/judge/lib/triage"
)

// The limits on one record.
const (
	MaxBytes = 16 << 20
	MaxDepth = 200
)

var (
	// ErrCutShort is the cause when the input ends inside a record or an array.
	ErrCutShort = errors.New("the input ends in the middle of a JSON value; " +
		"the file may be cut short or still being written")
	// ErrTooLarge is the cause for a record of more bytes than are allowed.
	ErrTooLarge = errors.New("the record is over the limit")
	// ErrSameAgain is the cause for the further lines of an input that was
	// already reported as not JSON. They are worth keeping but not reporting.
	ErrSameAgain = errors.New("still not JSON")

	errTooDeep   = fmt.Errorf("the record is nested over the limit of %d levels; flatten it", MaxDepth)
	errTorn      = errors.New("the record stops before its closing brace; complete the line or remove it")
	errNotObject = errors.New(`not a JSON object; each record must look like {"key": "value"}`)
)

// A Record is one valid, compact JSON object in UTF-8.
type Record struct {
	Raw  []byte // the caller's to keep
	Name string // of the input
	Line int    // on which it starts
	// Row and Header are as they were written, if the record is made from a table's row.
	Row, Header []byte
}

// Bad makes the error for a record that is JSON but of no use.
func (r Record) Bad(cause error) *triage.InputError {
	if r.Row != nil {
		return &triage.InputError{Name: r.Name, Line: r.Line, Raw: r.Row, Header: r.Header, Err: cause}
	}
	return &triage.InputError{Name: r.Name, Line: r.Line, Raw: r.Raw, Err: cause}
}

// Options adjust a Reader.
type Options struct {
	// RecordsPath is the gjson path of the array of records in a document.
	RecordsPath string
	// MaxBytes replaces the default limit on a record.
	MaxBytes int
	// LinesBefore is the number of lines that precede the input in its file.
	LinesBefore int
	// TextHint is the remedy to offer for an input of plain text.
	TextHint string
	// Encoding is that of an input with no byte-order mark.
	Encoding textenc.Encoding
	// Decoded says that the input is UTF-8 already. It is then read byte for byte,
	// so that Position counts even a byte-order mark.
	Decoded bool
	// Continues says that JSON precedes the input in its file, so that a bad first
	// line is one bad record and no sign of another format.
	Continues bool
}

// A Reader splits JSON Lines, a JSON array or a row of pretty-printed objects
// into records, with or without Markdown code fences around them. It returns
// each one without waiting for more input.
type Reader struct {
	scanner
	name    string
	opts    Options
	arrays  int  // open arrays of records
	tooDeep bool // they were reported as too many
	started bool // JSON has been seen
	foreign bool // the input was reported as not JSON
	finder  *finder
}

// NewReader reads from r, and calls it name in errors.
func NewReader(r io.Reader, name string, opts Options) *Reader {
	if opts.MaxBytes == 0 {
		opts.MaxBytes = MaxBytes
	}
	if !opts.Decoded {
		r = opts.Encoding.NewReader(r)
	}
	return &Reader{
		started: opts.Continues,
		scanner: scanner{src: r, limit: opts.MaxBytes, line: opts.LinesBefore + 1, blank: true},
		name:    name,
		opts:    opts,
		finder:  newFinder(opts.RecordsPath),
	}
}

// Position returns how many bytes of the input, as UTF-8 with no byte-order
// mark, and how many line ends have been consumed.
func (r *Reader) Position() (offset int64, lines int) {
	return r.dropped + int64(r.pos), r.line - 1
}

// Next returns the next record, or io.EOF. A *triage.InputError is one bad
// record, after which the Reader goes on; any other error is a failed read.
func (r *Reader) Next() (Record, error) {
	if r.finder != nil {
		return r.finder.next(r)
	}
	return r.next(false)
}

// errArrayEnd tells a finder that the array which it found is over.
var errArrayEnd = errors.New("end of the array")

func (r *Reader) next(stopAtArrayEnd bool) (Record, error) {
	for {
		c, ok := r.skipSpace()
		switch {
		case !ok:
			return Record{}, r.end()
		case c == '{':
			r.started = true
			return r.object()
		case c == '[' && r.opensRecords():
			r.started = true
			r.arrays++
			if r.arrays > MaxDepth && !r.tooDeep {
				r.tooDeep = true
				r.pos++
				return Record{}, Record{Name: r.name, Line: r.line}.Bad(errTooDeep)
			}
		case c == ']' && r.arrays > 0:
			r.arrays--
			if r.arrays == 0 && stopAtArrayEnd {
				r.pos++
				return Record{}, errArrayEnd
			}
		case c == fence[0] && r.ahead(fence):
			r.skipFence()
			continue
		case c != ',' || !r.started:
			return Record{}, r.stray()
		}
		r.pos++
	}
}

func (r *Reader) end() error {
	if !errors.Is(r.err, io.EOF) {
		return fmt.Errorf("%s: %w", r.name, r.err)
	}
	if r.arrays > 0 && !r.tooDeep {
		r.arrays = 0
		return Record{Name: r.name, Line: r.line}.Bad(ErrCutShort)
	}
	return io.EOF
}

// opensRecords tells an array of records from a line such as "[INFO] started".
func (r *Reader) opensRecords() bool {
	for n := 1; ; n++ {
		c, ok := r.peek(n)
		if !ok {
			return true
		}
		if c != ' ' && c != '\t' {
			return c == '{' || c == ']' || c == '[' || c == '\n' || c == '\r'
		}
	}
}

func (r *Reader) object() (Record, error) {
	rec := Record{Name: r.name, Line: r.line}
	shape := r.scanObject(r.arrays > 0)
	text, whole := r.marked()
	notText := r.opts.Encoding.Check(text)
	if shape.torn || shape.atEnd {
		// A record that stops early may stop inside a character. That is no fault of
		// its encoding, but a wrong encoding can hide a closing quote.
		notText = r.opts.Encoding.Check(withoutLastCharacter(text))
	}
	switch {
	case shape.atEnd && !errors.Is(r.err, io.EOF):
		return Record{}, r.end()
	case !whole:
		return Record{}, rec.Bad(fmt.Errorf("%w of %d MiB; shorten or split it", ErrTooLarge, r.limit>>20))
	case shape.tooDeep:
		return Record{}, rec.with(text).Bad(errTooDeep)
	case notText != nil:
		return Record{}, rec.with(text).Bad(notText)
	case shape.atEnd:
		r.arrays = 0
		return Record{}, rec.with(text).Bad(ErrCutShort)
	case shape.torn:
		return Record{}, rec.with(text).Bad(errTorn)
	case !gjson.ValidBytes(text):
		return Record{}, rec.with(text).Bad(SyntaxError(text, rec.Line))
	case shape.loose:
		rec.Raw = Compact(text)
	default:
		rec.Raw = bytes.Clone(text)
	}
	return rec, nil
}

func withoutLastCharacter(text []byte) []byte {
	text = bytes.TrimRight(text, " \t\r\n")
	end := max(len(text)-1, 0)
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

func (r Record) with(text []byte) Record {
	r.Raw = bytes.Clone(bytes.TrimRight(text, " \t\r\n"))
	return r
}

// stray consumes and reports something that is not an object.
func (r *Reader) stray() error {
	rec := Record{Name: r.name, Line: r.line}
	cause := errNotObject
	if r.foreign && !r.started {
		cause = ErrSameAgain
	} else if !r.started && !r.recordsFollow() {
		r.foreign = true
		cause = r.notJSON()
		if r.isBinary() {
			// It has no lines worth keeping, and each brace in it would be another error.
			r.pos = len(r.buf)
			r.err = io.EOF
			return rec.Bad(cause)
		}
	}
	r.scanStray(r.arrays > 0)
	text, _ := r.marked()
	return rec.with(text).Bad(cause)
}

// recordsFollow tells a bad first line of JSON Lines from an input in another format.
func (r *Reader) recordsFollow() bool {
	head := r.buf[r.pos:]
	isMailbox := bytes.HasPrefix(head, []byte("From ")) // whose mail may quote JSON
	return bytes.Contains(head, []byte("\n{\"")) && !isMailbox
}

func (r *Reader) isBinary() bool {
	const headSize = 512
	head := r.buf[r.pos:min(len(r.buf), r.pos+headSize)]
	return bytes.IndexByte(head, 0) >= 0
}

// notJSON is the one error for an input in another format.
func (r *Reader) notJSON() error {
	const cause = "this is not JSON; give JSON Lines or a JSON array of objects, " +
		"and first convert or unpack any other format, such as XLSX, XML or gzip"
	if r.opts.TextHint == "" {
		return errors.New(cause)
	}
	return errors.New(cause + "; for plain text, " + r.opts.TextHint)
}

// SyntaxError says what is wrong with invalid JSON that starts on firstLine.
func SyntaxError(text []byte, firstLine int) error {
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage)))
	if !ok {
		return errors.New("not valid JSON")
	}
	before := text[:syntax.Offset]
	place := fmt.Sprintf("column %d", len(before)-bytes.LastIndexByte(before, '\n')-1)
	lines := bytes.Count(before, []byte("\n"))
	if lines > 0 {
		place = fmt.Sprintf("line %d, %s", firstLine+lines, place)
	}
	remedy := "mend the JSON there"
	culprit, _ := utf8.DecodeRune(text[max(len(before)-1, 0):])
	if strings.ContainsRune("'“”", culprit) {
		remedy = `JSON needs straight double quotes (")`
	} else if strings.Contains(syntax.Error(), "escape") {
		remedy = `write a backslash as \\`
	}
	return fmt.Errorf("not valid JSON at %s: %w; %s", place, syntax, remedy)
}
