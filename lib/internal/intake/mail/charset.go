package mail

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
)

// toUTF8 decodes text. A label that is missing, unknown or plainly wrong gives
// way to what the bytes look like.
func toUTF8(data []byte, charset string) string {
	charset = strings.ToLower(strings.TrimSpace(charset))
	switch charset {
	case "utf-7", "unicode-1-1-utf-7":
		data, charset = fromUTF7(data), ""
	case "iso-2022-kr":
		data, charset = fromISO2022KR(data), "euc-kr"
	}
	if enc := lookUp(charset); enc != nil {
		decoded, _, err := transform.Bytes(unicode.BOMOverride(enc.NewDecoder()), data)
		_, singleByte := enc.(*charmap.Charmap)
		doubtful := singleByte || bytes.ContainsRune(decoded, utf8.RuneError)
		if err == nil && (!doubtful || !utf8.Valid(data)) {
			data = decoded
		}
	}
	return string(bytes.TrimPrefix(jsonl.Mend(data), []byte("\uFEFF")))
}

// lookUp returns nil for UTF-8 and ASCII too, since senders claim those by default.
func lookUp(charset string) encoding.Encoding {
	switch charset {
	case "", "utf-8", "utf8", "us-ascii", "ascii", "ansi_x3.4-1968":
		return nil
	case "cp949", "ms949", "uhc", "euckr", "ks_c_5601", "x-windows-949":
		return korean.EUCKR
	case "cp932":
		charset = "shift_jis"
	case "cp936":
		charset = "gbk"
	case "cp950":
		charset = "big5"
	case "hz-gb-2312":
		return simplifiedchinese.HZGB2312
	case "cp437", "ibm437":
		return charmap.CodePage437
	case "cp850", "ibm850":
		return charmap.CodePage850
	case "cp852", "ibm852":
		return charmap.CodePage852
	case "utf-16":
		charset = "utf-16be" // unless a byte-order mark says otherwise
	}
	enc, err := htmlindex.Get(charset)
	if err != nil || enc == encoding.Replacement {
		return nil
	}
	return enc
}

// fromUTF7 reads the charset of Exchange's delivery reports.
func fromUTF7(data []byte) (out []byte) {
	utf16 := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder()
	for {
		before, after, found := bytes.Cut(data, []byte("+"))
		if out = append(out, before...); !found {
			return out
		}
		data = bytes.TrimLeftFunc(after, func(r rune) bool {
			_, ok := sextet(byte(r))
			return ok && r < utf8.RuneSelf
		})
		if run := after[:len(after)-len(data)]; len(run) == 0 {
			out = append(out, '+')
		} else {
			text, _ := utf16.Bytes(decodeBase64(run)) // it replaces what it cannot read
			out = append(out, text...)
		}
		data = bytes.TrimPrefix(data, []byte("-"))
	}
}

// fromISO2022KR turns seven-bit Korean into EUC-KR.
func fromISO2022KR(data []byte) (out []byte) {
	const shiftOut, shiftIn = 0x0e, 0x0f
	shifted := false
	for _, c := range bytes.ReplaceAll(data, []byte("\x1b$)C"), nil) {
		switch {
		case c == shiftOut || c == shiftIn:
			shifted = c == shiftOut
		case shifted && c > ' ':
			out = append(out, c|0x80)
		default:
			out = append(out, c)
		}
	}
	return out
}

// metaCharset finds the charset that an HTML document claims for itself.
func metaCharset(data []byte) string {
	_, after, _ := strings.Cut(strings.ToLower(string(data[:min(len(data), 2048)])), "charset=")
	after = strings.TrimLeft(after, `"' `)
	charset := after[:max(strings.IndexAny(after, `"'; />`), 0)]
	if strings.HasPrefix(charset, "utf-16") { // it could not have been read if that were true
		return ""
	}
	return charset
}
