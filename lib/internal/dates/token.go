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
func (t token) is(words string) bool { return among(t.text, words) }

// within reports whether the token has this kind and a value from lo to hi.
func (t token) within(k kind, lo, hi int) bool { return t.kind == k && lo <= t.n && t.n <= hi }

// small reports whether the token is one or two digits, from lo to hi.
func (t token) small(lo, hi int) bool { return len(t.text) <= 2 && t.within(numeral, lo, hi) }

func (t token) isYear() bool { return len(t.text) == 4 && t.within(numeral, 1900, 2199) }

func (t token) isNumber() bool { return t.kind == numeral || t.kind == spelled }

func (t token) isKorean() bool { return t.kind != mark && t.text != "" && t.text[0] >= 0xEA }

func among(s, words string) bool {
	if s == "" {
		return false
	}
	for i := 0; i+len(s) <= len(words); i++ {
		end := i + len(s)
		if words[i] == s[0] && (i == 0 || words[i-1] == ' ') && (end == len(words) || words[end] == ' ') && words[i:end] == s {
			return true
		}
	}
	return false
}

// plain replaces the typographic and full-width forms that the grammar reads,
// drops invisible characters, and makes each run of spaces one.
func plain(s string) string {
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

// tokenize appends the tokens of a plain sentence to list.
func tokenize(list []token, s string) []token {
	glued := false
	for i := 0; i < len(s); {
		if s[i] <= ' ' {
			i, glued = i+1, false
			continue
		}
		t := scan(s[i:])
		t.start, t.end, t.glued = i, i+t.end, glued
		list = push(list, t)
		i, glued = t.end, true
	}
	return list
}

// scan reads the token that s starts with, and leaves its length in end.
func scan(s string) token {
	r, size := utf8.DecodeRuneInString(s)
	switch {
	case isDigit(s[0]):
		return scanNumber(s)
	case isHangul(r):
		return scanKorean(s)
	case !unicode.IsLetter(r):
		return token{entry: entry{kind: mark}, text: s[:size], end: size}
	}
	if (r == 'h' || r == 'w') && hasAnyPrefix(s, "http://", "https://", "www.") {
		return token{entry: entry{kind: word}, text: "http", end: runLength(s, func(r rune) bool { return r > ' ' })}
	}
	n := runLength(s, func(r rune) bool { return unicode.IsLetter(r) && !isHangul(r) })
	t := token{text: strings.ToLower(s[:n]), end: n}
	if t.entry = lexicon()[t.text]; t.kind == none {
		t.kind = word
	}
	return t
}

func runLength(s string, belongs func(rune) bool) int {
	for i, r := range s {
		if !belongs(r) {
			return i
		}
	}
	return len(s)
}

func scanNumber(s string) token {
	t := token{entry: entry{kind: numeral}}
	for ; t.end < len(s) && isDigit(s[t.end]); t.end++ {
		t.n = min(t.n*10+int(s[t.end]-'0'), 1e8)
	}
	if rest := s[t.end:]; len(rest) >= 2 && isOrdinalSuffix(rest[:2]) && (len(rest) == 2 || !isLetter(rest[2])) {
		t.kind, t.end = ordinal, t.end+2
	}
	t.text = s[:t.end]
	return t
}

// scanKorean takes the longest known word, since Korean joins particles and
// counters to it, or else all that is left of the run.
func scanKorean(s string) token {
	const syllable = len("가")
	run := runLength(s[:min(len(s), longestKorean)], isHangul)
	if n, size := sinoNumber(s); size > 0 {
		return token{entry: entry{kind: numeral, n: n}, text: "#", end: size}
	}
	for n := run; n > 0; n -= syllable {
		if e, ok := lexicon()[s[:n]]; ok {
			return token{entry: e, text: s[:n], end: n}
		}
	}
	run = runLength(s, isHangul)
	return token{entry: entry{kind: word}, text: s[:run], end: run}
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

// push appends t, or joins it to the tens before it, as in "twenty-first".
func push(list []token, t token) []token {
	tens := len(list) - 1
	if tens > 0 && list[tens].text == "-" {
		tens--
	}
	ones := t.within(spelled, 1, 9) || t.within(ordinal, 1, 9)
	if ones && isLetter(t.text[0]) && tens >= 0 && list[tens].within(spelled, 20, 50) && list[tens].n%10 == 0 {
		t.n, t.start, t.glued = t.n+list[tens].n, list[tens].start, list[tens].glued
		list = list[:tens]
	}
	return append(list, t)
}
