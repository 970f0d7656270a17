package questiontools

import "github.com/judge/judge/lib/internal/serve/mcpserver"

const criteriaHelp = `For a choice, an object of 1 to 255 labels, each with its meaning or null. ` +
	`For a score, an array of 2 to 10 levels, lowest first. For a noul, optional.`

// statesKey is the argument that puts the same questions about several states.
const statesKey = "states"

func requestSchema() string {
	schema := mcpserver.ParseSchema(`{
		"type": "object", "required": ["questions"], "additionalProperties": false,
		"properties": {
			"state": {"type": ["string", "object", "array"], "description": "What the questions are about."},
			"questions": {
				"type": "object", "description": "By ids of your choice, each {type, instructions, criteria}. ` + criteriaHelp + `",
				"additionalProperties": {
					"type": "object", "required": ["type"], "additionalProperties": false,
					"properties": {
						"type": {"type": "string"},
						"instructions": {"type": ["string", "object", "array"]},
						"criteria": {"type": ["object", "array"]}
					}
				}
			},
			"model": {"type": "string", "description": "Leave it out."}
		}
	}`)
	state := &mcpserver.Schema{Type: "string"}
	mcpserver.Add(schema, mcpserver.BatchOf(statesKey, state, "in place of state: a model call each."), mcpserver.Full())
	return mcpserver.SchemaText(schema)
}

const responseSchema = `{
	"type": "object",
	"required": ["model", "answers", "usage", "backend", "requested_model",
		"probability_semantics", "task_id", "elapsed_seconds"],
	"properties": {
		"model": {"type": "string"},
		"answers": {"type": "object", "additionalProperties": {
			"type": "object", "required": ["type"],
			"properties": {
				"type": {"type": "string", "enum": ["choice", "score", "noul"]},
				"choice": {"type": "string", "description": "The likeliest label."},
				"score": {"type": "number", "description": "The expected level, counted from 0."},
				"noul": {"type": "number", "description": "The chance of yes."},
				"confidence": {"type": "number"},
				"probabilities": {"type": "object", "additionalProperties": {"type": "number"}},
				"legend": {"type": "object", "description": "Each level's criterion."}
			}
		}},
		"usage": {"type": "object", "description": "A count that the backend did not report is null.",
			"additionalProperties": {"type": ["number", "null"]}},
		"backend": {"type": "string"},
		"requested_model": {"type": "string"},
		"probability_semantics": {"type": "string"},
		"task_id": {"type": "string"},
		"elapsed_seconds": {"type": "number"}
	}
}`

const statusSchema = `{
	"type": "object", "required": ["configured", "backend"],
	"properties": {
		"configured": {"type": "boolean"},
		"backend": {"type": "string"},
		"model": {"type": "string"},
		"model_budget": {
			"type": "object", "description": "Today's cap on model calls, if there is one.",
			"properties": {
				"max_calls": {"type": "integer"}, "spent_today": {"type": "integer"}, "left_today": {"type": "integer"}
			}
		},
		"sends_to": {"type": "string", "description": "Where a request's text goes."},
		"config_path": {"type": "string", "description": "The Grok Bot's settings."},
		"bot_id": {"type": "string"},
		"timeout_seconds": {"type": "number"},
		"pending": {"type": ["object", "null"], "description": "The task that blocks the Bot."},
		"authentication_checked": {"type": "boolean"},
		"uses_typesafe_api": {"type": "boolean"},
		"problem": {"type": "string", "description": "What stands in the way of a request, and how to mend it."}
	}
}`
