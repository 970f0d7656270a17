// Package lex has the tests on characters and words that the tokenizers share.
package lex

// IsLetter reports whether c is an ASCII letter.
func IsLetter(c byte) bool {
	const lowerCase = 0x20 // the bit in which the two cases differ
	return 'a' <= c|lowerCase && c|lowerCase <= 'z'
}

// IsDigit reports whether c is an ASCII digit.
func IsDigit(c byte) bool { return '0' <= c && c <= '9' }

// IsHangul reports whether r is a whole Korean syllable.
func IsHangul(r rune) bool { return '가' <= r && r <= '힣' }

// Among reports whether word is one of those in list, which single spaces
// separate. It does not allocate.
func Among(word, list string) bool {
	if word == "" {
		return false
	}
	for start := range len(list) - len(word) + 1 {
		if list[start] != word[0] {
			continue
		}
		end := start + len(word)
		startsWord := start == 0 || list[start-1] == ' '
		endsWord := end == len(list) || list[end] == ' '
		if startsWord && endsWord && list[start:end] == word {
			return true
		}
	}
	return false
}
