package mail

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
)

// SniffLen is how much of an input IsMbox and IsMail want to see.
const SniffLen = 2048

// IsMbox reports whether text starts with the line that separates the mails of
// an mbox. Not every writer escapes "From " in a body, so the line must have a
// date (or, as from Thunderbird, nothing at all) and a header must follow it.
func IsMbox(text []byte) bool {
	rest, ok := bytes.CutPrefix(text, []byte("From "))
	if !ok {
		return false
	}
	line, next, _ := bytes.Cut(rest, []byte("\n"))
	words := strings.Fields(string(line))
	has := func(shape func(string) bool) bool { return slices.ContainsFunc(words, shape) }
	digits := func(word, others string) bool { return strings.Trim(word, "0123456789"+others) == "" }
	dated := has(func(w string) bool { return len(w) == 4 && digits(w, "") }) &&
		has(func(w string) bool { return strings.Contains(w, ":") && digits(w, ":") })
	bare := len(words) == 0 || len(words) == 1 && (words[0] == "-" || words[0] == "MAILER-DAEMON" || strings.Contains(words[0], "@"))
	return (dated || bare) && fieldName(bytes.TrimPrefix(next, []byte(">From "))) != ""
}

// IsMail reports whether text starts with the header of a mail.
func IsMail(text []byte) bool {
	if fieldName(text) == "" {
		return false
	}
	known := 0
	for line := range bytes.Lines(text) {
		switch name := fieldName(line); strings.ToLower(name) {
		case "received", "return-path", "delivered-to", "message-id", "mime-version", "dkim-signature", "x-mozilla-status":
			return true
		case "from", "to", "subject", "date", "content-type":
			if name[0] <= 'Z' { // YAML has such keys too
				known++
			}
		case "":
			if len(bytes.TrimSpace(line)) == 0 {
				return known > 0
			}
		}
	}
	return known > 1
}

// An Mbox splits a stream into mails. After Next, it is a reader of one.
type Mbox struct {
	r       *bufio.Reader
	offset  int64
	pending []byte // of the line being read
	midLine bool
	err     error
}

// NewMbox reads from r, which starts at a separator.
func NewMbox(r io.Reader) *Mbox { return &Mbox{r: bufio.NewReaderSize(r, 64<<10)} }

// Next moves to the next mail, or returns io.EOF.
func (m *Mbox) Next() error {
	if _, err := io.Copy(io.Discard, m); err != nil {
		return err
	}
	if m.err != nil {
		return m.err
	}
	m.take()
	m.pending = nil
	return nil
}

// Offset is how many bytes have been consumed. When a mail has been read to
// its end, that is where the next one starts.
func (m *Mbox) Offset() int64 { return m.offset }

// AtEnd reports whether the mail that was read to its end is the last.
func (m *Mbox) AtEnd() bool { return m.err != nil }

func (m *Mbox) Read(p []byte) (n int, err error) {
	for n < len(p) {
		if len(m.pending) == 0 {
			if m.err != nil || m.atSeparator() {
				break
			}
			m.take()
		}
		copied := copy(p[n:], m.pending)
		n, m.pending = n+copied, m.pending[copied:]
	}
	switch {
	case n > 0 || len(p) == 0:
		return n, nil
	case m.err != nil:
		return 0, m.err
	}
	return 0, io.EOF
}

func (m *Mbox) atSeparator() bool {
	if start, _ := m.r.Peek(len("From ")); m.midLine || string(start) != "From " {
		return false
	}
	ahead, _ := m.r.Peek(512)
	return IsMbox(ahead)
}

// take reads a line, or as much of it as fits, and undoes its escape.
func (m *Mbox) take() {
	line, err := m.r.ReadSlice('\n')
	m.offset += int64(len(line))
	if !m.midLine && len(line) > 0 && line[0] == '>' && bytes.HasPrefix(bytes.TrimLeft(line, ">"), []byte("From ")) {
		line = line[1:]
	}
	if m.pending, m.midLine = line, errors.Is(err, bufio.ErrBufferFull); !m.midLine {
		m.err = err
	}
}
