package dates

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A token is a word, a number or a mark.
type token struct {
	entry
	text       string // in lower case
	start, end int    // in the sentence
	glued      bool   // no space comes before it
}

// is reports whether the token is one of the space-separated words.
func (t *token) is(words string) bool { return among(t.text, words) }

// within reports whether the token has this kind and a value from lo to hi.
func (t *token) within(k kind, lo, hi int) bool { return t.kind == k && lo <= t.n && t.n <= hi }

// small reports whether the token is one or two digits, from lo to hi.
func (t *token) small(lo, hi int) bool { return len(t.text) <= 2 && t.within(numeral, lo, hi) }

func (t *token) isYear() bool { return len(t.text) == 4 && t.within(numeral, 1900, 2199) }

func (t *token) isNumber() bool { return t.kind == numeral || t.kind == spelled }

func (t *token) isKorean() bool { return t.text != "" && t.text[0]-0xEA <= 0xED-0xEA && t.kind != mark }

func among(s, words string) bool {
	if s == "" {
		return false
	}
	for i := range len(words) - len(s) + 1 {
		if words[i] != s[0] {
			continue
		}
		if end := i + len(s); (i == 0 || words[i-1] == ' ') && (end == len(words) || words[end] == ' ') && words[i:end] == s {
			return true
		}
	}
	return false
}

// plain replaces the typographic and full-width forms that the grammar reads,
// drops invisible characters, and makes each run of spaces one.
func plain(s string) string {
	if isTidy(s) {
		return s
	}
	spaced := false
	return strings.Map(func(r rune) rune {
		repeated := spaced
		spaced = r == ' ' || r == '\t' || r >= utf8.RuneSelf && unicode.IsSpace(r)
		switch {
		case spaced && repeated:
			return -1
		case spaced:
			return ' '
		case r < utf8.RuneSelf:
			return r
		case '！' <= r && r <= '～':
			return r - '！' + '!'
		case '‐' <= r && r <= '―', r == '−':
			return '-'
		case r == '∼', r == '〜':
			return '~'
		case r == '’', r == '‘':
			return '\''
		case unicode.Is(unicode.Cf, r):
			return -1
		}
		return r
	}, s)
}

// tokenize appends the tokens of a plain sentence, in lower case, to list.
func tokenize(list []token, s string) []token {
	words, glued := lexicon(), false
	for i := 0; i < len(s); {
		if s[i] <= ' ' {
			i, glued = i+1, false
			continue
		}
		e, size := scan(words, s[i:])
		list = append(list, token{})
		t := &list[len(list)-1]
		t.entry, t.text, t.start, t.end, t.glued = e, s[i:i+size], i, i+size, glued
		switch {
		case e.kind == spelled, e.kind == ordinal:
			list = joinTens(list)
		case e.kind == numeral && !isDigit(s[i]):
			t.text = "#" // 십오 passes for a number of two digits
		}
		i += size
		glued = i == len(s) || s[i] != ' '
		i += score(!glued, 1)
	}
	return list
}

// scan reads the token that s starts with.
func scan(words *vocabulary, s string) (e entry, size int) {
	size = letters(s)
	switch {
	case size == 0 && isDigit(s[0]):
		return scanNumber(s)
	case size == 0:
		r, width := utf8.DecodeRuneInString(s)
		if isHangul(r) {
			return scanKorean(words, s)
		}
		if !unicode.IsLetter(r) {
			return entry{kind: mark}, width
		}
	case size < len(s) && s[size] != ' ' && hasAnyPrefix(s, "http://", "https://", "www."):
		return entry{kind: word}, runLength(s, func(r rune) bool { return r > ' ' })
	}
	if size < len(s) && s[size] >= utf8.RuneSelf {
		size += runLength(s[size:], func(r rune) bool { return unicode.IsLetter(r) && !isHangul(r) })
	}
	e = words.lookUp(s[:size])
	e.kind = max(e.kind, word)
	return e, size
}

func runLength(s string, belongs func(rune) bool) int {
	for i, r := range s {
		if !belongs(r) {
			return i
		}
	}
	return len(s)
}

func scanNumber(s string) (e entry, size int) {
	e.kind = numeral
	for ; size < len(s) && isDigit(s[size]); size++ {
		e.n = min(e.n*10+int(s[size]-'0'), 1e8)
	}
	if rest := s[size:]; letters(rest) == 2 && isOrdinalSuffix(rest[:2]) {
		e.kind, size = ordinal, size+2
	}
	return e, size
}

// scanKorean takes the longest known word, since Korean joins particles and
// counters to it, or else all that is left of the run.
func scanKorean(words *vocabulary, s string) (e entry, size int) {
	const syllable = len("가")
	if n, size := sinoNumber(s); size > 0 {
		return entry{kind: numeral, n: n}, size
	}
	for size := runLength(s[:min(len(s), longestKorean)], isHangul); size > 0; size -= syllable {
		if e := words.lookUp(s[:size]); e.kind != none {
			return e, size
		}
	}
	return entry{kind: word}, runLength(s, isHangul)
}

// sinoNumber reads a number from 십 to 오십구 that is followed by 일, 월 or 분.
// Smaller ones are too often other words.
func sinoNumber(s string) (n, size int) {
	const digits, syllable = "일이삼사오육칠팔구", len("십")
	digit := func(s string) int {
		if i := strings.Index(digits, s[:min(len(s), syllable)]); len(s) >= syllable && i >= 0 && i%syllable == 0 {
			return i/syllable + 1
		}
		return 0
	}
	if n = digit(s); n > 0 {
		size = syllable
	}
	if !strings.HasPrefix(s[size:], "십") {
		return 0, 0
	}
	n, size = max(n, 1)*10, size+syllable
	if ones := digit(s[size:]); ones > 0 && hasAnyPrefix(s[size+syllable:], "일", "월", "분") {
		return n + ones, size + syllable
	}
	if hasAnyPrefix(s[size:], "일", "월", "분") {
		return n, size
	}
	return 0, 0
}

// joinTens makes one token of a "twenty-first" at the end of list.
func joinTens(list []token) []token {
	t, tens := list[len(list)-1], len(list)-2
	if tens > 0 && list[tens].text == "-" {
		tens--
	}
	if t.n > 9 || !isLetter(t.text[0]) || tens < 0 || !list[tens].within(spelled, 20, 50) || list[tens].n%10 != 0 {
		return list
	}
	t.n, t.start, t.glued = t.n+list[tens].n, list[tens].start, list[tens].glued
	return append(list[:tens], t)
}
