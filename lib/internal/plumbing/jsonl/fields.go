package jsonl

import (
	"iter"
	"strings"

	"github.com/tidwall/gjson"
)

// Fields yields the keys of a valid object with the raw JSON of their values. Of any
// other text it yields something or nothing.
//
// Each stage splits each record twice. gjson's ForEach looks at every byte and decodes
// every string, wanted or not; BenchmarkFields shows the difference.
func Fields(object string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		rest := skipSpace(object)
		for before := "{"; strings.HasPrefix(rest, before); before = "," {
			var key, value string
			key, rest = cutValue(rest[len(before):])
			if !strings.HasPrefix(rest, ":") {
				return
			}
			value, rest = cutValue(rest[len(":"):])
			if !yield(Parse(key).Str, value) {
				return
			}
		}
	}
}

// Parse is gjson.Parse for exactly one value, such as Fields yields.
func Parse(value string) gjson.Result {
	last := len(value) - 1
	if last > 0 && value[0] == '"' && strings.IndexByte(value, '\\') < 0 {
		return gjson.Result{Type: gjson.String, Raw: value, Str: value[1:last]}
	}
	return gjson.Parse(value)
}

func skipSpace(text string) string {
	for text != "" && text[0] <= ' ' {
		text = text[1:]
	}
	return text
}

// cutValue splits off the value that text starts with, and drops the space round it.
func cutValue(text string) (value, rest string) {
	text = skipSpace(text)
	depth := 0
	for end := 0; end < len(text); end++ {
		switch c := text[end]; {
		case c == '"':
			end = closingQuote(text, end)
		case c == '{' || c == '[':
			depth++
		case (c == '}' || c == ']') && depth > 0:
			depth--
		case depth == 0 && (c == ',' || c == ':' || c == '}' || c <= ' '):
			return text[:end], skipSpace(text[end:])
		}
	}
	return text, ""
}

// closingQuote returns where the string that opens at a place closes, or else len(text).
func closingQuote(text string, at int) int {
	for {
		next := strings.IndexByte(text[at+1:], '"')
		if next < 0 {
			return len(text)
		}
		at += 1 + next
		backslashes := 0
		for text[at-1-backslashes] == '\\' { // the opening quote ends this
			backslashes++
		}
		if backslashes%2 == 0 {
			return at
		}
	}
}
