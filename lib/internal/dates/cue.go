package dates

import (
	"strings"
	"unicode/utf8"
)

// hasCue reports whether s could name a day. Most messages do not, so this one
// pass, which allocates nothing, is all that they cost.
func hasCue(s string) bool {
	var (
		digits, common bool // "may", "sat" and their like count only beside a number
		sinceIn        = 9  // words since "in"
	)
	for i := 0; i < len(s); {
		switch c := s[i]; {
		case isLetter(c):
			start, head := i, uint32(0)
			for ; i < len(s) && isLetter(s[i]); i++ {
				if i-start < 3 {
					head = head<<8 | uint32(s[i]|0x20)
				}
			}
			if sinceIn++; head == 'i'<<8|'n' {
				sinceIn = 0
			}
			if couldBeCue(head) {
				sure, weak := wordCue(s[:start], s[start:i], s[i:], sinceIn == 2 || sinceIn == 3)
				if sure {
					return true
				}
				common = common || weak
			}
		case isDigit(c):
			for digits = true; i < len(s) && isDigit(s[i]); {
				i++
			}
			if sinceIn++; numberCue(s[i:]) {
				return true
			}
		case c >= utf8.RuneSelf:
			if i++; c < 0xEA || c > 0xEF || i+2 > len(s) {
				continue
			}
			r := rune(c&0x0F)<<12 | rune(s[i]&0x3F)<<6 | rune(s[i+1]&0x3F) // Hangul takes three bytes
			if i += 2; koreanCue(r, s[i:]) {
				return true
			}
		default:
			i++
		}
	}
	return digits && common
}

// cueHeads lists how cue words start. It spares most words a look-up.
const cueHeads = "jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun " +
	"tod tom ton tmr tmw yes mor aft eve day wee for yea hou hr  hrs min eod "

// headFilter has a bit for the third letter of each cue word, by its first two.
var headFilter = func() (filter [32][32]uint32) {
	for i := 0; i < len(cueHeads); i += 4 {
		filter[cueHeads[i]&31][cueHeads[i+1]&31] |= 1 << (cueHeads[i+2] & 31)
	}
	return filter
}()

func couldBeCue(head uint32) bool {
	if head < 1<<16 {
		head <<= 8
	}
	return headFilter[head>>16&31][head>>8&31]&(1<<(head&31)) != 0
}

// wordCue judges a word by itself and the text on either side.
func wordCue(before, word, rest string, afterIn bool) (sure, weak bool) {
	var lower [len("fortnights")]byte
	if len(word) > len(lower) {
		return false, false
	}
	for i := range len(word) {
		lower[i] = word[i] | 0x20
	}
	before = strings.TrimRight(before, " \u00a0")
	if eve := string(lower[:len(word)]); eve == "eve" || eve == "day" {
		if hasAnySuffix(before, "mas", "MAS", "r's", "R'S", "r’s", "ears") {
			return true, false
		}
	}
	switch e := lexicon()[string(lower[:len(word)])]; e.kind {
	case monthName, weekdayName:
		return !e.common || word[0] < 'a', true
	case dayName:
		return true, false
	case dayPart:
		return hasAnySuffix(before, "this", "This", "THIS"), false
	case unit:
		return afterIn || hasAnyPrefix(skipSpaces(rest), "from", "later", "after", "ago"), false
	}
	return false, false
}

// numberCue looks at what follows a run of digits.
func numberCue(rest string) bool {
	if len(rest) < 2 {
		return false
	}
	switch rest[0] {
	case '/', '-':
		return isDigit(rest[1])
	case '.': // 14.01.2027, 2027. 1. 14 and 1.14(목), but no price
		after := skipSpaces(rest[1:])
		tail := strings.TrimLeft(after, "0123456789")
		return len(tail) < len(after) && hasAnyPrefix(tail, ".", "(", " (")
	}
	return isOrdinalSuffix(rest[:2]) && (len(rest) == 2 || !isLetter(rest[2])) || hasAnyPrefix(skipSpaces(rest), "일", "월")
}

func koreanCue(r rune, rest string) bool {
	switch r {
	case '낼', '욜', '／':
		return true
	case '요', '내', '금', '명', '십':
		return strings.HasPrefix(rest, "일")
	case '오':
		return strings.HasPrefix(rest, "늘")
	case '모':
		return hasAnyPrefix(rest, "레", "래")
	case '글':
		return strings.HasPrefix(rest, "피")
	case '어', '그':
		return hasAnyPrefix(rest, "제", "저께")
	case '이':
		return strings.HasPrefix(rest, "따")
	case '주':
		return hasAnyPrefix(skipSpaces(rest), "후", "뒤", "월", "화", "수", "목", "금", "토", "일")
	case '일', '달', '월', '년', '간', '분', '틀', '흘', '루':
		return hasAnyPrefix(skipSpaces(rest), "후", "뒤")
	}
	return '０' <= r && r <= '９'
}

func skipSpaces(s string) string {
	for {
		rest := strings.TrimPrefix(strings.TrimPrefix(s, " "), "\u00a0")
		if len(rest) == len(s) {
			return s
		}
		s = rest
	}
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}

func hasAnySuffix(s string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(s, suffix) {
			return true
		}
	}
	return false
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func isDigit(c byte) bool { return c-'0' < 10 }

func isHangul(r rune) bool { return '가' <= r && r <= '힣' }

func isOrdinalSuffix(s string) bool {
	return len(s) == 2 && (strings.EqualFold(s, "th") || strings.EqualFold(s, "st") ||
		strings.EqualFold(s, "nd") || strings.EqualFold(s, "rd"))
}
