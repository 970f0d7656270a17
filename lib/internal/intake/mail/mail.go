// Package mail turns Internet mail into messages: the words that a reader
// would see, and the exact time of any invitation.
//
// Real mail breaks every rule of its standards, and its owner still wants to
// hear of it. So nothing here refuses a mail: each step keeps what it can read.
package mail

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/plumbing/lines"
	"github.com/judge/judge/lib/triage"
)

// MaxText is the most bytes of text that a message gets.
const MaxText = 256 << 10

// ErrEmpty is the error for input with neither a header nor a body.
var ErrEmpty = errors.New("it is empty, not a mail")

// A Mail is a message and when it reached its mailbox.
type Mail struct {
	triage.Message
	// Arrived is the receiving server's stamp, else the sender's date, else
	// zero. Unlike ReceivedAt it is right when the sender's clock is wrong.
	Arrived time.Time
}

// Options say how to read a mail.
type Options struct {
	// Zone is that of times which name none.
	Zone *time.Location
	// KeepHeaders names the headers to keep besides the usual ones.
	KeepHeaders []string
}

// Read reads one mail to its end, in bounded memory. It fails only if r does, or
// with ErrEmpty.
func Read(r io.Reader, opts Options) (Mail, error) {
	source := &watchedReader{Reader: r}
	buffered := bufio.NewReader(source)
	if _, err := buffered.Peek(1); err != nil {
		return Mail{}, cmp.Or(source.failure(), ErrEmpty)
	}
	if head, _ := buffered.Peek(buffered.Size()); lines.EndWithCR(head) { // source keeps the error
		buffered = bufio.NewReader(lines.FromCR(buffered))
	}
	h := readHeader(buffered)
	w := newWalker(h)
	text := w.entity(h, buffered, 0).text
	_, _ = io.Copy(io.Discard, buffered) // source keeps the error
	if err := source.failure(); err != nil {
		return Mail{}, err
	}

	var m Mail
	m.From = h.sender()
	m.Cc = h.people("Cc", maxPeople)
	m.To = joinPeople(h.people("To", maxPeople), m.Cc)
	m.Subject = h.text("Subject")
	m.Thread = cmp.Or(h.id("References"), h.id("In-Reply-To"))
	m.InReplyTo = cmp.Or(h.parent(), w.report.original)
	m.Link = cmp.Or(h.link(), w.link)
	m.Headers = h.evidence(w.report, opts.KeepHeaders)
	m.Flags = h.storedFlags()
	m.Revision = triage.Hash(append([]string{m.Subject}, w.hashed.parts...)...)
	m.ItemID = cmp.Or(h.id("Message-Id"), triage.Hash(h.text("From"), h.text("Date"), m.Revision))
	m.ReceivedAt, m.Arrived = h.times(opts.Zone)
	m.Text = strings.Clone(cut(text, MaxText)) // or it would hold on to all the rest
	zone := cmp.Or(opts.Zone, time.Local)
	m.Invitation = readInvitation(w.calendars, zone)
	// A calendar file beside a booking is only a copy, and its changes seldom have the same UID.
	booking := readBooking(w.things, m.ReceivedAt, zone)
	if booking != nil && (m.Invitation == nil || m.Invitation.Method == "" || m.Invitation.Method == "PUBLISH") {
		m.Invitation = booking
	}
	m.InvoiceDue = invoiceDue(w.things, zone)
	if m.Text == "" && m.Subject == "" && m.Invitation != nil {
		m.Text = m.Invitation.Title
	}
	foundNoWords := m.Text == "" && m.Invitation == nil && w.passedOver
	m.Truncated = w.truncated || len(m.Text) < len(text) || h.isCut() || foundNoWords
	return m, nil
}

// A watchedReader tells a failed read from a malformed mail, which look alike
// once a parser has wrapped them. It never reads on after an error or the end.
type watchedReader struct {
	io.Reader
	err error
}

func (w *watchedReader) Read(p []byte) (int, error) {
	if w.err != nil {
		return 0, w.err
	}
	n, err := w.Reader.Read(p)
	w.err = err
	return n, err
}

func (w *watchedReader) failure() error {
	if errors.Is(w.err, io.EOF) {
		return nil
	}
	return w.err
}

// cut shortens text to at most limit bytes, between characters.
func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
