package record

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/intake/layout"
	"github.com/judge/judge/lib/triage"
)

// scalar returns a string's text, and any other value as it is written, so that
// a number keeps its exact digits.
func scalar(value gjson.Result) string {
	switch value.Type {
	case gjson.Null:
		return ""
	case gjson.String:
		return value.Str
	}
	return value.Raw
}

// identifier is scalar for an id, where 42.0 is 42.
func identifier(value gjson.Result) string {
	if value.Type == gjson.Number {
		return layout.WholeNumber(value.Raw)
	}
	return scalar(value)
}

// prose is scalar for text that may come in pieces, as in Telegram's exports
// and in content blocks: ["see ", {"text": "this"}]. An object is no text.
func prose(value gjson.Result) string {
	if value.IsObject() {
		return ""
	}
	if !value.IsArray() {
		return scalar(value)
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
		words = append(words, layout.Words(piece))
	}
	return strings.Join(words, separator)
}

// hidesText reports whether a list has a piece that prose cannot read, and that
// is not a picture.
func hidesText(value gjson.Result) bool {
	return value.IsArray() && slices.ContainsFunc(value.Array(), func(piece gjson.Result) bool {
		isPicture := strings.Contains(piece.Get("type").Str, "image")
		return piece.IsObject() && !piece.Get("text").Exists() && !isPicture
	})
}

// people reads a name or address, an object that holds them, or a list of either.
func people(value gjson.Result) string {
	if value.Type != gjson.JSON {
		return scalar(value)
	}
	var all []string
	for _, entry := range value.Array() {
		all = append(all, person(entry))
	}
	return strings.Join(all, ", ")
}

// copiedPeople is people, but a number or a bool is some other system's "cc".
func copiedPeople(value gjson.Result) string {
	if value.Type == gjson.JSON {
		return people(value)
	}
	return value.Str
}

// reference reads the id of another message, which is a string or a number.
func reference(value gjson.Result) string {
	if value.Type == gjson.Number {
		return identifier(value)
	}
	return value.Str
}

func webAddress(value gjson.Result) string {
	if !triage.IsLink(value.Str) {
		return ""
	}
	return value.Str
}

// lowerNames returns headers with their names in lower case.
func lowerNames(headers map[string]string) map[string]string {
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
		return scalar(value)
	case name != "" && address != "":
		return name + " <" + address + ">"
	}
	return name + address
}

func firstScalar(object gjson.Result, keys ...string) string {
	for _, key := range keys {
		text := scalar(object.Get(key))
		if text != "" {
			return text
		}
	}
	return ""
}

// background reads a context. That is only shown to a model, which can read an object too.
func background(value gjson.Result) string {
	if value.IsObject() {
		return value.Raw
	}
	return prose(value)
}
