// Package zones divides a message into what its sender wrote and what came along
// with it: quoted history, forwarded mail, signatures, footers, patches and logs.
//
// It goes by structure first, and then by the words in the directory words. To cut
// a real request is much worse than to keep some history, so whatever is in doubt
// stays with the sender's words. Time and memory grow in proportion to the text.
package zones

import (
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/language/prose"
)

// A Kind says what a zone is.
type Kind uint8

// The kinds of zone.
const (
	Own         Kind = iota // the sender's own words
	Inline                  // their answers, between or inside quoted lines
	Forwarded               // the words of a message that they pass on
	Closing                 // "Best regards" and a name
	Quoted                  // earlier messages
	Attribution             // the line or header block above an earlier or forwarded message
	Signature               // contact details, or "Sent from my phone"
	Footer                  // what a service, a list or a lawyer adds to every message
	Patch                   // a diff
	Code                    // source code
	Log                     // log lines, a stack trace or other output of a program
)

var kindNames = [...]string{
	"own", "inline", "forwarded", "closing", "quoted", "attribution", "signature", "footer", "patch", "code", "log",
}

func (k Kind) String() string { return kindNames[k] }

// IsWords reports whether somebody wrote such a zone for this message's reader.
func (k Kind) IsWords() bool { return k == Own || k == Inline || k == Forwarded }

// A Zone is a stretch of a message. Its text has no invisible characters, and no
// white space at either end.
type Zone struct {
	Kind Kind
	Text string
	// Origin is set for each zone of a forwarded message.
	Origin *Origin
}

// An Origin is what is known of a forwarded message. Any field may be empty.
type Origin struct {
	From string
	// Sent is the day and time as written, in UTC for want of a known zone.
	Sent time.Time
}

// An Envelope is what a message's fields say about its text.
type Envelope struct {
	Subject Subject
	From    string
	To      string
	// Answers says that the message names another that it is in reply to.
	Answers bool
}

// isFresh reports whether the message is known to start a conversation. What
// looks like history in it was then put there to be read.
func (e *Envelope) isFresh() bool {
	return e.Subject.Topic != "" && !e.Subject.Reply && !e.Subject.Forward && !e.Answers
}

// IsPlain reports whether text is sure to be a single zone of the sender's own
// words. Most chat is, and this is far cheaper than Divide.
func IsPlain(text string) bool {
	const shortLine = 400 // bytes; seldom enough for a legal notice as well as a message
	return len(text) <= shortLine && strings.IndexByte(text, '\n') < 0 && !mayBeGlued(text)
}

// Divide returns the zones of a text, in order.
func Divide(text string, envelope Envelope) []Zone {
	text = strings.TrimSpace(prose.Visible(text))
	if text == "" {
		return nil
	}
	if IsPlain(text) {
		return []Zone{{Kind: Own, Text: text}}
	}
	d := divider{envelope: envelope}
	d.divide(text)
	if !d.hasWords && slices.ContainsFunc(d.zones, func(z Zone) bool { return z.Kind == Quoted }) {
		// Nobody sends a quotation alone but to have it read.
		d = divider{envelope: envelope, passesOn: true}
		d.divide(text)
	}
	return d.zones
}

// Join returns the text of the zones whose kind is wanted, as paragraphs, with no
// indentation and no run of blank lines.
func Join(zones []Zone, wanted func(Kind) bool) string {
	var out strings.Builder
	for _, z := range zones {
		if !wanted(z.Kind) {
			continue
		}
		out.Grow(len(z.Text) + len("\n\n"))
		separator := "\n\n"
		for line := range strings.SplitSeq(z.Text, "\n") {
			line = strings.TrimSpace(line)
			if line == "" {
				separator = "\n\n"
				continue
			}
			if out.Len() > 0 {
				out.WriteString(separator)
			}
			out.WriteString(line)
			separator = "\n"
		}
	}
	return out.String()
}
