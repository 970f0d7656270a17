package jsonl

import "math/bits"

// plainRun returns how many bytes at the start of s stand for themselves in a
// JSON string: all but quotes, backslashes and control characters. Most of the
// input goes through here, so it looks at eight bytes at a time.
func plainRun[T string | []byte](s T) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	i := 0
	for ; i+8 <= len(s); i += 8 {
		b := s[i : i+8]
		word := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
			uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		// Subtracting n from an ASCII byte that is less than n sets its high bit.
		control, quote, backslash := word-ones*' ', (word^ones*'"')-ones, (word^ones*'\\')-ones
		if found := (control | quote | backslash) &^ word & highs; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(s) && s[i] >= ' ' && s[i] != '"' && s[i] != '\\' {
		i++
	}
	return i
}
