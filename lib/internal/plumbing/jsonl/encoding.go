package jsonl

import (
	"bytes"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/unicode"

	"github.com/judge/judge/lib/internal/plumbing/textenc"
)

// UTF8 is textenc.Encoding{}.NewReader.
func UTF8(r io.Reader) io.Reader { return textenc.Encoding{}.NewReader(r) }

// Mend returns text as valid UTF-8. What Windows saves as "ANSI" is read as
// Korean (code page 949) if it has that form, and as Western (1252) otherwise.
// In text that is UTF-8 but for a few bytes, those become U+FFFD.
func Mend(text []byte) []byte {
	if utf8.Valid(text) {
		return text
	}
	var legacy encoding.Encoding = charmap.Windows1252
	if looksKorean(text) {
		legacy = korean.EUCKR
	} else if bytes.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf && r != utf8.RuneError }) {
		legacy = unicode.UTF8
	}
	mended, _ := legacy.NewDecoder().Bytes(text) // these decoders replace what they cannot read
	return mended
}

// looksKorean reports whether the high bytes pair up, mostly as common Hangul.
func looksKorean(text []byte) bool {
	hangul, other := 0, 0
	for i := 0; i < len(text); i++ {
		lead := text[i]
		if lead < utf8.RuneSelf {
			continue
		}
		if i++; i == len(text) || text[i] < 'A' {
			return false
		}
		if 0xB0 <= lead && lead <= 0xC8 && text[i] >= 0xA1 || lead == 0xA4 && text[i] >= 0xA1 {
			hangul++
		} else {
			other++
		}
	}
	return hangul > other
}
