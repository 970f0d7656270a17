package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/lines"
)

var errQuote = errors.New(`a cell's quotes do not match; close the cell, and write a quote inside it as ""`)

// A row is one or more lines of a table.
type row struct {
	cells    []string
	raw      []byte // as it was written, without its line end
	line     int    // on which it starts
	isSpaced bool   // a space follows some separator
}

func (r row) lastLine() int { return r.line + bytes.Count(r.raw, []byte("\n")) }

func (r row) filled() (n int) {
	for _, cell := range r.cells {
		if strings.TrimSpace(cell) != "" {
			n++
		}
	}
	return n
}

// A scanner splits text into rows. Left to itself, encoding/csv reads on after a
// quote that is never closed, and so loses the rows below and fills the memory. So
// it is fed a line at a time, and what a bad row took beyond its first is fed again.
type scanner struct {
	lines *lines.Reader
	csv   *csv.Reader
	limit int // on the bytes of a row
	// keepsCR leaves a CRLF inside a cell as it is.
	keepsCR bool

	waiting []lines.Line // to be fed again
	taken   []lines.Line // by the row that is being read
	size    int          // of taken
	unfed   []byte       // the rest of the last line taken
}

func newScanner(text io.Reader, separator rune, limit int) *scanner {
	s := &scanner{lines: lines.NewReader(text, lines.Options{Limit: limit}), limit: limit}
	s.csv = csv.NewReader(s)
	s.csv.Comma = separator
	s.csv.FieldsPerRecord = -1
	s.csv.TrimLeadingSpace = separator != '\t' // it would take a tab for a space
	return s
}

// A rowError is one bad row, after which the scanner goes on.
type rowError struct{ error }

func (e rowError) Unwrap() error { return e.error }

// next returns a row, which may be empty, or io.EOF.
func (s *scanner) next() (row, error) {
	first, err := s.nextLine()
	if err != nil {
		return row{}, err
	}
	if first.TooLong {
		cause := fmt.Errorf("%w of %d MiB; shorten or split it", jsonl.ErrTooLarge, s.limit>>20)
		return row{line: first.Number}, rowError{cause}
	}
	if isFiller(first.Text) {
		return row{line: first.Number}, nil
	}
	s.waiting = slices.Insert(s.waiting, 0, first)

	cells, err := s.parse(false)
	if errors.Is(err, csv.ErrBareQuote) { // as in: a 5" disk
		s.giveBack(0)
		cells, err = s.parse(true)
	}
	if errors.Is(err, csv.ErrQuote) || errors.Is(err, errQuote) {
		s.giveBack(1)
		cells, err = s.splitPlainly(first.Text)
	}
	r := row{cells: cells, raw: s.raw(), line: first.Number}
	r.isSpaced = bytes.Contains(r.raw, []byte(string(s.csv.Comma)+" "))
	return r, err
}

// isFiller reports whether a line is blank, or the code fence round a pasted table.
func isFiller(line []byte) bool {
	line = bytes.TrimSpace(line)
	language, isFence := bytes.CutPrefix(line, []byte("```"))
	return len(line) == 0 || (isFence && !bytes.ContainsAny(language, ",;\t "))
}

func (s *scanner) parse(lazyQuotes bool) ([]string, error) {
	s.taken = s.taken[:0]
	s.size = 0
	s.csv.LazyQuotes = lazyQuotes
	return s.csv.Read()
}

// splitPlainly reads a line from a program that never quotes cells, where a cell
// may be: "Soon" he said. A cell with an odd quote, though, was cut short or split.
func (s *scanner) splitPlainly(line []byte) ([]string, error) {
	const quote = `"`
	text := string(line)
	separator := string(s.csv.Comma)
	cells := strings.Split(text, separator)
	isTorn := func(cell string) bool { return strings.Count(cell, quote)%2 == 1 }
	if slices.ContainsFunc(cells, isTorn) {
		return nil, rowError{errQuote}
	}
	return cells, nil
}

// giveBack makes all but the first n lines of the row wait to be read again.
func (s *scanner) giveBack(n int) {
	s.waiting = slices.Concat(s.taken[n:], s.waiting)
	s.taken = s.taken[:n]
}

func (s *scanner) raw() (raw []byte) {
	for i, line := range s.taken {
		if i > 0 {
			raw = append(raw, '\n')
		}
		raw = append(raw, line.Text...)
	}
	return raw
}

func (s *scanner) nextLine() (lines.Line, error) {
	if len(s.waiting) > 0 {
		line := s.waiting[0]
		s.waiting = s.waiting[1:]
		return line, nil
	}
	line, err := s.lines.Next()
	// Files that were joined have a byte-order mark where each began.
	line.Text = bytes.Clone(bytes.TrimPrefix(line.Text, []byte("\uFEFF")))
	return line, err
}

// Read feeds encoding/csv. It never gives more than one line, so that the library
// holds nothing back from one row to the next.
func (s *scanner) Read(p []byte) (int, error) {
	if len(s.unfed) == 0 {
		line, err := s.nextLine()
		if err != nil {
			return 0, err
		}
		s.taken = append(s.taken, line)
		s.size += len(line.Text) + 1
		if line.TooLong || s.size > s.limit+1 {
			return 0, errQuote
		}
		end := "\n"
		if s.keepsCR {
			end = strings.Repeat("\r", line.CRs) + "\r\n" // the library drops one
		}
		s.unfed = append(slices.Clip(line.Text), end...)
	}
	n := copy(p, s.unfed)
	s.unfed = s.unfed[n:]
	return n, nil
}

// endsLinesWithCR reports whether a table's lines end as in Excel's "CSV (Macintosh)".
// Its cells may still hold line feeds, but its first line does not.
func endsLinesWithCR(head []byte) bool {
	end := bytes.IndexAny(head, "\r\n")
	if end < 0 {
		return false
	}
	after := bytes.TrimLeft(head[end:], "\r")
	return len(after) > 0 && after[0] != '\n'
}

func withLineFeeds(head []byte) []byte {
	if !endsLinesWithCR(head) {
		return head
	}
	return bytes.ReplaceAll(head, []byte("\r"), []byte("\n"))
}
