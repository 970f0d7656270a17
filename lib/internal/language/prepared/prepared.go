// Package prepared holds a message together with what has been worked out about
// its text, so that the work is done once however many deciders read it.
package prepared

import (
	"slices"
	"strings"

	"github.com/judge/judge/lib/internal/language/prose"
	"github.com/judge/judge/lib/internal/language/zones"
	"github.com/judge/judge/lib/triage"
)

// A Message is a message that is ready to be judged.
type Message struct {
	*triage.Message
	// Topic is the subject without "Re:" and "Fwd:". Where there is no Subject,
	// it comes from a "Subject:" line that opens Text.
	Topic string
	// WholeSubject is the same as it was written.
	WholeSubject string
	// Reply says that the subject may be somebody else's words.
	Reply bool
	// Automatic says that the subject starts like "Automatic reply:".
	Automatic bool
	// Body is the words to be judged: the sender's own, their inline answers, and
	// those of mail that they forward. A log or code counts only where little else
	// was written. If nothing is left, the topic is the body, and Topic is empty.
	Body string
	// Own is for a reader who knows a log from a request, such as a language model:
	// the same words, with their closing and any code or log, but never the topic.
	Own string

	// Strongest is the sentence that asks most, once a classifier has said.
	Strongest string

	zones       []zones.Zone // nil if Own is the only one
	topic       string       // even if it is the body
	logIsJudged bool
}

// New prepares m, which must not change afterwards.
func New(m *triage.Message) Message {
	p := Message{Message: m}
	subject := m.Subject
	text := m.Text
	if subject == "" {
		subject, text = zones.CutSubject(text)
	}
	p.WholeSubject = subject
	envelope := zones.Envelope{From: m.From, To: m.To, Answers: m.InReplyTo != ""}
	if subject != "" {
		envelope.Subject = zones.ReadSubject(subject)
		p.Topic = envelope.Subject.Topic
		p.topic = p.Topic
		p.Automatic = envelope.Subject.Automatic
		p.Reply = envelope.Subject.Reply || (envelope.Answers && envelope.Subject.HasUnknownPrefix())
	}

	text = strings.TrimSpace(prose.Visible(text))
	if zones.IsPlain(text) {
		p.Body = text
		p.Own = text
	} else {
		p.zones = zones.Divide(text, envelope)
		p.chooseBody()
		p.Own = p.Body
		if slices.ContainsFunc(p.zones, func(z zones.Zone) bool { return isShown(z.Kind) && !z.Kind.IsWords() }) {
			p.Own = zones.Join(p.zones, isShown)
		}
	}
	if p.Body == "" {
		p.Body = p.Topic
		p.Topic = ""
	}
	return p
}

// Zones returns the zones of the text, in order.
func (m *Message) Zones() []zones.Zone {
	if m.zones == nil && m.Own != "" {
		return []zones.Zone{{Kind: zones.Own, Text: m.Own}}
	}
	return m.zones
}

// Has reports whether the text has a zone of this kind, other than Own.
func (m *Message) Has(kind zones.Kind) bool {
	return slices.ContainsFunc(m.zones, func(z zones.Zone) bool { return z.Kind == kind })
}

func isShown(kind zones.Kind) bool {
	return kind.IsWords() || kind == zones.Closing || kind == zones.Code || kind == zones.Log
}

// chooseBody picks the zones that are judged.
func (m *Message) chooseBody() {
	// With no more words than introduce it, a log is the message: "The nightly
	// backup of db1 ended with this output:". With more, somebody is discussing it.
	const longestIntroduction = 160 // bytes
	m.Body = zones.Join(m.zones, zones.Kind.IsWords)
	m.logIsJudged = len(m.Body) <= longestIntroduction && m.Has(zones.Log)
	if m.logIsJudged {
		m.Body = zones.Join(m.zones, func(kind zones.Kind) bool { return kind.IsWords() || kind == zones.Log })
	}
	if m.Body == "" {
		m.Body = zones.Join(m.zones, isShown)
	}
}

// Note returns what the sender wrote beside the mail that they forward. It is empty
// if they forward none.
func (m *Message) Note() string {
	if !m.Has(zones.Forwarded) {
		return ""
	}
	return zones.Join(m.zones, func(kind zones.Kind) bool { return kind == zones.Own || kind == zones.Inline })
}

// ForwardedFrom returns the sender of the first forwarded mail that names one.
func (m *Message) ForwardedFrom() string {
	for _, z := range m.zones {
		if z.Origin != nil && z.Origin.From != "" {
			return z.Origin.From
		}
	}
	return ""
}
