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

func messageSchema() *schema {
	var properties []property
	for f := range record.Fields() {
		if len(f.Types) > 0 {
			properties = append(properties, property{Name: f.Key, Required: f.Required, Schema: typed(f.Description, f.Types...)})
		}
	}
	return mcpserver.Object(properties...)
}

// listingSchema is that of arguments which narrow a list, after its own.
func listingSchema(own ...property) *schema {
	limit := typed("The most items to list; 0 is as many as fit.", "integer")
	limit.Minimum = new(0.0)
	limit.Default = []byte(strconv.Itoa(defaultLimit))
	return mcpserver.ClosedObject(append(own,
		property{Name: "limit", Schema: limit},
		property{Name: "source", Schema: typed("List only the items of this source.", "string")},
	)...)
}

func text(name, description string) property {
	return property{Name: name, Schema: typed(description, "string")}
}

func required(p property) property {
	p.Required = true
	return p
}

// itemSchema is that of arguments which name an item, and perhaps say more.
func itemSchema(more ...property) *schema {
	naming := []property{
		{Name: "item_id", Required: true, Schema: typed("The item's id, or its route.handle.", "string", "number")},
		{Name: "source", Schema: typed("Needed only if several sources have that id.", "string")},
	}
	return mcpserver.ClosedObject(append(naming, more...)...)
}

func correctionSchema(p triage.Preset) *schema {
	category := &schema{Type: "string"}
	var meanings []string
	for _, c := range p.Categories {
		category.Enum = append(category.Enum, c.Name)
		meanings = append(meanings, c.Name+": "+c.Description)
	}
	category.Description = strings.Join(meanings, "\n")
	scope := &schema{Type: "string", Enum: []any{"sender", "domain", "list"}, Description: "Apply it to all from there."}
	return itemSchema(property{Name: "category", Required: true, Schema: category}, property{Name: "scope", Schema: scope})
}

func listSchema() *schema {
	return mcpserver.Object(
		property{Name: "items", Required: true, Schema: &schema{Type: "array", Items: mcpserver.ParseSchema(recordSchema)}},
		property{Name: "total", Required: true, Schema: &schema{Type: "integer"}},
	)
}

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
