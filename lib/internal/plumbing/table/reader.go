package table

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/lines"
)

var (
	errNoHeader = errors.New("the table has no header; put a row of column names, such as id,text, above its rows " +
		"(--table takes the first full row as that)")
	errBinary = errors.New("this is not text; save the sheet as CSV in UTF-8, or name its --encoding")
)

// A Reader turns a table's rows into records. It returns each one without waiting
// for more input.
type Reader struct {
	name string
	opts Options
	text *bufio.Reader

	rows    *scanner // nil until the header has been looked for
	columns *columns // nil if the table cannot be used
	header  []byte   // as it was written
	ended   bool
}

// NewReader reads from r, and calls it name in errors.
func NewReader(r io.Reader, name string, opts Options) *Reader {
	const searchedBytes = 64 << 10
	opts.MaxBytes = cmp.Or(opts.MaxBytes, jsonl.MaxBytes)
	return &Reader{name: name, opts: opts, text: bufio.NewReaderSize(opts.Encoding.NewReader(r), searchedBytes)}
}

// Next returns the next record, or io.EOF. A *triage.InputError is one bad row,
// after which the Reader goes on; any other error is a failed read.
//
// A table that cannot be used at all gets one error that says why, and then
// jsonl.ErrSameAgain for each row.
func (r *Reader) Next() (jsonl.Record, error) {
	if r.rows == nil {
		if err := r.start(); err != nil {
			return jsonl.Record{}, err
		}
	}
	for !r.ended {
		next, err := r.rows.next()
		rec := jsonl.Record{Name: r.name, Line: next.line, Row: next.raw, Header: r.header}
		isBad := errors.As(err, new(rowError))
		switch {
		case errors.Is(err, io.EOF):
			r.ended = true
		case err != nil && !isBad:
			return jsonl.Record{}, fmt.Errorf("%s: %w", r.name, err)
		case err == nil && (next.filled() == 0 || bytes.Equal(next.raw, r.header)):
			// Tables that were joined have a header where each began.
		case r.columns == nil:
			return jsonl.Record{}, rec.Bad(jsonl.ErrSameAgain)
		case isBad:
			return jsonl.Record{}, rec.Bad(err)
		default:
			return r.record(rec, next)
		}
	}
	return jsonl.Record{}, io.EOF
}

func (r *Reader) record(rec jsonl.Record, from row) (jsonl.Record, error) {
	err := r.opts.Encoding.Check(from.raw)
	if err == nil {
		rec.Raw, err = r.columns.record(from)
	}
	if err != nil {
		return jsonl.Record{}, rec.Bad(err)
	}
	return rec, nil
}

// start reads up to the end of the header.
func (r *Reader) start() error {
	found, head := r.search()
	var text io.Reader = r.text
	if endsLinesWithCR(head) {
		text = lines.FromCR(text)
	}
	separator := cmp.Or(found.separator, ',')
	r.rows = newScanner(text, separator, r.opts.MaxBytes)
	here := jsonl.Record{Name: r.name, Line: found.line}
	firstLine, _, _ := bytes.Cut(head, []byte("\n"))
	switch {
	case len(bytes.Trim(head, " \t\r\n,;")) == 0:
		return nil // it is empty
	case !found.isSure() && bytes.IndexByte(firstLine, 0) >= 0:
		r.ended = true // it has no rows worth keeping
		return jsonl.Record{Name: r.name}.Bad(errBinary)
	case found.filled == 0:
		return here.Bad(errNoHeader)
	}

	names, err := r.rowAt(found.line)
	if err != nil {
		return fmt.Errorf("%s: %w", r.name, err)
	}
	r.header = names.raw
	if err := r.opts.Encoding.Check(names.raw); err != nil {
		return here.Bad(err)
	}
	r.columns, err = newColumns(names.cells, separator, r.opts)
	if err != nil {
		return here.Bad(err)
	}
	// A Writer ends its rows with LF, so a CR in its table is part of a cell.
	r.rows.keepsCR = r.columns.isOwn && r.rows.taken[0].CRs == 0
	return nil
}

// search looks for the header in as little of the input as settles it.
func (r *Reader) search() (found header, head []byte) {
	for {
		_, err := r.text.Peek(r.text.Buffered() + 1) // an error comes again at the next read
		head, _ = r.text.Peek(r.text.Buffered())
		if err != nil { // there is no more, or no more room
			return r.opts.findHeader(head), head
		}
		whole := head[:bytes.LastIndexByte(head, '\n')+1]
		found = r.opts.findHeader(whole)
		if found.isSettled() || bytes.Count(whole, []byte("\n")) > searchedRows {
			return found, head
		}
	}
}

// rowAt passes over what is above a line.
func (r *Reader) rowAt(line int) (row, error) {
	for {
		next, err := r.rows.next()
		if err != nil && !errors.As(err, new(rowError)) {
			return next, err
		}
		if next.line >= line {
			return next, err
		}
	}
}
