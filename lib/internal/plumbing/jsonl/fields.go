package jsonl

import (
	"iter"
	"strings"

	"github.com/tidwall/gjson"
)

// Fields yields the keys of a valid, compact object with the raw JSON of their
// values. Unlike gjson's ForEach it decodes no value, which matters for a long
// text that only passes through.
func Fields(object string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		for i := 1; i < len(object) && object[i] == '"'; {
			colon := stringEnd(object, i)
			end := valueEnd(object, colon+1)
			if end <= colon+1 || !yield(Unquote(object[i:colon]), object[colon+1:end]) {
				return
			}
			i = end + 1
		}
	}
}

// Unquote returns the text of a valid JSON string.
func Unquote(quoted string) string {
	if strings.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	return gjson.Parse(quoted).Str
}

// stringEnd returns the index after the string that starts at i.
func stringEnd(s string, i int) int {
	for {
		n := strings.IndexByte(s[i+1:], '"')
		if n < 0 {
			return len(s)
		}
		i += n + 1
		escapes := 0
		for s[i-1-escapes] == '\\' {
			escapes++
		}
		if escapes%2 == 0 {
			return i + 1
		}
	}
}

// valueEnd returns the index after the value that starts at i.
func valueEnd(s string, i int) int {
	for depth := 0; i < len(s); i++ {
		switch s[i] {
		case '"':
			i = stringEnd(s, i) - 1
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth < 0 {
				return i
			}
		case ',':
			if depth == 0 {
				return i
			}
		}
	}
	return len(s)
}
