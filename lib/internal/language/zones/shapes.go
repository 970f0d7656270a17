package zones

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/lex"
)

// The tests in this file go by the look of a line, in any language.

const ruleMarks = "-_=*~#+—–─━═・"

// isRule recognises a line that is drawn across the page, however short.
func isRule(text string) bool {
	return text != "" && strings.Trim(text, ruleMarks+" ") == ""
}

func endsSentence(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text, `"')”’ `))
	return strings.ContainsRune(".?!。", last)
}

func startsInLowerCase(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsLower(first)
}

// countWords counts two characters of Chinese or Japanese as a word.
func countWords(text string) int {
	spaced := 0
	unspaced := 0
	inWord := false
	for _, r := range text {
		switch {
		case r == ' ' || r == '\n':
			inWord = false
		case r >= firstIdeographic && !lex.IsHangul(r) && unicode.IsLetter(r):
			unspaced++
		case !inWord && unicode.IsLetter(r):
			inWord = true
			spaced++
		}
	}
	return spaced + (unspaced+1)/2
}

// estimateWords counts the words of a short text, and guesses at a long one's.
func estimateWords(text string) int {
	const counted, bytesPerWord = 500, 6
	head := min(len(text), counted)
	return countWords(text[:head]) + (len(text)-head)/bytesPerWord
}

// isFragment reports whether text is a name, a heading or an address, and no sentence.
func isFragment(text string) bool {
	const (
		longestFragment  = 12 // words
		shortestSentence = 4
	)
	count := countWords(text)
	if !endsSentence(text) {
		return count <= longestFragment || strings.ContainsAny(text, "|·•")
	}
	// "Acme Inc." and "Dr. A. Lee, M.D." have capitals throughout.
	lastWord := text[strings.LastIndexByte(text, ' ')+1:]
	first, _ := utf8.DecodeRuneInString(lastWord)
	return strings.HasSuffix(text, ".") && unicode.IsUpper(first) && (count < shortestSentence || isCapitalised(text))
}

// isCapitalised reports whether no word starts in lower case, but for particles
// such as "van" and "of".
func isCapitalised(text string) bool {
	const longestParticle = 3
	particle := false
	for word := range strings.FieldsSeq(text) {
		particle = startsInLowerCase(word)
		if particle && len(word) > longestParticle {
			return false
		}
	}
	return !particle && !startsInLowerCase(text)
}

// address returns the first mail address in text, or "".
func address(text string) string {
	inAddress := func(c byte) bool { return lex.IsLetter(c) || lex.IsDigit(c) || strings.IndexByte("._+-", c) >= 0 }
	for at := 0; ; at++ {
		found := strings.IndexByte(text[at:], '@')
		if found < 0 {
			return ""
		}
		at += found
		start := at
		for start > 0 && inAddress(text[start-1]) {
			start--
		}
		end := at + 1
		for end < len(text) && inAddress(text[end]) {
			end++
		}
		if start < at && end > at+1 {
			return strings.TrimRight(text[start:end], ".")
		}
	}
}

func hasLink(text string) bool {
	return strings.Contains(text, "://") || strings.Contains(text, "www.")
}

// hasPhone looks for a run of digits and their separators that is no date.
func hasPhone(text string) bool {
	const fewestDigits = 7
	digits := 0
	for i := range len(text) {
		if lex.IsDigit(text[i]) {
			digits++
		} else if strings.IndexByte(" .-()/", text[i]) < 0 {
			digits = 0
		}
		if digits >= fewestDigits {
			s := readStamp(text)
			return !s.numericDate
		}
	}
	return false
}

func hasContact(text string) bool { return hasLink(text) || address(text) != "" || hasPhone(text) }

func hasMoney(text string) bool { return strings.ContainsAny(text, "$€£¥₩₹") }
