package source

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/judge/judge/lib/internal/intake/mail"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/triage"
)

// A reader yields the messages of one format, each with the time by which
// Options.Since judges it, and then io.EOF. After a *triage.InputError it goes on.
type reader interface {
	next() (mail.Mail, error)
}

// A textReader also says how many bytes and line ends it has consumed.
type textReader interface {
	reader
	Position() (offset int64, lines int)
}

type format int

const (
	formatJSON format = iota
	formatLines
	formatMbox
	formatMail
)

func (o *Options) formatOf(name string, head []byte) format {
	switch {
	case o.Lines:
		return formatLines
	case mail.IsMbox(bytes.TrimLeft(head, "\r\n")):
		return formatMbox
	case mail.IsMail(head), isEML(name) && len(head) > 0 && !startsJSON(head):
		return formatMail
	}
	return formatJSON
}

func isEML(name string) bool { return strings.EqualFold(filepath.Ext(name), ".eml") }

func startsJSON(head []byte) bool {
	head = bytes.TrimSpace(head)
	return len(head) == 0 || head[0] == '{' || head[0] == '['
}

// newReader reads r in whichever format it has. growing holds back a last line
// that has no end yet.
func (o *Options) newReader(r io.Reader, name string, growing bool) reader {
	text, head := asText(r)
	// JSON is known by its first bytes, so a live pipe of it never waits here.
	if !o.Lines && !startsJSON(head) {
		head, _ = text.Peek(mail.SniffLen) // an error comes again at the next read
	}
	switch o.formatOf(name, head) {
	case formatLines:
		return newLineReader(text, name, 0, growing)
	case formatMbox:
		return &mboxReader{Mbox: mail.NewMbox(text), name: name, opts: o}
	case formatMail:
		return &mailReader{r: text, name: name, opts: o}
	}
	return o.newJSONReader(text, name, 0)
}

// asText returns r as UTF-8 with lines that end in LF, and its first bytes.
func asText(r io.Reader) (text *bufio.Reader, head []byte) {
	raw, head := peek(r)
	if r = jsonl.UTF8(raw); endsLinesWithCR(head) {
		r = crReader{r}
	}
	return peek(r)
}

// peek waits for one read, and no more.
func peek(r io.Reader) (*bufio.Reader, []byte) {
	buffered := bufio.NewReaderSize(r, mail.SniffLen)
	_, _ = buffered.Peek(1) // an error comes again at the next read
	head, _ := buffered.Peek(buffered.Buffered())
	return buffered, head
}

// endsLinesWithCR reports whether text was saved as classic Mac OS did.
func endsLinesWithCR(head []byte) bool {
	return bytes.Contains(bytes.TrimRight(head, "\r\x00"), []byte("\r")) && !bytes.Contains(head, []byte("\n"))
}

type crReader struct{ io.Reader }

func (r crReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for i, c := range p[:n] {
		if c == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}

type jsonReader struct {
	*jsonl.Reader
	layout record.Layout
}

func (o *Options) newJSONReader(r io.Reader, name string, linesBefore int) *jsonReader {
	opts := jsonl.Options{Encoding: o.Encoding, RecordsPath: o.RecordsPath, LinesBefore: linesBefore, TextHint: "use --lines to take each line as a message"}
	return &jsonReader{jsonl.NewReader(r, name, opts), o.Layout}
}

func (r *jsonReader) next() (m mail.Mail, err error) {
	rec, err := r.Next()
	if err != nil {
		return m, err
	}
	if m.Message, err = r.layout.Message(rec.Raw); err != nil {
		return m, rec.Bad(err)
	}
	m.Origin, m.Arrived = triage.Origin{Name: rec.Name, Line: rec.Line}, m.ReceivedAt
	return m, nil
}

// A mailReader reads an input that is one mail.
type mailReader struct {
	r    io.Reader
	name string
	opts *Options
}

func (r *mailReader) next() (mail.Mail, error) {
	if r.r == nil {
		return mail.Mail{}, io.EOF
	}
	defer func() { r.r = nil }()
	return r.opts.readMail(r.r, r.name)
}

func (o *Options) readMail(r io.Reader, name string) (mail.Mail, error) {
	m, err := mail.Read(r, o.Layout.Zone)
	if m.Origin.Name = name; errors.Is(err, mail.ErrEmpty) {
		err = &triage.InputError{Name: name, Err: fmt.Errorf("%w; remove it", err)}
	}
	return m, err
}

type mboxReader struct {
	*mail.Mbox
	name string
	opts *Options
}

func (r *mboxReader) next() (mail.Mail, error) {
	for {
		if err := r.Next(); err != nil {
			return mail.Mail{}, err
		}
		if m, err := r.opts.readMail(r.Mbox, r.name); !isBad(err) { // a separator with no mail is nothing
			return m, err
		}
	}
}
