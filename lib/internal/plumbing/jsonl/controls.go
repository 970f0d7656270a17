package jsonl

import (
	"bytes"
	"fmt"
	"unicode"
	"unicode/utf8"
)

// EscapeControls returns JSON that says the same, with \u escapes for the characters that
// JSON lets stand but a terminal obeys: the C1 controls, and those that reorder text.
func EscapeControls(doc []byte) []byte {
	if !hasControl(doc) {
		return doc
	}
	var escaped []byte
	for len(doc) > 0 {
		r, size := utf8.DecodeRune(doc)
		if isControl(r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		} else {
			escaped = append(escaped, doc[:size]...)
		}
		doc = doc[size:]
	}
	return escaped
}

func isControl(r rune) bool {
	return r >= utf8.RuneSelf && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

// hasControl looks only where one of their first bytes is, since every record is searched.
func hasControl(doc []byte) bool {
	for _, first := range [...]byte{0xC2, 0xD8, 0xE2} {
		rest := doc
		for i := bytes.IndexByte(rest, first); i >= 0; i = bytes.IndexByte(rest, first) {
			r, size := utf8.DecodeRune(rest[i:])
			if isControl(r) {
				return true
			}
			rest = rest[i+size:]
		}
	}
	return false
}
