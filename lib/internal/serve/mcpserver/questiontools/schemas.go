package questiontools

import (
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/serve/mcpserver"
)

func requestSchemaFor(defaultModel string) string {
	schema := mcpserver.ParseSchema(requestSchema)
	schema.Properties["model"].Default = jsonl.AppendString(nil, defaultModel)
	return mcpserver.SchemaText(schema)
}

const criteriaHelp = `For a choice, an object of 1 to 255 labels, each with its meaning or null; ` +
	`the earlier wins a tie. For a score, an array of 2 to 10 levels, lowest first. ` +
	`For a noul, optional: what \"true\" and \"false\" mean.`

// content stands wherever an array's items are free, as some models' APIs refuse
// an array with no schema for them.
const content = `{"description": "Any JSON."}`

// requestSchema has no references and no oneOf, which
// some clients cannot pass on to their model.
const requestSchema = `{
	"type": "object", "required": ["state", "questions"], "additionalProperties": false,
	"properties": {
		"state": {"type": ["string", "object", "array"], "items": ` + content + `,
			"description": "What the questions are about. With them, 1 MB at most."},
		"questions": {
			"type": "object", "minProperties": 1, "maxProperties": 256,
			"description": "The questions, each under an id of your choice.",
			"additionalProperties": {
				"type": "object", "required": ["type"], "additionalProperties": false,
				"properties": {
					"type": {"type": "string", "enum": ["choice", "score", "noul"]},
					"instructions": {"type": ["string", "object", "array", "null"], "items": ` + content + `,
						"description": "The question itself."},
					"criteria": {"type": ["object", "array", "null"], "items": ` + content + `,
						"description": "` + criteriaHelp + `"}
				}
			}
		},
		"model": {"type": "string", "description": "Leave it out. Any accepted name means the model that is set up."}
	}
}`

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
