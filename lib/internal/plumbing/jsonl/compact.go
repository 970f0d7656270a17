package jsonl

import (
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// Compact returns valid JSON with no space between its tokens, and with every
// character that needs no escape written as itself.
//
// Half of a surrogate pair, as left by a program that cut an emoji in two, stays
// as it is. jsontext either refuses or replaces it; libraries_test.go shows both.
func Compact(src []byte) []byte { return AppendCompact(make([]byte, 0, len(src)), src) }

// AppendCompact appends what Compact returns.
func AppendCompact[T string | []byte](dst []byte, src T) []byte {
	inString := false
	for i := 0; i < len(src); i++ {
		c := src[i]
		if c == '\\' {
			r, size := needlessEscape(src[i:])
			if size > 0 {
				dst = utf8.AppendRune(dst, r)
				i += size - 1
			} else {
				dst = append(dst, c, src[i+1])
				i++
			}
			continue
		}
		if c == '"' {
			inString = !inString
		}
		if inString || c > ' ' {
			dst = append(dst, c)
		}
	}
	return dst
}

const unicodeEscapeSize = len(`\u0000`)

// needlessEscape decodes the escape at the start of s, if its character may
// stand unescaped, and returns its size. Otherwise the size is 0.
func needlessEscape[T string | []byte](s T) (r rune, size int) {
	if s[1] == '/' {
		return '/', len(`\/`)
	}
	r = unicodeEscape(s)
	if utf16.IsSurrogate(r) {
		pair := utf16.DecodeRune(r, unicodeEscape(s[unicodeEscapeSize:]))
		if pair == utf8.RuneError {
			return 0, 0
		}
		return pair, 2 * unicodeEscapeSize
	}
	endsLineForSome := r == '\u2028' || r == '\u2029'
	if r < ' ' || r == '"' || r == '\\' || endsLineForSome {
		return 0, 0
	}
	return r, unicodeEscapeSize
}

// unicodeEscape returns the code of the \u escape at the start of s, or 0.
func unicodeEscape[T string | []byte](s T) rune {
	if len(s) < unicodeEscapeSize || s[0] != '\\' || s[1] != 'u' {
		return 0
	}
	code, _ := strconv.ParseUint(string(s[2:unicodeEscapeSize]), 16, 16) // valid JSON has four hex digits here
	return rune(code)
}
