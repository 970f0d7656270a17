package prepared

import (
	"strings"
	"time"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/dates"
	"github.com/judge/judge/lib/triage"
)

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
