package prose

import "unicode/utf8"

// IsLonger reports whether text has more than n characters.
func IsLonger(text string, n int) bool {
	return len(text) > n && utf8.RuneCountInString(text) > n
}

// Shorten keeps at most n characters, the last of which then marks the cut.
func Shorten(text string, n int) string {
	if !IsLonger(text, n) {
		return text
	}
	end := 0
	for range n - 1 {
		_, size := utf8.DecodeRuneInString(text[end:])
		end += size
	}
	return text[:end] + "…"
}
