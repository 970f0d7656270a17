package rubric

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
)

// PacketSchema returns the JSON Schema (2020-12) of a packet. It has no
// references, which some MCP clients cannot follow. [Parse] also checks what a
// schema cannot: ids, citations and the order of times.
func PacketSchema() json.RawMessage {
	context := make([]string, len(essentialContext))
	for i, field := range &essentialContext {
		context[i] = fmt.Sprintf(`%q: {"type": ["string", "null"], "description": %q}`,
			field.ID, field.Meaning+" Without it the decision is hold.")
	}
	return expand(`{
		"$schema": "https://json-schema.org/draft/2020-12/schema",
		"title": "Message packet", "type": "object", "additionalProperties": false,
		"required": ["rubric_version", "message"],
		"properties": {
			"rubric_version": {"type": "string", "enum": ["`+Version+`"]},
			"message": {@filled, "description": "The exact draft."},
			@context,
			"evidence": {"type": ["array", "null"], "items": {
				"type": "object", "additionalProperties": false,
				"required": ["id", "fact", "source", "observed_at", "scope", "kind"],
				"properties": {
					"id": {@filled, "description": "Unique in the packet."},
					"fact": {@filled},
					"source": {@filled, "description": "Where the fact can be checked."},
					"observed_at": {"type": "string", "format": "date-time",
						"description": "RFC 3339, and not after evaluated_at or now."},
					"scope": {@filled,
						"description": "Whom the fact is about: individual, account, segment, product or another word."},
					"kind": {"type": "string", "enum": @kinds}
				}
			}},
			"assessment": {@object, "properties": {
				"checks": {@object, "properties": {@checks}},
				"dimensions": {@object, "properties": {@dimensions}},
				"weakest_assumption": {"type": ["string", "null"], "description": "What is most likely to be wrong."},
				"success_measure": {"type": ["string", "null"],
					"description": "What would show that the message helped."},
				"source": {"type": "string", "enum": ["calling_agent", "model"]},
				"model": {"type": "string"}
			}},
			"id": {"type": ["string", "number", "null"], "description": "Echoed in the result."},
			"meta": {"description": "Any JSON, echoed in the result."},
			"delivery": {@object, "description": "Needed under a policy with caps or quiet hours.", "properties": {
				"recipient": {"type": ["string", "number", "null"]},
				"channel": {"type": ["string", "number", "null"]},
				"topic": {"type": ["string", "number", "null"]},
				"timezone": {"type": ["string", "null"],
					"description": "The recipient's IANA zone, such as Europe/Paris."},
				"send_at": {"type": ["string", "null"], "description": "RFC 3339, if it is to go later."}
			}},
			"result": {"description": "An earlier result; ignored."}
		}
	}`,
		"@context", strings.Join(context, ","),
		"@kinds", list(kindIDs),
		"@checks", members(checkIDs, func(i int) string {
			return fmt.Sprintf(`{@object, "description": %q, "required": ["status"], "properties": {
				"status": {"type": "string", "enum": %s}, @grounds}}`,
				checks[i].Question+" A pass or fail must cite evidence that is not an inference.", list(statusIDs))
		}),
		"@dimensions", members(dimensionIDs, func(i int) string {
			return fmt.Sprintf(`{@object, "description": %q, "properties": {
				"rating": {"type": ["integer", "null"], "minimum": 0, "maximum": 4}, @grounds}}`,
				dimensions[i].Question+" A rating must cite evidence.")
		}),
		"@grounds", `"reason": {"type": ["string", "null"]},
			"evidence_ids": {"type": ["array", "null"], "items": {"type": "string"}}`,
		"@object", `"type": ["object", "null"], "additionalProperties": false`,
		"@filled", `"type": "string", "minLength": 1`,
	)
}

// ResultSchema returns the JSON Schema (2020-12) of a [Result].
func ResultSchema() json.RawMessage {
	return expand(`{
		"$schema": "https://json-schema.org/draft/2020-12/schema",
		"title": "Message result", "type": "object",
		"required": ["rubric_version", "decision", "score", "summary", "reasons", "reason_codes", "missing_context",
			"required_changes", "breakdown", "checks", "policy", "assessment_source", "recommendation_only"],
		"properties": {
			"id": {"type": ["string", "number"]},
			"meta": {"description": "The packet's own."},
			"rubric_version": @text,
			"decision": {"type": "string", "enum": ["send", "revise", "hold"]},
			"score": {@score, "description": "Null while anything is missing or unresolved."},
			"summary": @text,
			"reasons": @list, "reason_codes": @list, "missing_context": @list, "required_changes": @list,
			"path_to_send": {
				"type": "object", "required": ["resolve", "raise", "score"],
				"description":
					"The least change that reaches send: what to improve in the message, not what to claim. Absent for send.",
				"properties": {
					"resolve": @list,
					"raise": {"type": "array", "items": {"type": "object", "required": ["dimension", "from", "to"],
						"properties": {"dimension": @dimension, "from": @whole, "to": @whole}}},
					"score": {@score}
				}
			},
			"send_at": {"type": "string", "format": "date-time"},
			"next_allowed_at": {"type": "string", "format": "date-time",
				"description": "When caps and quiet hours next allow contact."},
			"breakdown": {"type": "array", "items": {
				"type": "object",
					"required": ["dimension", "weight", "minimum", "rating", "points", "reason", "evidence_ids"],
				"properties": {"dimension": @dimension, "weight": @whole, "minimum": @whole,
					"rating": {"type": ["integer", "null"]}, "points": {@score}, "reason": @text, "evidence_ids": @list}
			}},
			"checks": {"type": "object", "required": @checks, "additionalProperties": {
				"type": "object", "required": ["status", "reason", "evidence_ids"],
				"properties": {"status": {"type": "string", "enum": @statuses}, "reason": @text, "evidence_ids": @list}
			}},
			"weakest_assumption": @text, "success_measure": @text,
			"policy": {"type": "object", "required": ["name", "hash"], "properties": {"name": @text, "hash": @text}},
			"assessment_source": {"type": "string", "enum": ["calling_agent", "model"]},
			"recommendation_only": {"type": "boolean", "const": true}
		}
	}`,
		"@checks", list(checkIDs),
		"@statuses", list(statusIDs),
		"@dimension", `{"type": "string", "enum": `+list(dimensionIDs)+`}`,
		"@score", `"type": ["number", "null"], "minimum": 0, "maximum": 100`,
		"@list", `{"type": "array", "items": @text}`,
		"@text", `{"type": "string"}`,
		"@whole", `{"type": "integer"}`,
	)
}

// Template returns a packet to fill in, dated now. As it stands it is valid,
// and is held for all that it lacks.
func Template(now time.Time) json.RawMessage {
	return expand(`{
		"rubric_version": "`+Version+`", "message": "The exact draft goes here.", "evaluated_at": @now,
		"recipient_context": "", "product_context": "", "delivery_context": "",
			"recipient_benefit": "", "business_outcome": "",
		"evidence": [{"id": "e1", "fact": "One fact an item.", "source": "Where it can be checked.",
			"observed_at": @now, "scope": "individual", "kind": "inference"}],
		"assessment": {"checks": {@checks}, "dimensions": {@dimensions},
			"weakest_assumption": "", "success_measure": ""},
		"delivery": {"recipient": "", "channel": "", "topic": "", "timezone": ""}
	}`,
		"@now", `"`+now.Format(time.RFC3339)+`"`,
		"@checks", members(checkIDs, func(int) string {
			return `{"status": "unknown", "reason": "", "evidence_ids": []}`
		}),
		"@dimensions", members(dimensionIDs, func(int) string {
			return `{"rating": null, "reason": "", "evidence_ids": []}`
		}),
	)
}

// expand replaces each name with the JSON after it, in order, so that one
// replacement may use the names that follow.
func expand(doc string, pairs ...string) json.RawMessage {
	for pair := range slices.Chunk(pairs, 2) {
		doc = strings.ReplaceAll(doc, pair[0], pair[1])
	}
	return jsonl.Compact([]byte(doc))
}

func members(keys []string, value func(i int) string) string {
	fields := make([]string, len(keys))
	for i, key := range keys {
		fields[i] = `"` + key + `":` + value(i)
	}
	return strings.Join(fields, ",")
}

func list(words []string) string { return `["` + strings.Join(words, `","`) + `"]` }
