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
	// Reply says that the subject may be somebody else's words.
	Reply bool
	// Body is the words to be judged: the sender's own, their inline answers, and
	// those of mail that they forward. A log or code counts only where little else
	// was written. If nothing is left, the topic is the body, and Topic is empty.
	Body string
	// Own is for a reader who knows a log from a request, such as a language model:
	// the same words, with their closing and any code or log, but never the topic.
	Own string

	zones []zones.Zone // nil if Own is the only one
}

// New prepares m, which must not change afterwards.
func New(m *triage.Message) Message {
	p := Message{Message: m}
	subject := m.Subject
	text := m.Text
	if subject == "" {
		subject, text = zones.CutSubject(text)
	}
	envelope := zones.Envelope{From: m.From, To: m.To, Answers: m.InReplyTo != ""}
	if subject != "" {
		envelope.Subject = zones.ReadSubject(subject)
		p.Topic = envelope.Subject.Topic
		p.Reply = envelope.Subject.Reply || (envelope.Answers && envelope.Subject.HasUnknownPrefix())
	}

	text = strings.TrimSpace(prose.Visible(text))
	if zones.IsPlain(text) {
		p.Body = text
		p.Own = text
	} else {
		p.zones = zones.Divide(text, envelope)
		p.Body = bodyOf(p.zones, p.Topic != "")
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

// bodyOf picks the zones that are judged.
func bodyOf(all []zones.Zone, hasTopic bool) string {
	// With no more words than introduce it, a log is the message: "The nightly
	// backup of db1 ended with this output:". With more, somebody is discussing it.
	const longestIntroduction = 160 // bytes
	body := zones.Join(all, zones.Kind.IsWords)
	if len(body) <= longestIntroduction && slices.ContainsFunc(all, func(z zones.Zone) bool { return z.Kind == zones.Log }) {
		return zones.Join(all, func(kind zones.Kind) bool { return kind.IsWords() || kind == zones.Log })
	}
	if body != "" {
		return body
	}
	if body = zones.Join(all, isShown); body != "" || hasTopic {
		return body
	}
	return zones.Join(all, func(kind zones.Kind) bool { return kind != zones.Patch })
}
