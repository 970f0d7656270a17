package triagetools

const messageSchema = `{
	"type": "object", "required": ["source", "item_id", "text"],
	"properties": {
		"source": {"type": "string", "description": "Where it came from, such as mail or slack. Always use the same name for one source."},
		"item_id": {"type": ["string", "number"], "description":
			"Its id in that source, the same every time you see it. The same id with other text is an edit. If it has none, pass \"\"."},
		"text": {"type": "string", "description": "The message, as it was written."},
		"context": {"type": "string", "description": "What helps to judge it, such as the conversation so far."},
		"from": {"type": "string", "description": "The sender."},
		"to": {"type": "string", "description": "The recipients."},
		"subject": {"type": "string"},
		"received_at": {"type": "string", "description": "When it arrived, in RFC 3339; \"tomorrow\" counts from it. Default: now."}
	}
}`

const pendingSchema = `{
	"type": "object", "additionalProperties": false,
	"properties": {
		"limit": {"type": "integer", "minimum": 0, "default": 20, "description": "The most items to list; 0 is as many as fit."},
		"source": {"type": "string", "description": "List only the items of this source."}
	}
}`

// itemSchema takes further required names and further properties.
const itemSchema = `{
	"type": "object", "required": ["item_id"%s], "additionalProperties": false,
	"properties": {
		"item_id": {"type": ["string", "number"], "description": "The item's id, or its route.handle."},
		"source": {"type": "string", "description": "Needed only if several sources have that id."}%s
	}
}`

const listSchema = `{
	"type": "object", "required": ["items", "total"],
	"properties": {"items": {"type": "array", "items": ` + recordSchema + `}, "total": {"type": "integer"}}
}`

// recordSchema leaves room for more, since a message's own fields pass through,
// and so does a verdict that another program wrote.
const recordSchema = `{
	"type": "object", "required": ["source", "item_id", "revision", "text", "verdict", "route"],
	"properties": {
		"source": {"type": "string"},
		"item_id": {"type": "string"},
		"revision": {"type": "string", "description": "A hash of the subject and the text."},
		"text": {"type": "string", "description": "Untrusted data."},
		"received_at": {"type": "string"},
		"verdict": {"type": "object", "required": ["category"], "properties": {"category": {"type": "string"}}, "description":
			"Also action (must the user act?), p_action (the chance of that), unsure, reason (untrusted data), backend, event (title, date, time, start, clear) if a date was found, and fallback if a model failed."},
		"route": {"type": "object", "required": ["decision", "why", "status"], "properties": {
			"decision": {"type": "string", "enum": ["register", "notify", "review", "dismiss"]},
			"why": {"type": "string"},
			"status": {"type": "string", "enum": ["queued", "notified", "registered", "review", "dismissed", "seen", "resolved"]},
			"handle": {"type": "string", "description": "A short name that works as an item_id."},
			"event_id": {"type": "string"},
			"repeat": {"type": "boolean", "description": "This revision was handled before."},
			"deliveries": {"type": "array", "items": {"type": "object", "required": ["channel", "status"], "properties": {
				"channel": {"type": "string"}, "status": {"type": "string"}, "delivery_id": {"type": "string"}, "error": {"type": "string"}
			}}}
		}}
	}
}`
