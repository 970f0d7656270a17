package record

import (
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
)

func firstGiven(values ...string) string {
	for _, value := range values {
		if value != "" && value != "null" && value != `""` {
			return value
		}
	}
	return ""
}

func identifier(value string) (string, error) {
	if strings.HasPrefix(value, "{") || strings.HasPrefix(value, "[") {
		return "", errors.New("its id is not a string or a number; point --id-path at one")
	}
	return scalar(value), nil
}

// scalar returns a string's text, and any other value as it is written, so that
// a number keeps its exact digits.
func scalar(value string) string {
	switch {
	case value == "" || value == "null":
		return ""
	case value[0] == '"':
		return jsonl.Unquote(value)
	}
	return value
}

// prose is scalar for text that may come in pieces, as in Telegram's exports
// and in content blocks: ["see ", {"text": "this"}].
func prose(value string) string {
	if !strings.HasPrefix(value, "[") {
		return scalar(value)
	}
	pieces := gjson.Parse(value).Array()
	var words []string
	separator := "\n" // plain strings are lines; marked-up pieces run on
	for _, piece := range pieces {
		if piece.IsObject() {
			if piece.Get("type").Str != "text" {
				separator = ""
			}
			piece = piece.Get("text")
		}
		words = append(words, scalar(piece.Raw))
	}
	return strings.Join(words, separator)
}

// hidesText reports whether a list has a piece that prose cannot read, and that
// is not a picture.
func hidesText(value string) bool {
	return strings.HasPrefix(value, "[") && slices.ContainsFunc(gjson.Parse(value).Array(), func(piece gjson.Result) bool {
		return piece.IsObject() && !piece.Get("text").Exists() && !strings.Contains(piece.Get("type").Str, "image")
	})
}

// people reads a name or address, an object that holds them, or a list of either.
func people(value string) string {
	if !strings.HasPrefix(value, "[") && !strings.HasPrefix(value, "{") {
		return scalar(value)
	}
	var all []string
	for _, person := range gjson.Parse(value).Array() {
		if nested := person.Get("emailAddress"); nested.IsObject() {
			person = nested
		}
		first := func(keys ...string) string {
			for _, key := range keys {
				if s := scalar(person.Get(key).Raw); s != "" {
					return s
				}
			}
			return ""
		}
		switch name, address := first("name", "first_name"), first("address", "email", "username"); {
		case !person.IsObject() || name == "" && address == "":
			all = append(all, scalar(person.Raw))
		case name != "" && address != "":
			all = append(all, name+" <"+address+">")
		default:
			all = append(all, name+address)
		}
	}
	return strings.Join(all, ", ")
}
