// Package jsonvalue reads a text, an id or a list of people from the many forms that
// programs give them in JSON.
package jsonvalue

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Scalar returns a string's text, and any other value as it is written, so that
// a number keeps its exact digits.
func Scalar(value gjson.Result) string {
	switch value.Type {
	case gjson.Null:
		return ""
	case gjson.String:
		return value.Str
	}
	return value.Raw
}

// ID is Scalar for an id, where 42.0 is 42.
func ID(value gjson.Result) string {
	if value.Type == gjson.Number {
		return wholeNumber(value.Raw)
	}
	return Scalar(value)
}

// Prose is Scalar for text that may come in pieces, as in Telegram's exports
// and in content blocks: ["see ", {"text": "this"}]. An object is no text.
func Prose(value gjson.Result) string {
	if value.IsObject() {
		return ""
	}
	if !value.IsArray() {
		return Scalar(value)
	}
	var words []string
	separator := "\n" // plain strings are lines; marked-up pieces run on
	for _, piece := range value.Array() {
		if piece.IsObject() {
			if piece.Get("type").Str != "text" {
				separator = ""
			}
			piece = piece.Get("text")
		}
		words = append(words, Words(piece))
	}
	return strings.Join(words, separator)
}

// People reads a name or address, an object that holds them, or a list of either.
func People(value gjson.Result) string {
	if value.Type != gjson.JSON {
		return Scalar(value)
	}
	var all []string
	for _, entry := range value.Array() {
		all = append(all, person(entry))
	}
	return strings.Join(all, ", ")
}

// CopiedPeople is People, but a number or a bool is some other system's "cc".
func CopiedPeople(value gjson.Result) string {
	if value.Type == gjson.JSON {
		return People(value)
	}
	return value.Str
}

// Reference reads the id of another message, which is a string or a number.
func Reference(value gjson.Result) string {
	if value.Type == gjson.Number {
		return ID(value)
	}
	return value.Str
}

// LowerNames returns headers with their names in lower case.
func LowerNames(headers map[string]string) map[string]string {
	lowered := make(map[string]string, len(headers))
	// Sorted, so that of two spellings of one name the same always holds.
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		lowered[strings.ToLower(name)] = headers[name]
	}
	return lowered
}

func person(value gjson.Result) string {
	nested := value.Get("emailAddress") // as Microsoft Graph writes it
	if nested.IsObject() {
		value = nested
	}
	name := firstScalar(value, "name", "first_name")
	address := firstScalar(value, "address", "email", "username")
	switch {
	case !value.IsObject() || name+address == "":
		return Scalar(value)
	case name != "" && address != "":
		return name + " <" + address + ">"
	}
	return name + address
}

func firstScalar(object gjson.Result, keys ...string) string {
	for _, key := range keys {
		text := Scalar(object.Get(key))
		if text != "" {
			return text
		}
	}
	return ""
}

// Background reads a context. That is only shown to a model, which can read an object too.
func Background(value gjson.Result) string {
	if value.IsObject() {
		return value.Raw
	}
	return Prose(value)
}
