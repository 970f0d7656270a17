package mcpserver

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/triage"
)

// readArguments reads them as the commands read a record, with the same limits,
// once it has undone what clients do to them on the way.
func readArguments(raw []byte, schema *Schema) ([]byte, error) {
	notAnObject := errors.New("the arguments must be a JSON object")
	if len(raw) > 0 && !json.Valid(raw) {
		return nil, notAnObject
	}
	args := unquote(gjson.ParseBytes(raw), schema)
	if args.Type == gjson.Null {
		return []byte("{}"), nil
	}
	if !args.IsObject() {
		return nil, notAnObject
	}
	mended := appendMended(make([]byte, 0, len(args.Raw)), args, schema)
	record, err := jsonl.NewReader(bytes.NewReader(mended), "arguments", jsonl.Options{}).Next()
	if bad, ok := errors.AsType[*triage.InputError](err); ok {
		err = bad.Err
	}
	return record.Raw, err
}

// appendMended appends a value, compact, with its members unquoted. It drops the
// nulls that a model writes for what it does not need, if it is made to fill in everything,
// or puts the default of their schema in their place.
func appendMended(dst []byte, value gjson.Result, schema *Schema) []byte {
	switch {
	case schema != nil && value.IsObject():
		return appendMembers(dst, value, schema)
	case schema != nil && value.IsArray():
		dst = append(dst, '[')
		for i, element := range value.ForEach {
			if i.Num > 0 {
				dst = append(dst, ',')
			}
			dst = appendMended(dst, unquote(element, schema.Items), schema.Items)
		}
		return append(dst, ']')
	}
	return jsonl.AppendCompact(dst, value.Raw)
}

func appendMembers(dst []byte, object gjson.Result, schema *Schema) []byte {
	dst = append(dst, '{')
	for key, value := range object.ForEach {
		member, isNamed := schema.Properties[key.Str]
		if !isNamed {
			member = schema.AdditionalProperties
		}
		value = unquote(value, member)
		// Under a key of the caller's own choice, such as a label, null is a value.
		isOptional := (isNamed || isClosed(schema)) && !slices.Contains(schema.Required, key.Str)
		if value.Type == gjson.Null && isOptional {
			if !isNamed || member.Default == nil {
				continue
			}
			value = gjson.ParseBytes(member.Default)
		}
		if dst[len(dst)-1] != '{' {
			dst = append(dst, ',')
		}
		dst = append(jsonl.AppendCompact(dst, key.Raw), ':')
		dst = appendMended(dst, value, member)
	}
	return append(dst, '}')
}

// unquote returns the value that a string holds as JSON, where no string is wanted.
// Several clients send objects, arrays, numbers and booleans so. A string that holds
// nothing of use is left for the tool to refuse in its own words.
func unquote(value gjson.Result, schema *Schema) gjson.Result {
	wanted := typesOf(schema)
	if value.Type != gjson.String || len(wanted) == 0 || slices.Contains(wanted, "string") {
		return value
	}
	text := strings.TrimSpace(value.Str)
	if text == "" || text == "null" {
		return gjson.Parse("null")
	}
	held := gjson.Parse(text)
	isWanted := slices.ContainsFunc(wanted, func(name string) bool { return hasType(held, name) })
	if isWanted && json.Valid([]byte(text)) {
		return held
	}
	isLoneElement := slices.Contains(typesOf(schema.Items), "string") && !held.IsArray()
	if isLoneElement {
		return gjson.Parse("[" + value.Raw + "]")
	}
	return value
}

func hasType(value gjson.Result, name string) bool {
	switch name {
	case "object":
		return value.IsObject()
	case "array":
		return value.IsArray()
	case "number", "integer":
		return value.Type == gjson.Number
	case "boolean":
		return value.IsBool()
	}
	return false
}

const fullKey = "full"

// Full is the argument with which a caller lifts the bound on a result. The server
// acts on it, for each tool whose schema has it.
func Full() Property {
	return Property{Name: fullKey, Schema: &Schema{Type: "boolean", Description: "Cut nothing, however long."}}
}

func (c *Call) takeFull(schema *Schema) error {
	if schema.Properties[fullKey] == nil {
		return nil
	}
	full, err := c.TakeSwitch(fullKey)
	if full {
		c.Room = MaxRoom
	}
	return err
}

// TakeSwitch removes a boolean from the arguments, and returns it.
func (c *Call) TakeSwitch(key string) (bool, error) {
	given := gjson.GetBytes(c.Args, key)
	if !given.Exists() {
		return false, nil
	}
	on, err := strconv.ParseBool(given.String())
	if err != nil {
		return false, errors.New(key + ": must be true or false")
	}
	c.Args = jsonl.Without(c.Args, key)
	return on, nil
}
