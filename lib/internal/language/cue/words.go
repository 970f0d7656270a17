package cue

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/lex"
)

// A word is a run of letters and digits, or one character of Chinese, Japanese or
// Korean, where spaces do not mark off what a phrase is made of.
type word struct {
	text  string
	start int // in bytes
	// opensClause says that it is the first, or follows a comma, a colon, a dash,
	// a bracket, an arrow or the end of a line.
	opensClause bool
}

// words yields the words of a text.
func words(text string) iter.Seq[word] {
	text = plainApostrophes(text)
	return func(yield func(word) bool) {
		opensClause := true
		for at := 0; at < len(text); {
			r, size := utf8.DecodeRuneInString(text[at:])
			end := at + size
			if !isWordPart(r) {
				isDash := r == '-' && strings.HasSuffix(text[:at], " ")
				opensClause = opensClause || isDash || strings.ContainsRune(",;:–—()[]|→>\n、，：", r)
				at = end
				continue
			}
			if !StandsAlone(r) {
				end = endOfWord(text, end)
			}
			if !yield(word{text: text[at:end], start: at, opensClause: opensClause}) {
				return
			}
			opensClause = false
			at = end
		}
	}
}

func plainApostrophes(text string) string { return strings.ReplaceAll(text, "’", "'") }

// fromWord returns a text without its first so many words.
func fromWord(text string, skipped int) string {
	text = plainApostrophes(text)
	for word := range words(text) {
		if skipped == 0 {
			return text[word.start:]
		}
		skipped--
	}
	return ""
}

func endOfWord(text string, at int) int {
	for at < len(text) {
		r, size := utf8.DecodeRuneInString(text[at:])
		innerApostrophe := r == '\'' && at+1 < len(text) && lex.IsLetter(text[at+1])
		if !innerApostrophe && (!isWordPart(r) || StandsAlone(r)) {
			break
		}
		at += size
	}
	return at
}

func isWordPart(r rune) bool {
	if r < utf8.RuneSelf {
		return lex.IsLetter(byte(r)) || lex.IsDigit(byte(r))
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r)
}

// StandsAlone reports whether a letter is a word by itself.
func StandsAlone(r rune) bool {
	const firstKana, lastHangul = 0x3040, 0xD7A3
	return firstKana <= r && r <= lastHangul
}
