package tools

import (
	"encoding/json"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/judge/judge/lib/internal/jsonl"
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

// orFailure widens an output schema to admit a Failure, since the TypeScript SDK
// holds failures to it too, and would throw instead of showing the cause.
func orFailure(success string) json.RawMessage {
	const failure = `{"title":"Failure","type":"object","required":["error","code"],` +
		`"properties":{"error":{"type":"string"},"code":{"type":"string"}}}`
	nested := jsonl.AppendOpen(nil, jsonl.Compact([]byte(success)), func(key string) bool { return key == "$schema" })
	return fmt.Appendf(nil, `{"type":"object","anyOf":[%s},%s]}`, nested, failure)
}
