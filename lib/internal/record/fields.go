// Package record turns JSON records into triage's types and back. Fields that no
// stage knows pass through, in their order and with their numbers' digits.
//
// A new field of a message is one row of the table in this file, and for the Go API a
// tag and a case in triage/record.go. A new field of a verdict, a route or an invitation
// is one tagged field of its struct in triage.
package record

import (
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/jsonvalue"
	"github.com/judge/judge/lib/triage"
)

// A Field is a top-level key of a record that holds a part of its message.
type Field struct {
	Key string
	// Types are the JSON Schema types in which an MCP client may give the field.
	// One with none is judge's own, and is not offered.
	Types       []string
	Description string
	// Required says that an MCP client must give it.
	Required bool

	// fallbacks are the keys that are tried next, in order.
	fallbacks []string
	// loose says that the keys are also read as "Item ID", "itemId" and "Item-ID".
	loose bool
	// codec reads and writes the value.
	codec codec
	// normalized says that the message's value replaces any other form of it that was read.
	normalized bool
}

// The keys that Layout reads with rules of its own.
const (
	keyItemID        = "item_id"
	keyRevision      = "revision"
	keyRevisionCheck = "revision_check"
	keyFrom          = "from"
	keyText          = "text"
	keyReceivedAt    = "received_at"
	keyVerdict       = "verdict"
	keyRoute         = "route"
)

type message = triage.Message

// table lists the fields in the order in which they are added to a record that lacks them.
var table = []Field{{
	Key:         "source",
	Types:       []string{"string"},
	Description: "Where it came from, such as mail or slack. Always use the same name for one source.",
	Required:    true,
	loose:       true,
	codec:       textCodec{in: func(m *message) *string { return &m.Source }, parse: jsonvalue.Scalar, evenIfEmpty: true},
	normalized:  true,
}, {
	Key:   keyItemID,
	Types: []string{"string", "number"},
	Description: "Its id in that source, the same every time you see it. " +
		`The same id with other text is an edit. If it has none, pass "".`,
	Required:   true,
	fallbacks:  []string{"id", "message_id"},
	loose:      true,
	codec:      textCodec{in: func(m *message) *string { return &m.ItemID }, parse: jsonvalue.ID, evenIfEmpty: true},
	normalized: true,
}, {
	Key:        keyRevision,
	codec:      textCodec{in: func(m *message) *string { return &m.Revision }, parse: jsonvalue.Scalar, evenIfEmpty: true},
	normalized: true,
}, {
	Key:        keyRevisionCheck,
	codec:      checkCodec{},
	normalized: true,
}, {
	Key:         keyFrom,
	Types:       []string{"string"},
	Description: "The sender.",
	loose:       true,
	codec:       textCodec{in: func(m *message) *string { return &m.From }, parse: jsonvalue.People},
}, {
	Key:         "to",
	Types:       []string{"string"},
	Description: "The recipients.",
	loose:       true,
	codec:       textCodec{in: func(m *message) *string { return &m.To }, parse: jsonvalue.People},
}, {
	Key:         "cc",
	Types:       []string{"string"},
	Description: "The recipients who only got a copy.",
	loose:       true,
	codec:       textCodec{in: func(m *message) *string { return &m.Cc }, parse: jsonvalue.CopiedPeople},
}, {
	Key:   "subject",
	Types: []string{"string"},
	loose: true,
	codec: textCodec{in: func(m *message) *string { return &m.Subject }, parse: jsonvalue.Prose},
}, {
	Key:         "thread",
	Types:       []string{"string"},
	Description: "The id of the conversation that it belongs to.",
	loose:       true,
	codec:       textCodec{in: func(m *message) *string { return &m.Thread }, parse: jsonvalue.ID},
}, {
	Key:         "in_reply_to",
	Types:       []string{"string", "number"},
	Description: "The item_id of the message that it answers.",
	loose:       true,
	codec:       textCodec{in: func(m *message) *string { return &m.InReplyTo }, parse: jsonvalue.Reference},
}, {
	Key:         "link",
	Types:       []string{"string"},
	Description: "The http or https address at which it can be read.",
	loose:       true,
	codec:       textCodec{in: func(m *message) *string { return &m.Link }, parse: webAddress},
}, {
	Key: "headers",
	codec: jsonCodec[map[string]string]{
		in:    func(m *message) *map[string]string { return &m.Headers },
		isSet: func(headers map[string]string) bool { return len(headers) > 0 },
		tidy:  jsonvalue.LowerNames,
	},
}, {
	Key: "flags",
	codec: jsonCodec[[]string]{
		in:    func(m *message) *[]string { return &m.Flags },
		isSet: func(flags []string) bool { return len(flags) > 0 },
	},
}, {
	Key:         "context",
	Types:       []string{"string"},
	Description: "What helps to judge it, such as the conversation so far.",
	loose:       true,
	codec:       textCodec{in: func(m *message) *string { return &m.Context }, parse: jsonvalue.Background},
}, {
	Key:         keyText,
	Types:       []string{"string"},
	Description: "The message, as it was written.",
	Required:    true,
	fallbacks:   []string{"body", "message", "content", "description", "msg"},
	loose:       true,
	codec:       textCodec{in: func(m *message) *string { return &m.Text }, parse: jsonvalue.Prose, evenIfEmpty: true},
	normalized:  true,
}, {
	Key:         keyReceivedAt,
	Types:       []string{"string"},
	Description: `When it arrived, in RFC 3339; "tomorrow" counts from it. Default: now.`,
	loose:       true,
	codec:       timeCodec{in: func(m *message) *time.Time { return &m.ReceivedAt }},
	normalized:  true,
}, {
	Key:   "time_assumed",
	codec: flagCodec{in: func(m *message) *bool { return &m.TimeAssumed }},
}, {
	Key:   "time_of_reading",
	codec: flagCodec{in: func(m *message) *bool { return &m.TimeOfReading }},
}, {
	Key:   "truncated",
	codec: flagCodec{in: func(m *message) *bool { return &m.Truncated }},
}, {
	Key: "invitation",
	codec: jsonCodec[*triage.Invitation]{
		in:    func(m *message) **triage.Invitation { return &m.Invitation },
		isSet: func(i *triage.Invitation) bool { return i != nil && (!i.Start.IsZero() || i.Cancelled || i.IsAnswer()) },
	},
}, {
	Key:   "layout",
	codec: readingCodec{},
}, {
	Key:   "invoice_due",
	codec: textCodec{in: func(m *message) *string { return &m.InvoiceDue }, parse: jsonvalue.Scalar},
}, {
	Key:   "cursor",
	codec: textCodec{in: func(m *message) *string { return &m.Cursor }, parse: jsonvalue.Scalar},
}}

// Fields yields the fields of a message.
func Fields() iter.Seq[Field] { return slices.Values(table) }

// indexOf returns the place of a key in the table, or -1.
func indexOf(key string) int {
	for i := range table {
		if table[i].Key == key {
			return i
		}
	}
	return -1
}

// append adds the field to an open object, unless the message has no value for it.
func (f *Field) append(dst []byte, m *message) []byte {
	if !f.codec.has(m) {
		return dst
	}
	return f.codec.append(jsonl.AppendKey(dst, f.Key), m)
}

// keeps reports whether a value that was read can pass through as it was written.
func (f *Field) keeps(m *message, value string) bool {
	if !f.normalized {
		return f.codec.keeps(m, jsonl.Parse(value))
	}
	text, isText := f.codec.(textCodec)
	return isText && value[0] == '"' && !strings.Contains(value, `\`) && value[1:len(value)-1] == *text.in(m)
}
