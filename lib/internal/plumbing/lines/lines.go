// Package lines reads lines of any length in bounded memory. bufio.Scanner stops
// for good at a line that is too long, where a filter must go on with the next.
package lines

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"unicode"
	"unicode/utf8"
)

const (
	bufferSize = 64 << 10
	tailSize   = 512
)

// Options adjust a Reader.
type Options struct {
	// Limit is the most bytes of a line that are kept. It is required.
	Limit int
	// LinesBefore is the number of lines that precede the input in its file.
	LinesBefore int
	// Growing says that the input is still being written, so that a last line
	// with no end is not whole. It is then neither returned nor counted.
	Growing bool
}

// A Line is valid until the next call of Next.
type Line struct {
	// Text is the line without its LF or CRLF, or the start of one that is TooLong.
	Text []byte
	// TooLong says that more than white space was cut off at the limit.
	TooLong bool
	// Tail is the last few hundred bytes of a line that is TooLong.
	Tail []byte
	// CRs counts the carriage returns that were dropped from its end.
	CRs int
	// Number counts from 1.
	Number int
}

// A Reader splits its input into lines. It decodes nothing; see package textenc.
type Reader struct {
	src    *bufio.Reader
	opts   Options
	offset int64
	lines  int
	text   []byte // reused from line to line
}

// NewReader returns a Reader of r.
func NewReader(r io.Reader, opts Options) *Reader {
	return &Reader{src: bufio.NewReaderSize(r, bufferSize), opts: opts, lines: opts.LinesBefore}
}

// Position returns the bytes and the lines up to the end of the last whole line.
func (r *Reader) Position() (offset int64, lines int) { return r.offset, r.lines }

// HasLine reports whether a whole line that is not blank has been read ahead.
func (r *Reader) HasLine() bool {
	buffered, _ := r.src.Peek(r.src.Buffered()) // these bytes are there
	return bytes.IndexByte(bytes.TrimLeftFunc(buffered, unicode.IsSpace), '\n') >= 0
}

// Next returns the next line, which may be blank, or io.EOF after the last.
func (r *Reader) Next() (Line, error) {
	line := Line{Text: r.text[:0]}
	size := 0
	for {
		piece, err := r.src.ReadSlice('\n')
		size += len(piece)
		line.add(piece, r.opts.Limit)
		r.text = line.Text
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		isLast := errors.Is(err, io.EOF) && size > 0 && !r.opts.Growing
		if err != nil && !isLast {
			return Line{}, err
		}
		r.offset += int64(size)
		r.lines++
		line.Number = r.lines
		line.trim()
		return line, nil
	}
}

func (l *Line) add(piece []byte, limit int) {
	if len(l.Text) == 0 {
		// Truncating a log under its writer leaves a hole of zeros before the next line.
		piece = bytes.TrimLeft(piece, "\x00")
	}
	kept := min(len(piece), limit-len(l.Text))
	l.Text = append(l.Text, piece[:kept]...)
	if kept == len(piece) {
		return
	}
	if len(bytes.TrimSpace(piece[kept:])) > 0 {
		l.TooLong = true
	}
	if l.Tail == nil {
		l.Tail = bytes.Clone(lastBytes(l.Text))
	}
	l.Tail = lastBytes(append(l.Tail, lastBytes(piece[kept:])...))
}

func lastBytes(b []byte) []byte { return b[max(0, len(b)-tailSize):] }

// trim drops the line's end, and any character that the limit cut in two.
func (l *Line) trim() {
	withCRs := bytes.TrimSuffix(l.Text, []byte("\n"))
	l.Text = bytes.TrimRight(withCRs, "\r")
	l.CRs = len(withCRs) - len(l.Text)
	if !l.TooLong {
		l.Tail = nil
		return
	}
	l.Tail = bytes.TrimRight(l.Tail, "\r\n")
	last := max(0, len(l.Text)-1)
	for last > 0 && !utf8.RuneStart(l.Text[last]) {
		last--
	}
	if !utf8.FullRune(l.Text[last:]) {
		l.Text = l.Text[:last]
	}
}
