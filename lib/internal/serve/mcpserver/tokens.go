package mcpserver

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/lex"
)

// Costs are in twentieths of a token. They were fitted to be no less than what three
// real tokenizers count, for prose in many languages and for random text.
const (
	token = 20

	firstLetter    = token
	nextLetter     = 8
	afterConsonant = 8 // added for a consonant: words have fewer such pairs than noise has
	inLongRun      = 5 // added for each letter past longestWord
	firstDigit     = token
	nextDigit      = 11
	space          = 4
	nextMark       = 7 // in JSON's own runs, such as ":"
)

// longestWord is the most letters that a tokenizer commonly knows as one word.
const longestWord = 10

// Tokens returns a count that a model's tokenizer is unlikely to pass for a text. Each
// model has its own, so the count is by kinds of character. It is about twice too high
// for English, and it takes a byte outside ASCII for a token, as the rarest characters are.
func Tokens(text []byte) int {
	total := 0
	for i := 0; i < len(text); {
		cost, length := nextPiece(text[i:])
		total += cost
		i += length
	}
	return (total + token - 1) / token
}

// nextPiece returns the cost and the length of the word, number or mark that text starts with.
func nextPiece(text []byte) (cost, length int) {
	c := text[0]
	switch {
	case c >= utf8.RuneSelf:
		return token, 1
	case lex.IsLetter(c):
		length = 1 + runLength(text[1:], lex.IsLower)
		if length == 1 && lex.IsUpper(c) {
			length += runLength(text[1:], lex.IsUpper)
		}
		return wordCost(text[:length]), length
	case lex.IsDigit(c):
		length = runLength(text, lex.IsDigit)
		return firstDigit + (length-1)*nextDigit, length
	case c == ' ' && len(text) > 1 && lex.IsLetter(text[1]):
		return space, 1 // it is part of the word's token
	}
	length = max(runLength(text[:min(len(text), len(`":{"`))], isJSONMark), 1)
	if !isJSONRun(text[:length]) {
		return token, 1
	}
	return token + (length-1)*nextMark, length
}

func wordCost(word []byte) int {
	if ownWords()[string(word)] {
		return token
	}
	cost := firstLetter
	for i := 1; i < len(word); i++ {
		cost += nextLetter
		if i >= longestWord {
			cost += inLongRun
		}
		if lex.IsUpper(word[i]) || (isConsonant(word[i-1]) && isConsonant(word[i])) {
			cost += afterConsonant
		}
	}
	return cost
}

// ownWords are common words that stand in every result. Each is one token, and at the
// price of an unknown word they would take half of a list's room.
var ownWords = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(`
		action answers assumed at backend category channel check choice code confidence context count date
		decision default dismiss due error event false from handle id item local mail matter needs notify
		null priority reason received repeat request resolved review revision route score sent source start
		status subject text thread time title to today true type why`) {
		words[word] = true
	}
	return words
})

// runLength counts the bytes at the start of text that belong.
func runLength(text []byte, belongs func(byte) bool) int {
	for i, c := range text {
		if !belongs(c) {
			return i
		}
	}
	return len(text)
}

func isConsonant(c byte) bool { return strings.IndexByte("aeiouAEIOU", c) < 0 }
func isJSONMark(c byte) bool  { return strings.IndexByte(`"{}[]:,`, c) >= 0 }

// isJSONRun reports whether marks stand beside a quote, as those of JSON's own syntax
// do. In a text they could be in any order, and cost more.
func isJSONRun(marks []byte) bool { return marks[0] == '"' || marks[len(marks)-1] == '"' }
