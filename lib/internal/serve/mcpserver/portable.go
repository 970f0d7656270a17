package mcpserver

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
)

func inputSchema(text string) json.RawMessage { return compactSchema(forModels(ParseSchema(text))) }

// forModels returns a schema in the few keywords that both Gemini and OpenAI take.
// Clients pass it on, and Gemini refuses the whole request for one keyword that it
// does not know, such as additionalProperties, or for any beside anyOf.
//
// What is left out is still accepted or checked: null means absent, and a number does
// for a string. A value of no stated type is shown as a string, which can hold any JSON.
func forModels(schema *Schema) *Schema {
	types := slices.Clone(typesOf(schema))
	isImplied := func(name string) bool {
		return name == "null" || (name == "number" && slices.Contains(typesOf(schema), "string"))
	}
	types = slices.DeleteFunc(types, isImplied)
	if len(types) == 0 {
		types = []string{"string"}
	}
	var branches []*Schema
	for _, name := range types {
		branches = append(branches, branchForModels(schema, name))
	}
	branches[0].Description = schema.Description
	if len(branches) == 1 {
		return branches[0]
	}
	return &Schema{AnyOf: branches}
}

func branchForModels(schema *Schema, typeName string) *Schema {
	branch := &Schema{Type: typeName}
	switch typeName {
	case "string":
		branch.Enum = schema.Enum
	case "integer", "number":
		branch.Minimum = schema.Minimum
		branch.Maximum = schema.Maximum
	case "array":
		branch.Items = forModels(cmp.Or(schema.Items, new(Schema)))
	case "object":
		branch.Properties = map[string]*Schema{} // OpenAI wants the key, even if it is empty
		for name, property := range schema.Properties {
			branch.Properties[name] = forModels(property)
		}
		branch.PropertyOrder = schema.PropertyOrder
		branch.Required = schema.Required
	}
	return branch
}

// outputSchema also admits a Failure, since the TypeScript SDK holds failures to
// it too, and would throw instead of showing the cause.
func outputSchema(success string, hasBatch bool) json.RawMessage {
	failure := Object(
		Property{Name: "error", Required: true, Schema: &Schema{Type: "string"}},
		Property{Name: "code", Required: true, Schema: &Schema{Type: "string"}},
	)
	failure.Title = "Failure"
	outcomes := []*Schema{forValidators(ParseSchema(success)), failure}
	if hasBatch {
		outcomes = append(outcomes, ParseSchema(batchSchema))
	}
	return compactSchema(&Schema{Type: "object", AnyOf: outcomes})
}

func compactSchema(schema *Schema) json.RawMessage { return jsonl.Compact([]byte(SchemaText(schema))) }

// forValidators rewrites a schema in place, without what some clients refuse: a $schema,
// and lists of types. It admits more members, since a result may gain "truncated".
func forValidators(schema *Schema) *Schema {
	if schema == nil {
		return nil
	}
	schema.Schema = ""
	if isClosed(schema) {
		schema.AdditionalProperties = nil
	}
	for _, property := range schema.Properties {
		forValidators(property)
	}
	forValidators(schema.Items)
	forValidators(schema.AdditionalProperties)
	for _, name := range schema.Types {
		schema.AnyOf = append(schema.AnyOf, takeBranch(schema, name))
	}
	schema.Types = nil
	return schema
}

// takeBranch moves the keywords for one type out of a schema, into one of their own.
func takeBranch(schema *Schema, typeName string) *Schema {
	branch := &Schema{Type: typeName}
	switch typeName {
	case "array":
		move(&branch.Items, &schema.Items)
	case "object":
		move(&branch.Properties, &schema.Properties)
		move(&branch.PropertyOrder, &schema.PropertyOrder)
		move(&branch.Required, &schema.Required)
		move(&branch.AdditionalProperties, &schema.AdditionalProperties)
	}
	return branch
}

func move[T any](to, from *T) {
	var zero T
	*to = *from
	*from = zero
}
