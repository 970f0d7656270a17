package jsonl

import (
	"bytes"
	"encoding/json"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tidwall/gjson"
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
	if !utf8.ValidString(s) {
		s = string([]rune(s))
	}
	for dst = append(dst, '"'); ; {
		n := plainRun(s)
		if dst = append(dst, s[:n]...); n == len(s) {
			return append(dst, '"')
		}
		dst, s = appendEscape(dst, s[n]), s[n+1:]
	}
}

func appendEscape(dst []byte, c byte) []byte {
	const digits = "0123456789abcdef"
	switch c {
	case '"', '\\':
		return append(dst, '\\', c)
	case '\n':
		return append(dst, `\n`...)
	case '\r':
		return append(dst, `\r`...)
	case '\t':
		return append(dst, `\t`...)
	}
	return append(dst, '\\', 'u', '0', '0', digits[c>>4], digits[c&15])
}

// AppendKey appends `"key":` to an open object, after a comma unless it is the
// first. The key must need no escaping.
func AppendKey(dst []byte, key string) []byte {
	if dst[len(dst)-1] != '{' {
		dst = append(dst, ',')
	}
	dst = append(append(dst, '"'), key...)
	return append(dst, '"', ':')
}

// AppendOpen appends a compact object without its closing brace, and without
// the fields for which drop is true, so that more can be added.
func AppendOpen(dst, object []byte, drop func(key string) bool) []byte {
	dst = append(dst, '{')
	gjson.ParseBytes(object).ForEach(func(key, value gjson.Result) bool {
		if !drop(key.Str) {
			if dst[len(dst)-1] != '{' {
				dst = append(dst, ',')
			}
			dst = append(append(append(dst, key.Raw...), ':'), value.Raw...)
		}
		return true
	})
	return dst
}

// AppendWith appends a compact object with key set to the JSON value, as its
// last field.
func AppendWith(dst, object []byte, key string, value []byte) []byte {
	dst = AppendOpen(dst, object, func(k string) bool { return k == key })
	return append(append(AppendKey(dst, key), value...), '}')
}

// Compact returns valid JSON with no space between its tokens, and with every
// character that needs no escape written as itself.
func Compact(src []byte) []byte {
	dst := make([]byte, 0, len(src))
	inString := false
	for i := 0; i < len(src); i++ {
		switch c := src[i]; {
		case c == '\\':
			if r, n := needlessEscape(src[i:]); n > 0 {
				dst = utf8.AppendRune(dst, r)
				i += n - 1
			} else {
				dst = append(dst, c, src[i+1])
				i++
			}
		case c == '"':
			inString = !inString
			dst = append(dst, c)
		case inString || c > ' ':
			dst = append(dst, c)
		}
	}
	return dst
}

// needlessEscape decodes the escape at the start of b, if its character may
// stand unescaped, and returns its length.
func needlessEscape(b []byte) (rune, int) {
	if b[1] == '/' {
		return '/', 2
	}
	r := unicodeEscape(b)
	switch {
	case utf16.IsSurrogate(r):
		if pair := utf16.DecodeRune(r, unicodeEscape(b[6:])); pair != utf8.RuneError {
			return pair, 12
		}
	case r >= ' ' && r != '"' && r != '\\' && r != '\u2028' && r != '\u2029':
		return r, 6
	}
	return 0, 0
}

func unicodeEscape(b []byte) rune {
	if len(b) < 6 || b[0] != '\\' || b[1] != 'u' {
		return 0
	}
	n, _ := strconv.ParseUint(string(b[2:6]), 16, 16) // valid JSON has four hex digits here
	return rune(n)
}
