// Package prose reads running text: what of it can be seen, and where its
// sentences end. It takes time in proportion to the text.
package prose

import (
	"strings"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/lex"
)

// longestSentence is the most bytes that Cut returns as one sentence.
const longestSentence = 1000

// Cut splits off the first sentence of a text that Visible returned. The sentence
// is empty only when the text is blank, and may span wrapped lines.
func Cut(text string) (sentence, rest string) {
	midLine := text != "" && text[0] == ' '
	for text != "" && (text[0] == ' ' || text[0] == '\n') {
		midLine = midLine && text[0] == ' '
		text = text[1:]
	}
	end := sentenceEnd(text, midLine)
	return strings.TrimRight(text[:end], " \n"), text[end:]
}

// mayEnd marks the bytes at which a sentence can end. The last two start the wideStops.
var mayEnd = [256]bool{'.': true, '?': true, '!': true, '~': true, '\n': true, 0xE3: true, 0xEF: true}

// wideStops end a sentence of Chinese or Japanese, which needs no space after it.
const wideStops = "。？！"

// sentenceEnd is told whether the text starts in the middle of a line.
func sentenceEnd(text string, midLine bool) int {
	lineStart := 0
	for i := range min(len(text), longestSentence) {
		switch c := text[i]; {
		case !mayEnd[c]:
		case c >= utf8.RuneSelf:
			mark, size := utf8.DecodeRuneInString(text[i:])
			next, _ := utf8.DecodeRuneInString(text[i+size:])
			fits := i+size <= longestSentence
			if fits && strings.ContainsRune(wideStops, mark) && !strings.ContainsRune(wideStops+"」』”）", next) {
				return i + size
			}
		case c == '\n':
			line := text[lineStart:i]
			isTail := midLine && lineStart == 0
			wraps := isWrapped(line, text[i+1:]) || (isTail && isWrappedTail(line, text[i+1:]))
			if !wraps {
				return i
			}
			lineStart = i + 1
		case i+1 < len(text) && (text[i+1] == ' ' || text[i+1] == '\n') && stops(text[:i+1], text[i+2:]):
			return i + 1
		}
	}
	if len(text) <= longestSentence {
		return len(text)
	}
	if space := strings.LastIndexByte(text[:longestSentence], ' '); space > 0 {
		return space
	}
	end := longestSentence
	for end > longestSentence-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}

// stops reports whether the mark that ends before also ends a sentence.
func stops(before, after string) bool {
	switch before[len(before)-1] {
	case '~':
		return len(before) > 1 && before[len(before)-2] >= utf8.RuneSelf
	case '.':
		word := before[strings.LastIndexAny(before, " \n(")+1 : len(before)-1]
		return !isAbbreviation(word, after)
	}
	return true
}

func isAbbreviation(word, after string) bool {
	switch word {
	case "Mr", "Mrs", "Ms", "Dr", "Prof", "St", "Mt", "vs", "e.g", "i.e", "approx", "cf", "P.S", "U.S":
		return true
	case "a.m", "p.m", "etc", "Inc", "Corp", "Ltd", "Co", "No", "no", "ext", "appt", "Mon", "Tue", "Tues", "Wed",
		"Thu", "Thurs", "Fri", "Sat", "Sun",
		"Jan", "Feb", "Mar", "Apr", "Jun", "Jul", "Aug", "Sep", "Sept", "Oct", "Nov", "Dec":
		return after != "" && !lex.IsUpper(after[0])
	}
	// An initial.
	return len(word) == 1 && lex.IsUpper(word[0]) && word != "I"
}
