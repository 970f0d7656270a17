package mail

import (
	"bufio"
	"bytes"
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
	dated := slices.ContainsFunc(words, isYear) && slices.ContainsFunc(words, isTimeOfDay)
	bare := len(words) == 0 || (len(words) == 1 && isSender(words[0]))
	headerFollows := fieldName(pastEnvelopes(next)) != "" || fieldName(bytes.TrimPrefix(next, []byte(">From "))) != ""
	return (dated || bare) && headerFollows
}

// isEnvelope reports whether text starts with a separator that was kept, escaped or
// not, when its mail was copied to another mailbox or saved as a file.
func isEnvelope(text []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(text, ">"), []byte("From ")) && fieldName(text) == ""
}

func pastEnvelopes(text []byte) []byte {
	for isEnvelope(text) {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	return text
}

// StartsMbox is IsMbox for the start of a file, where blank lines may come first and
// even the first separator may have been escaped.
func StartsMbox(text []byte) bool { return IsMbox(bytes.TrimLeft(text, fileLead)) }

const fileLead = "\r\n>"

const digits = "0123456789"

func isYear(word string) bool { return len(word) == len("2027") && strings.Trim(word, digits) == "" }

func isTimeOfDay(word string) bool {
	return strings.Contains(word, ":") && strings.Trim(word, digits+":") == ""
}

func isSender(word string) bool {
	return word == "-" || word == "MAILER-DAEMON" || strings.Contains(word, "@")
}

// IsMail reports whether text starts with the header of a mail.
func IsMail(text []byte) bool {
	if fieldName(text) == "" {
		return false
	}
	known := 0
	for line := range bytes.Lines(text) {
		name := fieldName(line)
		switch strings.ToLower(name) {
		case "received", "return-path", "delivered-to", "message-id", "mime-version",
			"dkim-signature", "x-mozilla-status":
			return true
		case "from", "to", "subject", "date", "content-type":
			if name[0] <= 'Z' { // in lower case it may be a key of YAML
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
type Mbox struct{ splitter }

// NewMbox reads from r, and ignores what comes before the first separator.
func NewMbox(r io.Reader) *Mbox {
	buffered := bufio.NewReaderSize(r, 64<<10)
	head, _ := buffered.Peek(lookahead) // an error comes again at the next read
	lead, _ := buffered.Discard(len(head) - len(bytes.TrimLeft(head, fileLead)))
	return &Mbox{splitter: splitter{
		r:           buffered,
		offset:      int64(lead),
		prefix:      []byte("From "),
		isSeparator: IsMbox,
		escaped:     true,
	}}
}

// Next moves to the next mail, or returns io.EOF.
func (m *Mbox) Next() error {
	_, err := m.next()
	return err
}

// Offset is how many bytes have been consumed. When a mail has been read to
// its end, that is where the next one starts.
func (m *Mbox) Offset() int64 { return m.offset }

// AtEnd reports whether the mail that was read to its end is the last.
func (m *Mbox) AtEnd() bool { return m.err != nil }
