package jsonl

import (
	"bufio"
	"bytes"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const bom = "\uFEFF"

// UTF8 returns a reader of r that decodes UTF-16 or UTF-32, if that is what r
// holds, and drops a byte-order mark. It reads nothing until it is read from.
func UTF8(r io.Reader) io.Reader { return &decoder{raw: r} }

type decoder struct{ raw, text io.Reader }

func (d *decoder) Read(p []byte) (int, error) {
	if d.text == nil {
		buffered := bufio.NewReaderSize(d.raw, 16)
		head, err := buffered.Peek(2)
		if len(head) == 0 {
			return 0, err
		}
		if len(head) == 2 && (head[0] >= 0xEF || head[0] == 0) {
			head, _ = buffered.Peek(4) // a shorter input is judged on what there is
		}
		d.text = buffered
		if wide := wideEncoding(head); wide != nil {
			d.text = wide.NewDecoder().Reader(buffered)
		} else if bytes.HasPrefix(head, []byte(bom)) {
			_, _ = buffered.Discard(len(bom)) // these bytes are buffered
		}
	}
	return d.text.Read(p)
}

func wideEncoding(head []byte) encoding.Encoding {
	switch s := string(head); {
	case len(s) < 2:
		return nil
	case s == "\xff\xfe\x00\x00" || s == "\x00\x00\xfe\xff":
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case s[:2] == "\xff\xfe" || s[0] != 0 && s[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case s[:2] == "\xfe\xff" || s[0] == 0 && s[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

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
