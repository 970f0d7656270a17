package feature

import (
	"strings"
	"unicode/utf8"
)

// A token is a word, a number or a mark.
type token struct {
	word   uint64 // itself, in lower case
	stem   uint64 // without its ending
	part   uint64 // its part of speech, or failing that its shape
	topics topics
	minor  bool // a word of grammar
	opens  bool // a phrase may start with it
	pause  bool // a clause may start after it
}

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

// stemOf hashes a word without its English ending, and says which that was.
func stemOf(word string) (stem, shape uint64) {
	n, shape := len(word), shapeWord
	at := func(back int) byte { return word[n-back] | 0x20 }
	switch {
	case n <= 3:
	case at(1) == 's' && at(2) == '\'':
		n -= 2
	case at(1) == 's' && at(2) != 's' && at(2) != 'u':
		n, shape = n-1, shapePlural
	case n > 4 && at(1) == 'y' && at(2) == 'l' && at(3) != 'p':
		n, shape = n-2, shapeLy
	case at(1) == 'd' && at(2) == 'e' && at(3) != 'e':
		n, shape = n-2, shapePast
	}
	if n > 5 && at(1) == 'g' && at(2) == 'n' && at(3) == 'i' {
		n, shape = n-3, shapeIng
	}
	for n > 3 && (at(1) == 'e' || at(1) == 'i' || at(1) == 'y' || at(1) == at(2)) {
		n--
	}
	return hashString(word[:n]) + 1, shape
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
func isDigit(c byte) bool  { return c-'0' < 10 }

// isSyllable reports whether r is written without spaces between its words'
// parts: Hangul, kana and ideographs.
func isSyllable(r rune) bool { return isHangul(r) || 0x3040 <= r && r < 0xA000 }

func isHangul(r rune) bool { return 0xAC00 <= r && r <= 0xD7A3 || 0x3131 <= r && r <= 0x3163 }

// isAlphabetic reports whether r is a letter beyond ASCII, of an alphabet.
func isAlphabetic(r rune) bool { return 0xC0 <= r && r < 0x2000 && r != '×' && r != '÷' }

// scan reads the token at the start of s, and returns its length.
func (r *Reader) scan(s string) int {
	c := s[0]
	switch {
	case isLetter(c):
		return r.scanWord(s)
	case isDigit(c):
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
	case first < 0x2018 || first > 0x201F && first != 0xFE0F: // not a quotation mark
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
	hash, capital := hashString(word), word[0] < 'a'
	w := &r.recent[(hash+uint64(word[0]))%uint64(len(r.recent))]
	if w.word != hash || w.capital != capital {
		w.token, w.capital = token{word: hash}, capital
		r.lexicon.describe(w, word)
	}
	r.tokens = append(r.tokens, w.token)
	r.words, r.known, r.foreign = r.words+int(w.words), r.known+int(w.known), r.foreign+int(w.foreign)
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
	exact, root := l.sense(w.word), l.sense(stem)
	w.stem, w.topics, w.opens = stem, exact.topics.with(root.topics), root.opens
	switch {
	case exact.part != 0:
		w.part, w.minor = uint64(exact.part), uint64(exact.part) != l.past
	case root.part != 0:
		w.part = uint64(root.part) + shape
	case w.capital && w.topics.empty():
		w.part = shapeName
	default:
		w.part = shape
	}
	if shape == shapePast || w.part == l.past {
		w.topics = w.topics.with(topicPast)
	}
	w.pause = w.part == l.and || w.part == l.but || w.part == l.so

	w.words, w.known, w.foreign = 1, 0, 0
	switch {
	case w.part == l.foreign, !isLetter(word[0]):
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
		for n < len(s)-1 && isLetter(s[n]) {
			n++
		}
		c := s[n]
		if isLetter(c) || c == '\'' && n+1 < len(s) && isLetter(s[n+1]) {
			n++
			continue
		}
		if c < utf8.RuneSelf {
			break
		}
		r, size := utf8.DecodeRuneInString(s[n:])
		if !isAlphabetic(r) && (r != '’' || n+size == len(s) || !isLetter(s[n+size])) {
			break
		}
		n, ascii = n+size, false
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
	n, marks := 0, byte(0)
	for ; n < len(s); n++ {
		if c := s[n]; !isDigit(c) {
			if c != ':' && c != '/' && c != '.' && c != ',' && c != '-' || n+1 == len(s) || !isDigit(s[n+1]) {
				break
			}
			marks = c
		}
	}
	digits := n
	for n < len(s) && (isLetter(s[n]) || isDigit(s[n]) || s[n] == '%') {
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
	switch {
	case mark == ':', is("am", "pm", "ish"), strings.HasPrefix(rest, "시") && !strings.HasPrefix(rest, "시간"),
		len(rest) > 1 && (rest[0]|0x20 == 'a' || rest[0]|0x20 == 'p') && (strings.HasPrefix(rest[1:], ".m") || rest[1]|0x20 == 'm' && (len(rest) == 2 || !isLetter(rest[2]))):
		return shapeClock, topicClock
	case is("st", "nd", "rd", "th"):
		return shapeOrdinal, topicDate
	case mark == '/', mark == '-' && length == len("2006-01-02"), strings.HasPrefix(rest, "일"), strings.HasPrefix(rest, "월"):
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

func (r *Reader) scanMark(s string) int {
	c, n := s[0], 1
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
		t.topics, t.pause = topicQuestion, true
	case '@':
		if n < len(s) && isLetter(s[n]) && !r.sender {
			size, _ := wordEnd(s[n:])
			n, t = n+size, token{word: shapeMention, part: shapeMention, pause: true}
		}
	case '-':
		if n == 1 && len(s) > 1 && isLetter(s[1]) && len(r.tokens) > 0 {
			return n // a hyphen
		}
		t.pause = true
	case ',', ';', ':', '(', ')', '.', '!', '*', ']', '|':
		t.pause = true
	}
	r.push(t)
	return n
}
