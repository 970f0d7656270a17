package prose

import (
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/judge/judge/lib/internal/language/lex"
)

// Visible returns text as a reader sees it: without zero-width, directional and
// control characters, with plain spaces and "\n" line ends, with full-width Latin
// letters in their usual form, and with letters composed (NFC). It keeps the
// joiners that shape an emoji or a word of Persian or Hindi.
func Visible(text string) string {
	mayCompose := false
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
		if plain(r) != r || r == utf8.RuneError {
			return norm.NFC.String(rewrite(text, i))
		}
		mayCompose = mayCompose || (r >= firstCombining && !lex.IsHangul(r))
		i += size
	}
	if mayCompose {
		return norm.NFC.String(text)
	}
	return text
}

// firstCombining is the lowest character that composition can change.
const firstCombining = 0x300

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
	for at := from; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		if strings.HasPrefix(text[at:], "\r\n") {
			size++
		}
		if r == nonJoiner || r == joiner {
			if shapes(r, text[:at], text[at+size:]) {
				out.WriteRune(r)
			}
		} else if seen := plain(r); seen != hidden {
			out.WriteRune(seen)
		}
		at += size
	}
	return out.String()
}

const (
	nonJoiner = 0x200C
	joiner    = 0x200D
)

// shapes reports whether a joiner changes how its neighbours are drawn. Anywhere
// else it only hides a word from a filter, or pads a preview.
func shapes(r rune, before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	const arabic, afterSinhala = 0x620, 0xE00 // with the scripts of India between
	if arabic <= last && last < afterSinhala {
		return true
	}
	const emojiStyle = 0xFE0F
	isEmoji := func(r rune) bool { return r != utf8.RuneError && r > joiner && unicode.IsSymbol(r) }
	return r == joiner && (isEmoji(last) || last == emojiStyle) && isEmoji(next)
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
