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
		w := nextWord(text, 0)
		for w.text != "" && yield(w) {
			w = nextWord(text, w.end())
		}
	}
}

func (w word) end() int { return w.start + len(w.text) }

// nextWord returns the first word from a place on, or else one with no text.
func nextWord(text string, at int) word {
	opensClause := at == 0
	for at < len(text) {
		if text[at] == ' ' {
			at++
			continue
		}
		if lex.IsLetter(text[at]) {
			return word{text: text[at:endOfWord(text, at)], start: at, opensClause: opensClause}
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		if isWordPart(r) {
			end := at + size
			if !StandsAlone(r) {
				end = endOfWord(text, end)
			}
			return word{text: text[at:end], start: at, opensClause: opensClause}
		}
		isDash := r == '-' && strings.HasSuffix(text[:at], " ")
		opensClause = opensClause || isDash || strings.ContainsRune(",;:–—()[]|→>\n、，：", r)
		at += size
	}
	return word{}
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
	for at < len(text) && text[at] != ' ' {
		if lex.IsLetter(text[at]) {
			at++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		innerApostrophe := r == '\'' && at+1 < len(text) && lex.IsLetter(text[at+1])
		if !innerApostrophe && (!isWordPart(r) || StandsAlone(r)) {
			break
		}
		at += size
	}
	return at
}

// pack makes one number of a short ASCII word, whatever its case. Most words are such.
func pack(word string) (key uint64, isShort bool) {
	const lowerCase = 0x20 // which digits and the apostrophe have too
	const longest, beyondASCII = 8, 0x8080808080808080
	if len(word) > longest {
		return 0, false
	}
	for i := range len(word) {
		key = key<<8 | uint64(word[i]|lowerCase)
	}
	return key, key != 0 && key&beyondASCII == 0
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
