package model

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A Type is a kind of value in a Schema.
type Type string

// The types that every vendor's strict mode supports.
const (
	Object  Type = "object"
	String  Type = "string"
	Boolean Type = "boolean"
	// Probability is a number from 0 to 1. Vendors refuse numeric bounds, so
	// they are told "number" and the range is checked here.
	Probability Type = "number"
)

// A Schema is the portable part of JSON Schema: objects are closed, and all of
// their fields are required.
type Schema struct {
	Type Type
	// Enum limits a String. Letter case is not held against a reply, because
	// some services do not keep it.
	Enum []string
	// Fields are an Object's, in the order in which the model should write them.
	Fields []Field
}

// A Field is one property of an Object.
type Field struct {
	Name   string
	Schema Schema
}

// MarshalJSON writes s as JSON Schema.
func (s Schema) MarshalJSON() ([]byte, error) { return s.appendJSON(nil), nil }

func (s Schema) appendJSON(b []byte) []byte {
	b = gjson.AppendJSONString(append(b, `{"type":`...), string(s.Type))
	if len(s.Enum) > 0 {
		b = appendStrings(append(b, `,"enum":`...), s.Enum)
	}
	if s.Type == Object {
		names := make([]string, len(s.Fields))
		b = append(b, `,"properties":{`...)
		for i, f := range s.Fields {
			if i > 0 {
				b = append(b, ',')
			}
			names[i] = f.Name
			b = f.Schema.appendJSON(append(gjson.AppendJSONString(b, f.Name), ':'))
		}
		b = appendStrings(append(b, `},"required":`...), names)
		b = append(b, `,"additionalProperties":false`...)
	}
	return append(b, '}')
}

func appendStrings(b []byte, list []string) []byte {
	text, _ := json.Marshal(list) // strings always encode
	return append(b, text...)
}

// check reports the first way in which v departs from s. It names the place by
// the schema's own names and never quotes v, which may repeat private text.
func (s Schema) check(v gjson.Result, path string) error {
	switch s.Type {
	case Object:
		return s.checkObject(v, path)
	case String:
		if v.Type != gjson.String {
			return fmt.Errorf("%s must be a string", path)
		}
		listed := func(e string) bool { return strings.EqualFold(e, v.Str) }
		if len(s.Enum) > 0 && !slices.ContainsFunc(s.Enum, listed) {
			return fmt.Errorf("%s must be one of %q", path, s.Enum)
		}
	case Boolean:
		if !v.IsBool() {
			return fmt.Errorf("%s must be true or false", path)
		}
	case Probability:
		if v.Type != gjson.Number || v.Num < 0 || v.Num > 1 {
			return fmt.Errorf("%s must be a number from 0 to 1", path)
		}
	default:
		return fmt.Errorf("%s has the unknown type %q in the schema", path, s.Type)
	}
	return nil
}

func (s Schema) checkObject(v gjson.Result, path string) error {
	if !v.IsObject() {
		return fmt.Errorf("%s must be an object", path)
	}
	given := make(map[string]gjson.Result, len(s.Fields))
	count := 0
	for key, value := range v.ForEach {
		given[key.Str] = value
		count++
	}
	if count > len(given) {
		return fmt.Errorf("%s has a key twice", path)
	}
	for _, f := range s.Fields {
		value, ok := given[f.Name]
		if !ok {
			return fmt.Errorf("%s lacks the key %q", path, f.Name)
		}
		if err := f.Schema.check(value, path+"."+f.Name); err != nil {
			return err
		}
	}
	if count > len(s.Fields) {
		return fmt.Errorf("%s has a key that was not asked for", path)
	}
	return nil
}
