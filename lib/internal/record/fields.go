package record

import (
	"strings"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
)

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
