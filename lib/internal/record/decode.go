// Package record turns JSON records into triage's types and back. It is written
// by hand, because it is the hot path and because fields that no stage knows
// must pass through byte for byte.
package record

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/clock"
	"github.com/judge/judge/lib/internal/jsonl"
	"github.com/judge/judge/lib/triage"
)

// A Layout says where a message's fields are. The zero Layout uses the usual names.
type Layout struct {
	// Text, ID, From and Time are gjson paths.
	Text, ID, From, Time string
	// Zone is that of times with no offset; nil is the machine's.
	Zone *time.Location
}

// A field is a top-level key that some stage knows.
type field int

const (
	unknown field = iota
	text
	body
	message
	content
	itemID
	id
	messageID
	source
	revision
	from
	to
	subject
	thread
	context
	receivedAt
	truncated
	invitation
	cursor
	verdict
	route
	fieldCount
)

func exactField(key string) field {
	switch key {
	case "text":
		return text
	case "body":
		return body
	case "message":
		return message
	case "content":
		return content
	case "item_id":
		return itemID
	case "id":
		return id
	case "message_id":
		return messageID
	case "source":
		return source
	case "revision":
		return revision
	case "from":
		return from
	case "to":
		return to
	case "subject":
		return subject
	case "thread":
		return thread
	case "context":
		return context
	case "received_at":
		return receivedAt
	case "truncated":
		return truncated
	case "invitation":
		return invitation
	case "cursor":
		return cursor
	case "verdict":
		return verdict
	case "route":
		return route
	}
	return unknown
}

// looseField also takes "Text", "Item ID", "receivedAt" and "Message-ID".
func looseField(key string) field {
	if !strings.ContainsFunc(key, func(r rune) bool { return r < 'a' && r != '_' }) {
		return unknown
	}
	switch key = strings.ToLower(strings.TrimSpace(key)); key {
	case "itemid", "item id", "item-id", "item_id":
		return itemID
	case "messageid", "message id", "message-id", "message_id":
		return messageID
	case "receivedat", "received at", "received-at", "received_at":
		return receivedAt
	}
	if f := exactField(key); f < truncated && f != revision {
		return f
	}
	return unknown
}

// fields holds the raw JSON of each known field, and "" for one that is absent.
type fields [fieldCount]string

func scan(raw []byte) (f fields) {
	for key, value := range jsonl.Fields(string(raw)) {
		if known := exactField(key); known != unknown {
			f[known] = value
		} else if known := looseField(key); f[known] == "" {
			f[known] = value
		}
	}
	return f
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
	candidates, where := f[text:content+1], "no text, body, message or content field"
	if l.Text != "" {
		candidates, where = []string{gjson.GetBytes(raw, l.Text).Raw}, fmt.Sprintf("no text at %q", l.Text)
	}
	found := f[subject] != ""
	for _, value := range candidates {
		if value == "" {
			continue
		}
		if value[0] == '{' {
			where, found = "its text is an object, not a string", false
			continue
		}
		if words := prose(value); words != "" {
			return words, nil
		}
		found = true
	}
	if !found {
		return "", fmt.Errorf("%s (the record has: %s); point --text-path at the text%s", where, keys(raw), recordsHint(raw))
	}
	return "", nil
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

func firstGiven(values ...string) string {
	for _, value := range values {
		if value != "" && value != "null" && value != `""` {
			return value
		}
	}
	return ""
}

func identifier(value string) (string, error) {
	if strings.HasPrefix(value, "{") || strings.HasPrefix(value, "[") {
		return "", errors.New("its id is not a string or a number; point --id-path at one")
	}
	return scalar(value), nil
}

// scalar returns a string's text, and any other value as it is written, so that
// a number keeps its exact digits.
func scalar(value string) string {
	switch {
	case value == "" || value == "null":
		return ""
	case value[0] == '"':
		return jsonl.Unquote(value)
	}
	return value
}

// prose is scalar for text that may come in pieces, as in Telegram's exports
// and in content blocks: ["see ", {"text": "this"}].
func prose(value string) string {
	if !strings.HasPrefix(value, "[") {
		return scalar(value)
	}
	pieces := gjson.Parse(value).Array()
	var words []string
	separator := "\n" // plain strings are lines; marked-up pieces run on
	for _, piece := range pieces {
		if piece.IsObject() {
			if piece.Get("type").Str != "text" {
				separator = ""
			}
			piece = piece.Get("text")
		}
		words = append(words, scalar(piece.Raw))
	}
	return strings.Join(words, separator)
}

// people reads a name or address, an object that holds them, or a list of either.
func people(value string) string {
	if !strings.HasPrefix(value, "[") && !strings.HasPrefix(value, "{") {
		return scalar(value)
	}
	var all []string
	for _, person := range gjson.Parse(value).Array() {
		if nested := person.Get("emailAddress"); nested.IsObject() {
			person = nested
		}
		first := func(keys ...string) string {
			for _, key := range keys {
				if s := scalar(person.Get(key).Raw); s != "" {
					return s
				}
			}
			return ""
		}
		switch name, address := first("name", "first_name"), first("address", "email", "username"); {
		case !person.IsObject() || name == "" && address == "":
			all = append(all, scalar(person.Raw))
		case name != "" && address != "":
			all = append(all, name+" <"+address+">")
		default:
			all = append(all, name+address)
		}
	}
	return strings.Join(all, ", ")
}
