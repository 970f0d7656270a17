package dates

import (
	"strings"
	"sync"

	"github.com/judge/judge/lib/internal/language/lex"
)

// hasCue reports whether s could name a day. Most messages do not, so this
// search, which allocates nothing, is all that they cost.
func hasCue(s string) bool {
	common := false // "may", "sat" and their like count only beside a number
	heads := cueHeads()
	for i := heads.next(s, 0); i >= 0; i = heads.next(s, i+1) {
		end := i + letters(s[i:])
		sure, weak := wordCue(s[:i], s[i:end], s[end:])
		if sure {
			return true
		}
		common = common || weak
	}
	for i := skipWords(s, 0); i < len(s); i = skipWords(s, i+1) {
		switch c := s[i]; {
		case lex.IsDigit(c):
			for i+1 < len(s) && lex.IsDigit(s[i+1]) {
				i++
			}
			if common || numberCue(s[i+1:]) {
				return true
			}
		case c >= 0xEA && i+2 < len(s): // Hangul takes three bytes
			r := rune(c&0x0F)<<12 | rune(s[i+1]&0x3F)<<6 | rune(s[i+2]&0x3F)
			i += 2
			if koreanCue(r, s[i+1:]) {
				return true
			}
		}
	}
	return false
}

// cueHeads finds how cue words start. It spares most words a look-up.
var cueHeads = sync.OnceValue(func() *prefilter {
	return newPrefilter(strings.Fields("jan jun jul feb for mar may mon mor min apr aug aft " +
		"sep sat sun oct nov dec day tue thu tod tom ton tmr tmw wed wee yes yea fri eve eod hou hr hrs"))
})

// wordCue judges a word by itself and the text on either side.
func wordCue(before, word, rest string) (sure, weak bool) {
	var buffer [len("fortnights")]byte
	if len(word) > len(buffer) {
		return false, false
	}
	lower := buffer[:len(word)]
	for i := range lower {
		lower[i] = word[i] | 0x20
	}
	mayEndHoliday := string(lower) == "eve" || string(lower) == "day"
	if mayEndHoliday && lex.HasAnySuffix(trimSpaces(before), "mas", "MAS", "r's", "R'S", "r’s", "ears") {
		return true, false
	}
	switch e := lexicon().lookUp(string(lower)); e.kind {
	case monthName, weekdayName:
		return !e.common || word[0] < 'a', true
	case dayName:
		return true, false
	case dayPart:
		return lex.HasAnySuffix(trimSpaces(before), "this", "This", "THIS"), false
	case unit:
		return followsIn(before) || lex.HasAnyPrefix(skipSpaces(rest), "from", "later", "after", "ago"), false
	}
	return false, false
}

// followsIn reports whether s ends with "in" and one or two words or numbers.
func followsIn(s string) bool {
	for words := 0; words < 3 && s != ""; {
		end := len(s)
		start := end
		belongs := lex.IsLetter
		if lex.IsDigit(s[end-1]) {
			belongs = lex.IsDigit
		}
		for start > 0 && belongs(s[start-1]) {
			start--
		}
		if words > 0 && end-start == 2 && strings.EqualFold(s[start:], "in") {
			return true
		}
		words += score(start < end, 1)
		s = s[:min(start, end-1)]
	}
	return false
}

// numberCue looks at what follows a run of digits.
func numberCue(rest string) bool {
	if len(rest) < 2 {
		return false
	}
	switch rest[0] {
	case '/', '-':
		return lex.IsDigit(rest[1])
	case '.': // 14.01.2027, 2027. 1. 14 and 1.14(목), but no price
		after := skipSpaces(rest[1:])
		tail := strings.TrimLeft(after, "0123456789")
		return len(tail) < len(after) && lex.HasAnyPrefix(tail, ".", "(", " (")
	}
	isOrdinal := isOrdinalSuffix(rest[:2]) && (len(rest) == 2 || !lex.IsLetter(rest[2]))
	return isOrdinal || lex.HasAnyPrefix(skipSpaces(rest), "일", "월")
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
		return lex.HasAnyPrefix(rest, "레", "래")
	case '글':
		return strings.HasPrefix(rest, "피")
	case '어', '그':
		return lex.HasAnyPrefix(rest, "제", "저께")
	case '이':
		return strings.HasPrefix(rest, "따")
	case '주':
		return lex.HasAnyPrefix(skipSpaces(rest), "후", "뒤", "월", "화", "수", "목", "금", "토", "일")
	case '일', '달', '월', '년', '간', '분', '틀', '흘', '루':
		return lex.HasAnyPrefix(skipSpaces(rest), "후", "뒤")
	}
	return '０' <= r && r <= '９'
}

func trimSpaces(s string) string { return strings.TrimRight(s, " \u00a0") }

func skipSpaces(s string) string {
	for {
		rest := strings.TrimPrefix(strings.TrimPrefix(s, " "), "\u00a0")
		if len(rest) == len(s) {
			return s
		}
		s = rest
	}
}

func isOrdinalSuffix(s string) bool {
	return len(s) == 2 && (strings.EqualFold(s, "th") || strings.EqualFold(s, "st") ||
		strings.EqualFold(s, "nd") || strings.EqualFold(s, "rd"))
}
