// Package record turns JSON records into triage's types and back. It is written
// by hand, because it is the hot path and because fields that no stage knows
// must pass through byte for byte.
package record

import (
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/triage"
)

// A Layout says where a message's fields are. The zero Layout uses the usual names.
type Layout struct {
	// Text, ID, From and Time are gjson paths.
	Text, ID, From, Time string
	// Zone is that of times with no offset; nil is the machine's.
	Zone *time.Location
}

// Message reads a message from a compact JSON object. What the record does not
// give is left empty, and so is the revision, which must follow from the text.
func (l Layout) Message(raw []byte) (triage.Message, error) {
	f := scan(raw)
	return l.message(raw, &f)
}

func (l Layout) message(raw []byte, f *fields) (m triage.Message, err error) {
	at := func(path, usual string) string {
		if path == "" {
			return usual
		}
		return gjson.GetBytes(raw, path).Raw
	}
	m = triage.Message{
		Source: scalar(f[source]), Subject: prose(f[subject]), Thread: scalar(f[thread]), Context: prose(f[context]),
		From: people(at(l.From, f[from])), To: people(f[to]),
		Truncated: f[truncated] == "true", Cursor: scalar(f[cursor]), Raw: raw,
	}
	if m.Text, err = l.text(raw, f); err != nil {
		return m, err
	}
	if m.ItemID, err = identifier(at(l.ID, firstGiven(f[itemID], f[id], f[messageID]))); err != nil {
		return m, err
	}
	if l.ID != "" && m.ItemID == "" {
		return m, fmt.Errorf("no id at --id-path %q (the record has: %s)", l.ID, keys(raw))
	}
	if when := scalar(at(l.Time, f[receivedAt])); strings.TrimSpace(when) != "" {
		if m.ReceivedAt, err = clock.ParseInstant(when, l.zone()); err != nil {
			return m, fmt.Errorf("received_at %.40q is %w", when, err)
		}
	}
	m.Invitation = decodeInvitation(f[invitation])
	return m, nil
}

func (l Layout) zone() *time.Location {
	if l.Zone == nil {
		return time.Local
	}
	return l.Zone
}

func (l Layout) text(raw []byte, f *fields) (string, error) {
	candidates, fault := f[text:content+1], "no text, body, message or content field"
	if l.Text != "" {
		candidates, fault = []string{gjson.GetBytes(raw, l.Text).Raw}, fmt.Sprintf("no text at %q", l.Text)
	}
	empty, subjectWillDo := false, l.Text == "" && prose(f[subject]) != ""
	for _, value := range candidates {
		switch words := prose(value); {
		case value == "":
		case value[0] == '{' || words == "" && hidesText(value):
			fault, subjectWillDo = "its text is an object, not a string", false
		case words != "":
			return words, nil
		default:
			empty = true
		}
	}
	if empty || subjectWillDo {
		return "", nil
	}
	return "", fmt.Errorf("%s (the record has: %s); point --text-path at the text%s", fault, keys(raw), recordsHint(raw))
}

func keys(raw []byte) string {
	if len(raw) == len("{}") {
		return "no keys"
	}
	return strings.Join(jsonl.Keys(raw), ", ")
}

// recordsHint notices a whole export where one message was expected.
func recordsHint(raw []byte) string {
	for key, value := range jsonl.Fields(string(raw)) {
		if strings.HasPrefix(value, "[{") {
			return fmt.Sprintf(", or use --records-path %.40s if that array holds the messages", key)
		}
	}
	return ""
}
