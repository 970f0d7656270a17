package mcpserver

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
)

// NoArguments is the input schema of a tool that takes none.
const NoArguments = `{"type":"object","properties":{}}`

// SchemaOf returns the JSON Schema of a struct that encoding/json writes.
func SchemaOf[T any]() string {
	schema, err := jsonschema.For[T](nil)
	if err != nil {
		panic(err) // it depends on T alone
	}
	doc, _ := json.Marshal(schema) // For makes only schemas that marshal
	return string(doc)
}

func inputSchema(schema string) json.RawMessage {
	return json.RawMessage(portable(string(jsonl.Compact([]byte(schema)))))
}

// outputSchema also admits a Failure, since the TypeScript SDK holds failures to
// it too, and would throw instead of showing the cause.
func outputSchema(success string) json.RawMessage {
	const failure = `{"title":"Failure","type":"object","required":["error","code"],` +
		`"properties":{"error":{"type":"string"},"code":{"type":"string"}}}`
	return fmt.Appendf(nil, `{"type":"object","anyOf":[%s,%s]}`, inputSchema(success), failure)
}

// portable rewrites a compact schema, to the same effect, without what some
// models' APIs refuse: a $schema, and lists of types.
func portable(schema string) string {
	if schema[0] != '{' {
		return schema
	}
	types := gjson.Get(schema, "type")
	keywords := map[string][]string{} // by the type that they are for; "" is any
	for key, value := range jsonl.Fields(schema) {
		switch key {
		case "properties":
			var properties []string
			for name, property := range jsonl.Fields(value) {
				properties = append(properties, member(name, portable(property)))
			}
			value = object(properties...)
		case "items", "additionalProperties":
			value = portable(value)
		}
		if !types.IsArray() && key != "$schema" {
			keywords[""] = append(keywords[""], member(key, value))
		} else if key != "$schema" && key != "type" {
			keywords[typeFor(key)] = append(keywords[typeFor(key)], member(key, value))
		}
	}
	if !types.IsArray() {
		return object(keywords[""]...)
	}
	var branches []string
	for _, t := range types.Array() {
		branches = append(branches, object(append([]string{member("type", t.Raw)}, keywords[t.Str]...)...))
	}
	return object(append(keywords[""], member("anyOf", "["+strings.Join(branches, ",")+"]"))...)
}

func typeFor(keyword string) string {
	switch keyword {
	case "properties", "required", "additionalProperties":
		return "object"
	case "items":
		return "array"
	}
	return ""
}

func member(key, value string) string { return string(jsonl.AppendString(nil, key)) + ":" + value }

func object(members ...string) string { return "{" + strings.Join(members, ",") + "}" }
