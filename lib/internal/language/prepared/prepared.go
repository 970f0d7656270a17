// Package prepared holds a message together with what has been worked out about
// its text, so that the work is done once however many deciders read it.
package prepared

import (
	"strings"
	"time"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/dates"
	"github.com/judge/judge/lib/internal/language/prose"
	"github.com/judge/judge/lib/triage"
)

// A Message is a message that is ready to be judged.
type Message struct {
	*triage.Message
	// Own is Text without quoted history, signatures and invisible characters.
	Own string
	// Topic is the subject without "Re:" and "Fwd:". Where there is no Subject,
	// it comes from a "Subject:" line that opens Text.
	Topic string
	// Reply says that the subject may be somebody else's words.
	Reply bool
	// Body is Own without such a line. If nothing else is left, the topic is the
	// body, and Topic is empty.
	Body string
}

// New prepares m, which must not change afterwards.
func New(m *triage.Message) Message {
	p := Message{Message: m, Own: prose.Own(m.Text)}
	p.Body = p.Own
	subject := m.Subject
	if subject == "" {
		var rest string
		subject, rest = prose.Subject(m.Text)
		if len(rest) < len(m.Text) {
			p.Body = prose.Own(rest)
		}
	}
	if subject != "" {
		p.Topic, p.Reply = prose.Topic(prose.Visible(subject))
	}
	if p.Body == "" {
		p.Body = p.Topic
		p.Topic = ""
	}
	return p
}

// Complete makes v's reason one short line, and adds the date that the message
// names unless v has one. A clear date may go on the calendar, so it stays clear
// only if the message needs action and does not move or cancel an event.
func (m *Message) Complete(v *triage.Verdict, zone *time.Location) {
	v.Reason = shorten(v.Reason)
	if v.Event == nil {
		v.Event = dates.Find(m.Message, m.Body, zone)
	}
	mayRegister := v.Action && v.Category != triage.EventChange
	if v.Event != nil && !mayRegister {
		v.Event.Clear = false
	}
}

// shorten makes a sentence one line of at most triage.MaxReason characters.
func shorten(sentence string) string {
	sentence = strings.ReplaceAll(sentence, "\n", " ")
	if len(sentence) <= triage.MaxReason || utf8.RuneCountInString(sentence) <= triage.MaxReason {
		return sentence
	}
	return string([]rune(sentence)[:triage.MaxReason-1]) + "…"
}
