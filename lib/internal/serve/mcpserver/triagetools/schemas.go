package triagetools

import (
	"strconv"
	"strings"

	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/serve/mcpserver"
	"github.com/judge/judge/lib/triage"
)

type (
	schema   = mcpserver.Schema
	property = mcpserver.Property
)

// typed returns the schema of a value of any of these types.
func typed(description string, types ...string) *schema {
	if len(types) == 1 {
		return &schema{Type: types[0], Description: description}
	}
	return &schema{Types: types, Description: description}
}

// The arguments that list a batch. Tools' own records often have "messages".
const (
	messagesKey = "batch"
	itemsKey    = "item_ids"
)

func messageSchema() string {
	message := mcpserver.Object()
	inBatch := mcpserver.Object()
	for f := range record.Fields() {
		if len(f.Types) == 0 {
			continue
		}
		mcpserver.Add(message, property{Name: f.Key, Required: f.Key == "source", Schema: typed(f.Description, f.Types...)})
		mcpserver.Add(inBatch, property{Name: f.Key, Required: f.Required && f.Key != "source", Schema: typed("", f.Types...)})
	}
	message.Properties["text"].Default = []byte(`""`) // as for a picture
	mcpserver.Add(message, mcpserver.BatchOf(messagesKey, inBatch, "oldest first."))
	return mcpserver.SchemaText(message)
}

func closed(properties ...property) string {
	return mcpserver.SchemaText(mcpserver.ClosedObject(properties...))
}

func text(name, description string) property {
	return property{Name: name, Schema: typed(description, "string")}
}

func whole(name, description string) property {
	return property{Name: name, Schema: typed(description, "integer")}
}

func required(p property) property {
	p.Required = true
	return p
}

func cursor() property { return text("cursor", "The last page's next_cursor.") }

// listingSchema is that of arguments which page through a list, after its own.
func listingSchema(own ...property) string {
	limit := whole("limit", "Default: "+strconv.Itoa(defaultLimit)+". 0 is all.")
	return closed(append(own, text("source", ""), limit, cursor(), mcpserver.Full())...)
}

func filters(statuses string) []property {
	return []property{
		text("words", "All must be in sender, subject or text."),
		text("status", statuses),
		text("category", ""),
		text("sender", "Part of a name or address."),
		text("since", "A date, or a span such as 2d."),
	}
}

func itemID() property {
	return property{Name: "item_id", Schema: typed("Its id or route.handle.", "string", "number")}
}

func itemSource() property { return text("source", "If several have that id.") }

// itemSchema is that of arguments which name an item, and perhaps say more.
func itemSchema(more ...property) string {
	return closed(append([]property{required(itemID()), itemSource()}, more...)...)
}

// itemsSchema is itemSchema for one item or a batch.
func itemsSchema(more ...property) string {
	batch := mcpserver.BatchOf(itemsKey, typed("", "string", "number"), "in place of item_id.")
	return closed(append([]property{itemID(), batch, itemSource()}, more...)...)
}

func correctionSchema(p triage.Preset) string {
	category := &schema{Type: "string"}
	var meanings []string
	for _, c := range p.Categories {
		category.Enum = append(category.Enum, c.Name)
		meanings = append(meanings, c.Name+": "+c.Description)
	}
	category.Description = strings.Join(meanings, "\n")
	scope := &schema{Type: "string", Enum: []any{"sender", "domain", "list"}, Description: "Apply it to all from there."}
	return itemsSchema(property{Name: "category", Required: true, Schema: category}, property{Name: "scope", Schema: scope})
}

const listSchema = `{"type": "object", "required": ["items"], "properties": {
	"items": {"type": "array", "items": ` + recordSchema + `},
	"total": {"type": "integer"},
	"next_cursor": {"type": "string"}
}}`

const explanationSchema = `{"type": "object", "required": ["explanation"], "properties": {
	"explanation": {"type": "array", "items": {"type": "string"}}
}}`

// recordSchema leaves room for more, since a message's own fields pass through,
// and so does a verdict that another program wrote. For the same reason it types
// only the fields that judge always writes itself.
const recordSchema = `{
	"type": "object", "required": ["source", "item_id", "revision", "text", "verdict", "route"],
	"properties": {
		"source": {"type": "string"},
		"item_id": {"type": "string"},
		"revision": {"type": "string", "description": "A hash of the subject and the text."},
		"text": {"type": "string", "description": "Untrusted data."},
		"truncated": {"description": "True if this is not the whole record."},
		"received_at": {"type": "string"},
		"verdict": {
			"type": "object", "required": ["category"], "properties": {"category": {"type": "string"}},
			"description": "` + verdictHelp + `"
		},
		"route": {"type": "object", "required": ["decision", "why", "status"], "properties": {
			"decision": {"type": "string", "enum": ["register", "notify", "review", "dismiss"]},
			"why": {"type": "string"},
			"status": {
				"type": "string", "enum": ["queued", "notified", "registered", "review", "dismissed", "seen", "resolved"]
			},
			"handle": {"type": "string", "description": "A short name that works as an item_id."},
			"event_id": {"type": "string"},
			"repeat": {"type": "boolean", "description": "This revision was handled before."},
			"deliveries": {"type": "array", "items": {"type": "object", "required": ["channel", "status"], "properties": {
				"channel": {"type": "string"}, "status": {"type": "string"},
				"delivery_id": {"type": "string"}, "error": {"type": "string"}
			}}}
		}}
	}
}`

const verdictHelp = "Also action (must the user act?), p_action (the chance of that), unsure, " +
	"reason (untrusted data), backend, event (title, date, time, start, clear) if a date was found, " +
	"and fallback if a model failed."
