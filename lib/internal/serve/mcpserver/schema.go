package mcpserver

import (
	"encoding/json"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"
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
	Add(schema, properties...)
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

// typesOf lists the types that a schema admits, or none if it does not say.
func typesOf(schema *Schema) []string {
	switch {
	case schema == nil:
		return nil
	case schema.Type != "":
		return []string{schema.Type}
	}
	return schema.Types
}

func isClosed(schema *Schema) bool {
	return schema.AdditionalProperties != nil && schema.AdditionalProperties.Not != nil
}

// Add gives an object's schema more properties.
func Add(schema *Schema, properties ...Property) {
	for _, p := range properties {
		schema.Properties[p.Name] = p.Schema
		schema.PropertyOrder = append(schema.PropertyOrder, p.Name)
		if p.Required {
			schema.Required = append(schema.Required, p.Name)
		}
	}
}

// Remove takes properties out of an object's schema.
func Remove(schema *Schema, names ...string) {
	for _, name := range names {
		delete(schema.Properties, name)
	}
	schema.PropertyOrder = slices.DeleteFunc(schema.PropertyOrder, func(name string) bool { return slices.Contains(names, name) })
}
