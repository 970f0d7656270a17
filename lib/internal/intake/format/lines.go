package format

import (
	"bytes"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/lines"
	"github.com/judge/judge/lib/internal/plumbing/table"
	"github.com/judge/judge/lib/internal/plumbing/textenc"
	"github.com/judge/judge/lib/triage"
)

func isLines(o Options, _ string, _ []byte) bool { return o.Lines }

// A lineReader takes each line that is not blank as a message. Of a line that is
// too long it keeps the start, as is done for a long mail.
type lineReader struct {
	lines    *lines.Reader
	name     string
	encoding textenc.Encoding
	warn     func(string)
}

func newLineReader(o Options, in Input, text io.Reader, linesBefore int) lineReader {
	opts := lines.Options{Limit: jsonl.MaxBytes, LinesBefore: linesBefore, Growing: in.Growing}
	return lineReader{lines: lines.NewReader(text, opts), name: in.Name, encoding: o.Encoding, warn: o.Warn}
}

func openLines(o Options, in Input) Reader {
	return newLineReader(o, in, o.Encoding.NewReader(in.Reader), 0)
}

func (r lineReader) Next() (Message, error) {
	for {
		line, err := r.lines.Next()
		if err != nil {
			return Message{}, err
		}
		if err := r.encoding.Check(line.Text); err != nil {
			bad := &triage.InputError{Name: r.name, Line: line.Number, Raw: bytes.Clone(line.Text), Err: err}
			return Message{}, bad
		}
		if line.Number == 1 && r.warn != nil {
			table.WarnOfLines(r.name, line.Text, r.warn)
		}
		text := plainText(string(line.Text))
		if text != "" {
			origin := triage.Origin{Name: r.name, Line: line.Number}
			return Message{Message: triage.Message{Text: text, Truncated: line.TooLong, Origin: origin}}, nil
		}
	}
}

// plainText drops a terminal's control sequences from a line. Left in,
// "\x1b[31mfailed" would not be the word that a rule looks for.
func plainText(line string) string {
	if strings.Contains(line, "\x1b") {
		line = ansi.Strip(line)
	}
	// Files that were joined have a byte-order mark where each began.
	return strings.TrimSpace(strings.TrimPrefix(line, markUTF8))
}

type resumedLines struct {
	lineReader
	text *decoder
}

func resumeLines(o Options, in Input, start Start) ResumedReader {
	text := newDecoder(in.Reader, start.Offset, o.Encoding)
	return resumedLines{lineReader: newLineReader(o, in, text, start.Lines), text: text}
}

func (r resumedLines) Position() (offset int64, lines int) {
	offset, lines = r.lines.Position()
	return r.text.fileOffset(offset), lines
}
