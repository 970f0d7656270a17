package model

import (
	"fmt"
	"slices"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// A Type is a kind of value in a Schema.
type Type string

// The types that every vendor's strict mode supports.
const (
	Object  Type = "object"
	Array   Type = "array"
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
	// some services do not keep it, and nor is 3 for "3".
	Enum []string
	// Fields are an Object's, in the order in which the model should write them.
	Fields []Field
	// Items describes each element of an Array.
	Items *Schema
}

// A Field is one property of an Object.
type Field struct {
	Name   string
	Schema Schema
}

// MarshalJSON writes s as JSON Schema.
func (s Schema) MarshalJSON() ([]byte, error) {
	wire := wireSchema{Type: s.Type, Enum: s.Enum, Items: s.Items}
	if s.Type == Object {
		wire.Properties = new(properties(s.Fields))
		wire.Required = make([]string, len(s.Fields))
		for i, field := range s.Fields {
			wire.Required[i] = field.Name
		}
		wire.AdditionalProperties = new(false)
	}
	return jsonv2.Marshal(wire,
		jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true),
		jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

type wireSchema struct {
	Type                 Type        `json:"type"`
	Enum                 []string    `json:"enum,omitempty"`
	Items                *Schema     `json:"items,omitzero"`
	Properties           *properties `json:"properties,omitzero"`
	Required             []string    `json:"required,omitzero"`
	AdditionalProperties *bool       `json:"additionalProperties,omitzero"`
}

// properties are written as one object. A map would lose their order.
type properties []Field

func (p properties) MarshalJSONTo(enc *jsontext.Encoder) error {
	if err := enc.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	for _, field := range p {
		if err := enc.WriteToken(jsontext.String(field.Name)); err != nil {
			return err
		}
		if err := jsonv2.MarshalEncode(enc, field.Schema); err != nil {
			return err
		}
	}
	return enc.WriteToken(jsontext.EndObject)
}

// check reports the first way in which v departs from s. It names the place by
// the schema's own names and never quotes v, which may repeat private text.
func (s Schema) check(v gjson.Result, path string) error {
	switch s.Type {
	case Object:
		return s.checkObject(v, path)
	case Array:
		return s.checkArray(v, path)
	case String:
		if len(s.Enum) == 0 && v.Type != gjson.String {
			return fmt.Errorf("%s must be a string", path)
		}
		if _, listed := s.Chosen(v.Raw); len(s.Enum) > 0 && !listed {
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

// Chosen returns the value of Enum that a JSON value in a reply stands for.
func (s Schema) Chosen(value string) (chosen string, listed bool) {
	if v := gjson.Parse(value); v.Type == gjson.String {
		value = v.Str
	}
	if slices.Contains(s.Enum, value) {
		return value, true
	}
	i := slices.IndexFunc(s.Enum, func(e string) bool { return strings.EqualFold(e, value) })
	if i < 0 {
		return "", false
	}
	return s.Enum[i], true
}

func (s Schema) checkArray(v gjson.Result, path string) error {
	if !v.IsArray() {
		return fmt.Errorf("%s must be an array", path)
	}
	for i, element := range v.Array() {
		if err := s.Items.check(element, fmt.Sprintf("%s[%d]", path, i)); err != nil {
			return err
		}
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
