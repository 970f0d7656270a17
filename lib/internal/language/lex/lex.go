// Package lex has the tests on characters and words that the readers of text share.
package lex

import "strings"

// IsLetter reports whether c is an ASCII letter.
func IsLetter(c byte) bool {
	const lowerCase = 0x20 // the bit in which the two cases differ
	return 'a' <= c|lowerCase && c|lowerCase <= 'z'
}

// IsUpper reports whether c is an ASCII capital.
func IsUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

// IsLower reports whether c is a small ASCII letter.
func IsLower(c byte) bool { return 'a' <= c && c <= 'z' }

// IsDigit reports whether c is an ASCII digit.
func IsDigit(c byte) bool { return '0' <= c && c <= '9' }

// HasDigit reports whether text has an ASCII digit.
func HasDigit(text string) bool {
	for i := range len(text) {
		if IsDigit(text[i]) {
			return true
		}
	}
	return false
}

// IsHangul reports whether r is a whole Korean syllable.
func IsHangul(r rune) bool { return '가' <= r && r <= '힣' }

// Among reports whether word is one of those in list, which single spaces
// separate. It does not allocate.
func Among(word, list string) bool {
	if word == "" {
		return false
	}
	for start := 0; ; start++ {
		found := strings.Index(list[start:], word)
		if found < 0 {
			return false
		}
		start += found
		end := start + len(word)
		startsWord := start == 0 || list[start-1] == ' '
		endsWord := end == len(list) || list[end] == ' '
		if startsWord && endsWord {
			return true
		}
	}
}

// HasAnyPrefix reports whether s begins with one of the prefixes.
func HasAnyPrefix(s string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}

// HasAnySuffix reports whether s ends with one of the suffixes.
func HasAnySuffix(s string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(s, suffix) {
			return true
		}
	}
	return false
}
