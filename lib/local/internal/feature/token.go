package feature

import (
	"strings"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/lex"
)

// A token is a word, a number or a mark.
type token struct {
	word         uint64 // itself, in lower case
	stem         uint64 // without its ending
	part         uint64 // its part of speech, or failing that its shape
	topics       topics
	functionWord bool // a word of grammar
	opens        bool // a phrase may start with it
	pause        bool // a clause may start after it
}

// The constants of the hashes: 2^64 over the golden ratio, and those of FNV-1a.
const (
	golden = 0x9E3779B97F4A7C15
	prime  = 0x100000001B3
	seed   = 0xCBF29CE484222325
)

// The shapes of tokens that have no part of speech.
const (
	shapeWord uint64 = iota + 1
	shapePlural
	shapePast
	shapeIng
	shapeLy
	shapeName
	shapeNumber
	shapeLongNumber
	shapeClock
	shapeOrdinal
	shapeDate
	shapeMoney
	shapePercent
	shapeCode
	shapeLink
	shapeAddress
	shapeMention
	shapeSymbol
	shapeEdge // before the first token and after the last
)

// hashString hashes a word eight bytes at a time, ignoring the case of ASCII.
// Trained weights are stored under these hashes, so they cannot change.
func hashString(s string) uint64 {
	const lowerCase = 0x2020202020202020
	h := uint64(len(s))
	for ; len(s) > 8; s = s[8:] {
		h = join(h, four(s)|four(s[4:])<<32|lowerCase)
	}
	switch n := len(s); {
	case n >= 4:
		return join(h, four(s)|four(s[n-4:])<<32|lowerCase)
	case n > 0:
		return join(h, uint64(s[0])|uint64(s[n/2])<<8|uint64(s[n-1])<<16|lowerCase)
	}
	return h
}

func four(s string) uint64 {
	_ = s[3]
	return uint64(uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24)
}

// join hashes two hashes in order.
func join(a, b uint64) uint64 {
	h := (a ^ a>>29 + b*prime) * golden
	return h ^ h>>32
}

// shortestStem is the length in bytes of a word that is too short to have an ending.
const shortestStem = 3

// stemOf hashes a word without its English ending, and says which that was.
func stemOf(word string) (stem, shape uint64) {
	n := len(word)
	shape = shapeWord
	at := func(back int) byte { return word[n-back] | 0x20 }
	if n <= shortestStem {
		return hashString(word) + 1, shape
	}
	switch {
	case at(1) == 's' && at(2) == '\'':
		n -= 2
	case at(1) == 's' && at(2) != 's' && at(2) != 'u':
		n--
		shape = shapePlural
	case n > 4 && at(1) == 'y' && at(2) == 'l' && at(3) != 'p':
		n -= 2
		shape = shapeLy
	case at(1) == 'd' && at(2) == 'e' && at(3) != 'e':
		n -= 2
		shape = shapePast
	}
	if n > 5 && at(1) == 'g' && at(2) == 'n' && at(3) == 'i' {
		n -= 3
		shape = shapeIng
	}
	for n > shortestStem && (at(1) == 'e' || at(1) == 'i' || at(1) == 'y' || at(1) == at(2)) {
		n--
	}
	return hashString(word[:n]) + 1, shape
}

// isSyllable reports whether r is written without spaces between its words'
// parts: Hangul, kana and ideographs.
func isSyllable(r rune) bool { return isKorean(r) || (0x3040 <= r && r < 0xA000) }

// isKorean reports whether r is a Hangul syllable or a lone letter, as in ㅋㅋ.
func isKorean(r rune) bool { return lex.IsHangul(r) || ('ㄱ' <= r && r <= 'ㅣ') }

// isAlphabetic reports whether r is a letter beyond ASCII, of an alphabet.
func isAlphabetic(r rune) bool { return 0xC0 <= r && r < 0x2000 && r != '×' && r != '÷' }

// scan reads the token at the start of s, and returns its length.
func (r *Reader) scan(s string) int {
	c := s[0]
	switch {
	case lex.IsLetter(c):
		return r.scanWord(s)
	case lex.IsDigit(c):
		return r.scanNumber(s)
	case c < utf8.RuneSelf:
		return r.scanMark(s)
	}
	first, size := utf8.DecodeRuneInString(s)
	switch {
	case isSyllable(first):
		return r.scanSyllables(s)
	case isAlphabetic(first):
		return r.scanWord(s)
	case first == '£' || first == '€' || first == '₩' || first == '₹' || first == '¥':
		r.push(token{word: shapeMoney, part: shapeMoney, topics: topicMoney})
	case first == '–' || first == '—' || first == '…':
		r.push(token{word: '-' << 8, part: '-' << 8, pause: true})
	case first == 0x200C || first == 0x200D: // a joiner
	case first < 0x2018 || (first > 0x201F && first != 0xFE0F): // not a quotation mark
		r.push(token{word: uint64(first) << 8, part: shapeSymbol, pause: true})
	}
	return size
}

func (r *Reader) scanWord(s string) int {
	n, ascii := wordEnd(s)
	if n+1 < len(s) && s[n+1] != ' ' {
		if size := r.scanLink(s, n); size > 0 {
			return size
		}
	}
	word := s[:n]
	if !ascii {
		word = strings.ReplaceAll(word, "’", "'")
	}
	hash := hashString(word)
	capital := word[0] < 'a'
	w := &r.recent[(hash+uint64(word[0]))%uint64(len(r.recent))]
	if w.word != hash || w.capital != capital {
		w.token = token{word: hash}
		w.capital = capital
		r.lexicon.describe(w, word)
	}
	r.tokens = append(r.tokens, w.token)
	r.words += int(w.words)
	r.known += int(w.known)
	r.foreign += int(w.foreign)
	return n
}

// A knownWord is a token as the lexicon described it, and what it adds to the
// counts that tell the language.
type knownWord struct {
	token
	capital               bool
	words, known, foreign uint8
}

func (l *lexicon) describe(w *knownWord, word string) {
	stem, shape := stemOf(word)
	exact := l.sense(w.word)
	root := l.sense(stem)
	w.stem = stem
	w.topics = exact.topics.union(root.topics)
	w.opens = root.opens
	switch {
	case exact.part != 0:
		w.part = uint64(exact.part)
		w.functionWord = uint64(exact.part) != l.past
	case root.part != 0:
		w.part = uint64(root.part) + shape
	case w.capital && w.topics.empty():
		w.part = shapeName
	default:
		w.part = shape
	}
	if shape == shapePast || w.part == l.past {
		w.topics = w.topics.union(topicPast)
	}
	w.pause = w.part == l.and || w.part == l.but || w.part == l.so

	w.words = 1
	w.known = 0
	w.foreign = 0
	switch {
	case w.part == l.foreign, !lex.IsLetter(word[0]):
		w.foreign = 1
	case exact.part|root.part != 0 || !w.topics.empty():
		w.known = 1
	case w.part == shapeName:
		w.words = 0
	case strings.ContainsFunc(word, isAlphabetic):
		w.foreign = 1
	}
}

// wordEnd finds the end of a word, which may hold apostrophes.
func wordEnd(s string) (n int, ascii bool) {
	ascii = true
	for n < len(s) {
		for n < len(s)-1 && lex.IsLetter(s[n]) {
			n++
		}
		c := s[n]
		innerApostrophe := c == '\'' && n+1 < len(s) && lex.IsLetter(s[n+1])
		if lex.IsLetter(c) || innerApostrophe {
			n++
			continue
		}
		if c < utf8.RuneSelf {
			break
		}
		r, size := utf8.DecodeRuneInString(s[n:])
		curlyApostrophe := r == '’' && n+size < len(s) && lex.IsLetter(s[n+size])
		if !isAlphabetic(r) && !curlyApostrophe {
			break
		}
		n += size
		ascii = false
	}
	return n, ascii
}

// scanLink reads a link or mail address whose first word ends at n, if that is
// what s starts with.
func (r *Reader) scanLink(s string, n int) int {
	var shape uint64
	switch {
	case strings.HasPrefix(s[n:], "://"), s[n] == '.' && s[:n] == "www":
		shape = shapeLink
	case s[n] == '@' && !r.sender:
		shape = shapeAddress
	default:
		return 0
	}
	r.push(token{word: shape, part: shape})
	r.shape.Links++
	for n < len(s) && s[n] > ' ' {
		n++
	}
	return n
}

func (r *Reader) scanNumber(s string) int {
	n := 0
	marks := byte(0)
	for ; n < len(s); n++ {
		if c := s[n]; !lex.IsDigit(c) {
			separator := c == ':' || c == '/' || c == '.' || c == ',' || c == '-'
			digitFollows := n+1 < len(s) && lex.IsDigit(s[n+1])
			if !separator || !digitFollows {
				break
			}
			marks = c
		}
	}
	digits := n
	for n < len(s) && (lex.IsLetter(s[n]) || lex.IsDigit(s[n]) || s[n] == '%') {
		n++
	}
	shape, set := numberShape(digits, marks, s[digits:n], s[n:])
	r.push(token{word: shape, part: shape, topics: set})
	return n
}

// numberShape tells times, dates and amounts apart, by the length of the
// number, the last mark in it, the letters joined to it and what follows.
func numberShape(length int, mark byte, unit, rest string) (shape uint64, set topics) {
	is := func(units ...string) bool {
		for _, u := range units {
			if strings.EqualFold(unit, u) {
				return true
			}
		}
		return false
	}
	rest = strings.TrimPrefix(rest, " ")
	koreanHour := strings.HasPrefix(rest, "시") && !strings.HasPrefix(rest, "시간")
	switch {
	case mark == ':', is("am", "pm", "ish"), koreanHour, startsWithMeridiem(rest):
		return shapeClock, topicClock
	case is("st", "nd", "rd", "th"):
		return shapeOrdinal, topicDate
	case mark == '/', mark == '-' && length == len("2006-01-02"), strings.HasPrefix(rest, "일"),
		strings.HasPrefix(rest, "월"):
		return shapeDate, topicDate
	case unit == "%":
		return shapePercent, set
	case unit != "":
		return shapeCode, set
	case strings.HasPrefix(rest, "원"), strings.HasPrefix(rest, "만원"):
		return shapeMoney, topicMoney
	case length > 2:
		return shapeLongNumber, set
	}
	return shapeNumber, set
}

// startsWithMeridiem reports whether s starts with the word am, pm, a.m or p.m.
func startsWithMeridiem(s string) bool {
	if len(s) < 2 || !strings.ContainsRune("aApP", rune(s[0])) {
		return false
	}
	wordEnds := len(s) == 2 || !lex.IsLetter(s[2])
	return strings.HasPrefix(s[1:], ".m") || (wordEnds && (s[1] == 'm' || s[1] == 'M'))
}

func (r *Reader) scanMark(s string) int {
	c := s[0]
	n := 1
	for n < len(s) && s[n] == c {
		n++
	}
	t := token{word: uint64(c) << 8, part: uint64(c) << 8}
	if last := len(r.tokens) - 1; last >= 0 && r.tokens[last].word == t.word {
		return n // a rule, such as "* * *"
	}
	switch c {
	case '"', '\'':
		return n
	case '$':
		t = token{word: shapeMoney, part: shapeMoney, topics: topicMoney}
	case '?':
		t.topics = topicQuestion
		t.pause = true
	case '@':
		if n < len(s) && lex.IsLetter(s[n]) && !r.sender {
			size, _ := wordEnd(s[n:])
			n += size
			t = token{word: shapeMention, part: shapeMention, pause: true}
		}
	case '-':
		if n == 1 && len(s) > 1 && lex.IsLetter(s[1]) && len(r.tokens) > 0 {
			return n // a hyphen
		}
		t.pause = true
	case ',', ';', ':', '(', ')', '.', '!', '*', ']', '|':
		t.pause = true
	}
	r.push(t)
	return n
}
