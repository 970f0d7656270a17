package mcpserver

import (
	"encoding/json"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
)

// A Schema is a JSON Schema.
type Schema = jsonschema.Schema

// NoArguments is the input schema of a tool that takes none.
const NoArguments = `{"type":"object","properties":{}}`

// A Property is a named member of an object's schema.
type Property struct {
	Name     string
	Required bool
	Schema   *Schema
}

// Object returns the schema of an object with these properties, in this order.
func Object(properties ...Property) *Schema {
	schema := &Schema{Type: "object", Properties: map[string]*Schema{}}
	for _, p := range properties {
		schema.Properties[p.Name] = p.Schema
		schema.PropertyOrder = append(schema.PropertyOrder, p.Name)
		if p.Required {
			schema.Required = append(schema.Required, p.Name)
		}
	}
	return schema
}

// ClosedObject is Object for one that may have no other members.
func ClosedObject(properties ...Property) *Schema {
	schema := Object(properties...)
	schema.AdditionalProperties = &Schema{Not: &Schema{}}
	return schema
}

// SchemaText returns a schema as a Tool holds it.
func SchemaText(schema *Schema) string {
	doc, err := json.Marshal(schema)
	if err != nil {
		panic(err) // schemas are fixed in the code, so any test of the tool finds this
	}
	return string(doc)
}

// ParseSchema reads a schema that is fixed in the code.
func ParseSchema(text string) *Schema {
	schema := new(Schema)
	if err := json.Unmarshal([]byte(text), schema); err != nil {
		panic(err)
	}
	keepOrder(schema, gjson.Parse(text))
	return schema
}

// keepOrder restores the order of properties, in which a model tends to fill them in.
func keepOrder(schema *Schema, text gjson.Result) {
	if schema == nil {
		return
	}
	for name, property := range text.Get("properties").ForEach {
		schema.PropertyOrder = append(schema.PropertyOrder, name.Str)
		keepOrder(schema.Properties[name.Str], property)
	}
	keepOrder(schema.Items, text.Get("items"))
	keepOrder(schema.AdditionalProperties, text.Get("additionalProperties"))
}

// SchemaOf returns the JSON Schema of a struct that encoding/json writes.
func SchemaOf[T any]() string {
	schema, err := jsonschema.For[T](nil)
	if err != nil {
		panic(err) // it depends on T alone
	}
	return SchemaText(schema)
}

func inputSchema(text string) json.RawMessage {
	return compactSchema(portable(ParseSchema(text)))
}

// outputSchema also admits a Failure, since the TypeScript SDK holds failures to
// it too, and would throw instead of showing the cause.
func outputSchema(success string) json.RawMessage {
	failure := Object(
		Property{Name: "error", Required: true, Schema: &Schema{Type: "string"}},
		Property{Name: "code", Required: true, Schema: &Schema{Type: "string"}},
	)
	failure.Title = "Failure"
	return compactSchema(&Schema{Type: "object", AnyOf: []*Schema{portable(ParseSchema(success)), failure}})
}

func compactSchema(schema *Schema) json.RawMessage { return jsonl.Compact([]byte(SchemaText(schema))) }

// portable rewrites a schema in place, to the same effect, without what some
// models' APIs refuse: a $schema, and lists of types.
func portable(schema *Schema) *Schema {
	if schema == nil {
		return nil
	}
	schema.Schema = ""
	for _, property := range schema.Properties {
		portable(property)
	}
	portable(schema.Items)
	portable(schema.AdditionalProperties)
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
