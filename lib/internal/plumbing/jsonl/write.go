package jsonl

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
)

// Marshal is json.Marshal with <, > and & left as they are.
func Marshal[T any](v T) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), err
}

// AppendString appends s as a JSON string, escaping only what must be.
func AppendString(dst []byte, s string) []byte {
	if isPlainASCII(s) {
		dst = append(dst, '"')
		dst = append(dst, s...)
		return append(dst, '"')
	}
	dst, _ = jsontext.AppendQuote(dst, s) // the error says that invalid UTF-8 became U+FFFD
	return dst
}

// isPlainASCII reports whether s needs no escape and no check of its UTF-8. That is
// so of every key and most values; see record's BenchmarkPipe.
func isPlainASCII(s string) bool {
	for i := range len(s) {
		c := s[i]
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			return false
		}
	}
	return true
}

// AppendKey appends `"key":` to an open object, after a comma unless it is the first.
func AppendKey(dst []byte, key string) []byte {
	if dst[len(dst)-1] != '{' {
		dst = append(dst, ',')
	}
	dst = AppendString(dst, key)
	return append(dst, ':')
}

// AppendOpen appends a compact object without its closing brace, and without
// the fields for which drop is true, so that more can be added.
func AppendOpen(dst, object []byte, drop func(key string) bool) []byte {
	dst = append(dst, '{')
	for key, value := range Fields(string(object)) {
		if !drop(key) {
			dst = AppendKey(dst, key)
			dst = append(dst, value...)
		}
	}
	return dst
}

// Without returns a compact object without these keys.
func Without(object []byte, keys ...string) []byte {
	return append(AppendOpen(nil, object, func(key string) bool { return slices.Contains(keys, key) }), '}')
}

// AppendWith appends a compact object with key set to the JSON value, as its
// last field.
func AppendWith(dst, object []byte, key string, value []byte) []byte {
	dst = AppendOpen(dst, object, func(k string) bool { return k == key })
	dst = AppendKey(dst, key)
	dst = append(dst, value...)
	return append(dst, '}')
}

// maxListedKeys is the most keys that an error message lists.
const maxListedKeys = 20

// Keys lists the first keys of an object, fit for an error message.
func Keys(object []byte) []string {
	var keys []string
	for key := range Fields(string(object)) {
		key = fmt.Sprintf("%.40s", key)
		if strings.ContainsFunc(key, unicode.IsControl) {
			key = strconv.Quote(key)
		}
		keys = append(keys, key)
		if len(keys) == maxListedKeys {
			break
		}
	}
	return keys
}
