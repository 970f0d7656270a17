package format

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/lines"
	"github.com/judge/judge/lib/internal/plumbing/table"
	"github.com/judge/judge/lib/internal/plumbing/textenc"
	"github.com/judge/judge/lib/triage"
)

func isLines(o Options, _ string, _ []byte) bool { return o.Lines }

// A lineReader takes each line that is not blank as a message, and a traceback as
// one. Of a line that is too long it keeps the start, as is done for a long mail.
type lineReader struct {
	lines    *lines.Reader
	name     string
	encoding textenc.Encoding
	warn     func(string)
	live     bool

	group   group     // the message that more lines may join
	ahead   *line     // read, and no part of the last message
	reading chan line // a read that has outlasted its wait, or nil
	// offset and number are those of the end of the last line that was taken.
	offset int64
	number int
}

// A line is one that is not blank, or the error in its place.
type line struct {
	text       string // with its indentation
	tooLong    bool
	afterBlank bool
	err        error
	end        int64
	number     int
}

func newLineReader(o Options, in Input, text io.Reader, linesBefore int) *lineReader {
	opts := lines.Options{Limit: jsonl.MaxBytes, LinesBefore: linesBefore, Growing: in.Growing}
	return &lineReader{
		lines:    lines.NewReader(text, opts),
		name:     in.Name,
		encoding: o.Encoding,
		warn:     o.Warn,
		live:     in.Live,
		number:   linesBefore,
	}
}

func openLines(o Options, in Input) Reader {
	return newLineReader(o, in, o.Encoding.NewReader(in.Reader), 0)
}

func (r *lineReader) Next() (Message, error) {
	if r.group.isEmpty() {
		first := r.take()
		if first.err != nil {
			return Message{}, first.err
		}
		r.group = newGroup(first, triage.Origin{Name: r.name, Line: first.number})
	}
	ending := Ended
	for r.group.ending() != Ended && r.arrives(r.group.ending().Patience()) {
		if r.ahead.err != nil && !triage.IsInputError(r.ahead.err) {
			if !errors.Is(r.ahead.err, io.EOF) && !r.live {
				return Message{}, r.ahead.err // the rest is still in the file
			}
			ending = r.group.ending()
		}
		if r.ahead.err != nil || !r.group.add(*r.ahead) {
			break
		}
		r.take()
	}
	m := Message{Message: r.group.message(), Ending: ending}
	r.group = group{}
	return m, nil
}

// take returns the next line, however long it takes to come.
func (r *lineReader) take() (next line) {
	switch {
	case r.ahead != nil:
		next = *r.ahead
	case r.reading != nil:
		next = <-r.reading
	default:
		next = r.read()
	}
	r.ahead = nil
	r.reading = nil
	r.offset = next.end
	r.number = next.number
	return next
}

// arrives reads the next line into ahead, unless a live input has none for this long.
func (r *lineReader) arrives(patience time.Duration) bool {
	if !r.live || r.lines.HasLine() {
		r.ahead = new(r.read())
		return true
	}
	reading := make(chan line, 1)
	go func() { reading <- r.read() }()
	select {
	case next := <-reading:
		r.ahead = &next
		return true
	case <-time.After(patience):
		r.reading = reading
		return false
	}
}

func (r *lineReader) read() (next line) {
	for {
		raw, err := r.lines.Next()
		next.end, next.number = r.lines.Position()
		if err != nil {
			next.err = err
			return next
		}
		if err := r.encoding.Check(raw.Text); err != nil {
			next.err = &triage.InputError{Name: r.name, Line: raw.Number, Raw: bytes.Clone(raw.Text), Err: err}
			return next
		}
		if raw.Number == 1 && r.warn != nil {
			table.WarnOfLines(r.name, raw.Text, r.warn)
		}
		next.text = plainText(string(raw.Text))
		next.tooLong = raw.TooLong
		if next.text != "" {
			return next
		}
		next.afterBlank = true
	}
}

// plainText drops a terminal's control sequences from a line. Left in,
// "\x1b[31mfailed" would not be the word that a rule looks for.
func plainText(line string) string {
	if strings.Contains(line, "\x1b") {
		line = ansi.Strip(line)
	}
	// Files that were joined have a byte-order mark where each began.
	return strings.TrimRightFunc(strings.TrimPrefix(line, markUTF8), unicode.IsSpace)
}

type resumedLines struct {
	*lineReader
	text *decoder
}

func resumeLines(o Options, in Input, start Start) ResumedReader {
	if lines.EndWithCR(start.Head) {
		in.Reader = lines.FromCR(in.Reader)
	}
	text := newDecoder(in.Reader, start.Offset, o.Encoding)
	r := newLineReader(o, in, text, start.Lines)
	if start.Carried != nil {
		r.group = groupOf(start.Carried)
	}
	return resumedLines{lineReader: r, text: text}
}

func (r resumedLines) Position() (offset int64, lines int) {
	return r.text.fileOffset(r.offset), r.number
}
