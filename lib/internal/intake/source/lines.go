package source

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/judge/judge/lib/internal/intake/mail"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/triage"
)

// A lineReader takes each line that is not blank as a message.
type lineReader struct {
	r       *bufio.Reader
	name    string
	growing bool // a last line with no end is still being written
	offset  int64
	lines   int
	line    []byte
}

func newLineReader(r io.Reader, name string, linesBefore int, growing bool) *lineReader {
	return &lineReader{r: bufio.NewReaderSize(r, 64<<10), name: name, lines: linesBefore, growing: growing}
}

func (r *lineReader) Position() (offset int64, lines int) { return r.offset, r.lines }

func (r *lineReader) next() (m mail.Mail, err error) {
	for m.Text == "" {
		if m.Truncated, err = r.readLine(); err != nil {
			return m, err
		}
		m.Text = string(bytes.TrimSpace(bytes.TrimPrefix(jsonl.Mend(withoutColours(r.line)), []byte("\uFEFF"))))
	}
	m.Origin = triage.Origin{Name: r.name, Line: r.lines}
	return m, nil
}

// readLine keeps the start of a line that is too long, as of a long mail.
func (r *lineReader) readLine() (truncated bool, _ error) {
	r.line = r.line[:0]
	for size := 0; ; {
		piece, err := r.r.ReadSlice('\n')
		if size += len(piece); len(r.line) == 0 {
			piece = bytes.TrimLeft(piece, "\x00") // the hole that truncating leaves under some writers
		}
		keep := min(len(piece), jsonl.MaxBytes-len(r.line))
		r.line, truncated = append(r.line, piece[:keep]...), truncated || len(bytes.TrimSpace(piece[keep:])) > 0
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case err == nil, errors.Is(err, io.EOF) && size > 0 && !r.growing:
			r.offset, r.lines = r.offset+int64(size), r.lines+1
			return truncated, nil
		default:
			return false, err
		}
	}
}

// withoutColours drops a terminal's control sequences from a line, in place.
// Left in, "\x1b[31mfailed" would not be the word that a rule looks for.
func withoutColours(line []byte) []byte {
	out := line[:0]
	for {
		before, after, found := bytes.Cut(line, []byte("\x1b["))
		if out = append(out, before...); !found {
			return out
		}
		if line = bytes.TrimLeft(after, "0123456789;:?"); len(line) > 0 && '@' <= line[0] && line[0] <= '~' {
			line = line[1:]
		}
	}
}
