package dates

import (
	"encoding/binary"
	"math/bits"
)

// The loops that see every byte of a message take eight at a time.
const (
	eachByte = 0x0101010101010101
	topBits  = 0x80 * eachByte
)

// eightAt returns the bytes of s from i on, padded with spaces.
func eightAt(s string, i int) uint64 {
	if i+8 <= len(s) {
		return binary.LittleEndian.Uint64([]byte(s[i : i+8]))
	}
	last := uint64(' ' * eachByte)
	for j := len(s) - 1; j >= i; j-- {
		last = last<<8 | uint64(s[j])
	}
	return last
}

// between sets the top bit of each ASCII byte of x that is from lo to hi.
func between(x, lo, hi uint64) uint64 {
	low := x &^ topBits
	return (low + (0x80-lo)*eachByte) &^ (low + (0x7F-hi)*eachByte) &^ x & topBits
}

func isASCII(s string) bool {
	var all uint64
	for i := 0; i < len(s); i += 8 {
		all |= eightAt(s, i)
	}
	return all&topBits == 0
}

// isTidy reports whether s is one line of printable ASCII with single spaces.
func isTidy(s string) bool {
	var spaceBefore uint64
	for i := 0; i < len(s); i += 8 {
		x := eightAt(s, i)
		spaces := between(x, ' ', ' ') & (1<<(8*min(len(s)-i, 8)) - 1)
		if between(x, ' ', '~') != topBits || spaces&(spaces<<8|spaceBefore) != 0 {
			return false
		}
		spaceBefore = spaces >> 56
	}
	return true
}

// lowerASCII leaves other letters alone, so that offsets hold for both forms.
func lowerASCII(s string) string {
	b := make([]byte, 0, 256)
	for i := 0; i < len(s); i += 8 {
		x := eightAt(s, i)
		b = binary.LittleEndian.AppendUint64(b, x|between(x, 'A', 'Z')>>2)
	}
	return string(b[:len(s)])
}

// skipWords returns the index of the first digit or byte outside ASCII that is
// not before i, or len(s).
func skipWords(s string, i int) int {
	if i < len(s) && s[i] >= 0x80 {
		return i // as nearly always in Korean
	}
	for ; i < len(s); i += 8 {
		x := eightAt(s, i)
		if found := between(x, '0', '9') | x&topBits; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	return len(s)
}

// letters counts the ASCII letters that s starts with.
func letters(s string) int {
	for i := 0; ; i += 8 {
		if others := topBits &^ between(eightAt(s, i)|0x20*eachByte, 'a', 'z'); others != 0 {
			return i + bits.TrailingZeros64(others)/8
		}
	}
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func isDigit(c byte) bool { return c-'0' < 10 }
