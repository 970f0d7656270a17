package prose

import (
	"encoding/binary"
	"strings"
	"unicode/utf8"
)

// Visible returns text as a reader sees it: without zero-width, directional
// and control characters, with plain spaces and "\n" line ends, and with
// full-width Latin letters and split Hangul syllables in their usual form.
func Visible(text string) string {
	for i := 0; i < len(text); {
		if i+8 <= len(text) && allPrintable(text[i:i+8]) {
			i += 8
			continue
		}
		if c := text[i]; (' ' <= c && c < 0x7f) || c == '\n' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if plain(r) != r || r == utf8.RuneError || isLeadingJamo(r) {
			return rewrite(text, i)
		}
		i += size
	}
	return text
}

// allPrintable reports whether eight bytes are all from space to tilde.
func allPrintable(s string) bool {
	const ones = 0x0101010101010101
	word := binary.LittleEndian.Uint64([]byte(s))
	return (word|(word+ones)|(word-' '*ones))&(0x80*ones) == 0
}

func rewrite(text string, from int) string {
	var out strings.Builder
	out.Grow(len(text))
	out.WriteString(text[:from])
	for text = text[from:]; text != ""; {
		r, size := utf8.DecodeRuneInString(text)
		if isLeadingJamo(r) {
			r, size = compose(r, text)
		} else if strings.HasPrefix(text, "\r\n") {
			size++
		}
		r = plain(r)
		if r != hidden {
			out.WriteRune(r)
		}
		text = text[size:]
	}
	return out.String()
}

const hidden = -1

func plain(r rune) rune {
	switch {
	case 0xAC00 <= r && r <= 0xD7A3:
		return r
	case r == '\r', r == '\n', r == '\v', r == '\f', r == 0x85, r == 0x2028, r == 0x2029:
		return '\n'
	case r == '\t', r == 0xA0, 0x2000 <= r && r <= 0x200A, r == 0x202F, r == 0x205F, r == 0x3000, r == 0x2800,
		r == 0x3164:
		return ' '
	case r < ' ', 0x7F <= r && r < 0xA0, r == 0xAD, r == 0x34F, r == 0x61C, r == 0x180E, r == 0xFEFF,
		0x200B <= r && r <= 0x200F, 0x202A <= r && r <= 0x202E, 0x2060 <= r && r <= 0x206F,
		0xE0000 <= r && r <= 0xE007F:
		return hidden
	case 0xFF01 <= r && r <= 0xFF5E:
		return r - 0xFF01 + '!'
	}
	return r
}

func isLeadingJamo(r rune) bool { return 0x1100 <= r && r <= 0x1112 }

// compose joins the letters of a Hangul syllable, which macOS keeps apart.
func compose(lead rune, text string) (syllable rune, size int) {
	const width = 3 // bytes in a letter
	vowel, _ := utf8.DecodeRuneInString(text[width:])
	if vowel < 0x1161 || vowel > 0x1175 {
		return lead, width
	}
	syllable = 0xAC00 + ((lead-0x1100)*21+vowel-0x1161)*28
	if tail, _ := utf8.DecodeRuneInString(text[2*width:]); 0x11A8 <= tail && tail <= 0x11C2 {
		return syllable + tail - 0x11A7, 3 * width
	}
	return syllable, 2 * width
}
