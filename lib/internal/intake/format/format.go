// Package format tells what an input holds, and reads messages out of it: JSON,
// a table, plain lines, an mbox or one mail. It knows nothing of where the bytes are kept.
package format

import (
	"bufio"
	"bytes"
	"io"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/judge/judge/lib/internal/intake/mail"
	"github.com/judge/judge/lib/internal/plumbing/lines"
	"github.com/judge/judge/lib/internal/plumbing/table"
	"github.com/judge/judge/lib/internal/plumbing/textenc"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/triage"
)

// HeadLen is how much of an input Detect wants to see.
const HeadLen = mail.SniffLen

// Options say how bytes become messages. Layout.Zone is required.
type Options struct {
	Layout      record.Layout
	RecordsPath string
	// Lines takes each line as the text of a message.
	Lines bool
	// Encoding is that of JSON, tables and lines with no byte-order mark. A mail declares its own.
	Encoding textenc.Encoding
	// KeepHeaders names more of a mail's headers to keep.
	KeepHeaders []string
	Tables      table.Settings
	// Warn, if set, hears of a table that is read as lines.
	Warn func(string)
	// Skipped, if set, counts the records that are no messages, such as receipts.
	Skipped *atomic.Int64
}

// Fingerprint changes whenever the options might read some input differently.
func (o Options) Fingerprint() string {
	l := o.Layout
	return triage.Hash(l.Text, l.ID, l.From, l.Time, o.RecordsPath, l.Tools.Fingerprint(),
		strconv.FormatBool(o.Lines), o.Encoding.String(), string(o.Tables.DateOrder), strconv.FormatBool(o.Tables.Forced))
}

// A Message is a message and the time by which --since judges it, or zero.
type Message struct {
	triage.Message
	Arrived time.Time
	// Skipped says that there is no message, but only a position to pass. Only a
	// ResumedReader sets it.
	Skipped bool
	// Ending is Ended unless the input ran out where a traceback might go on.
	Ending Ending
}

// A Reader yields messages and then io.EOF. It goes on after a *triage.InputError.
type Reader interface {
	Next() (Message, error)
}

// An Input is bytes to read.
type Input struct {
	io.Reader
	Name string // for errors and for each message's origin
	// Growing says that it is still being written, so a last line with no end is left unread.
	Growing bool
	// Live says that a read may wait for a writer, as on a pipe.
	Live bool
}

// A Kind is one of the formats.
type Kind int

// The formats, in the order in which they are tried.
const (
	Lines Kind = iota
	Table
	Mbox
	Mail
	JSON
)

// A format is a row of the table of formats.
type format struct {
	// matches is given the input's name and its start, without any byte-order mark.
	matches func(o Options, name string, head []byte) bool
	open    func(Options, Input) Reader
	// resume is nil for a format that cannot be read from a byte offset.
	resume func(Options, Input, Start) ResumedReader
}

func formats() []format {
	return []format{
		Lines: {matches: isLines, open: openLines, resume: resumeLines},
		Table: {matches: isTable, open: openTable},
		Mbox:  {matches: isMbox, open: openMbox},
		Mail:  {matches: isMail, open: openMail},
		// JSON takes all the rest, since its errors say what else the input might be.
		JSON: {matches: func(Options, string, []byte) bool { return true }, open: openJSON, resume: resumeJSON},
	}
}

// Detect returns the format of the input that has this name and starts with head.
func (o Options) Detect(name string, head []byte) Kind {
	head = bytes.TrimPrefix(head, []byte(markUTF8))
	if lines.EndWithCR(head) {
		head = bytes.ReplaceAll(head, []byte("\r"), []byte("\n"))
	}
	for kind, f := range formats() {
		if f.matches(o, name, head) {
			return Kind(kind)
		}
	}
	return JSON
}

// Open reads an input from its start, in whichever format it has.
func (o Options) Open(in Input) Reader {
	raw, rawHead := peek(in.Reader)
	o.Encoding = o.encodingOf(rawHead)
	// Only a byte-order mark is heeded so far, since a named encoding is not for mail.
	text, head := peek(byMark(raw))
	if lines.EndWithCR(head) && extendsASCII(o.Encoding) {
		text, head = peek(lines.FromCR(text))
	}
	// JSON is known by its first bytes and a table by its header, so a live pipe of
	// either never waits for more.
	if !o.Lines && !startsJSON(head) {
		wanted := HeadLen
		if o.tableOptions().Sniff(in.Name, text) {
			wanted = text.Buffered()
		}
		head, _ = text.Peek(wanted) // an error comes again at the next read
	}
	in.Reader = text
	return formats()[o.Detect(in.Name, head)].open(o, in)
}

// peek returns what the first read of r gives, and a reader of all of r.
func peek(r io.Reader) (*bufio.Reader, []byte) {
	buffered := bufio.NewReaderSize(r, HeadLen)
	_, _ = buffered.Peek(1) // an error comes again at the next read
	head, _ := buffered.Peek(buffered.Buffered())
	return buffered, head
}

// The byte-order marks.
const (
	markUTF8    = "\xef\xbb\xbf"
	markUTF16LE = "\xff\xfe"
	markUTF16BE = "\xfe\xff"
)

func isUTF16(head []byte) bool {
	return bytes.HasPrefix(head, []byte(markUTF16LE)) || bytes.HasPrefix(head, []byte(markUTF16BE))
}

// encodingOf returns the encoding that applies to an input, whose own byte-order
// mark overrides a named one.
func (o Options) encodingOf(head []byte) textenc.Encoding {
	if isUTF16(head) || bytes.HasPrefix(head, []byte(markUTF8)) {
		return textenc.Encoding{}
	}
	return o.Encoding
}

// byMark decodes r if it has a byte-order mark, and otherwise leaves it as it is.
func byMark(r io.Reader) io.Reader { return textenc.Encoding{}.NewReader(r) }
