package item

import "strings"

// A handle is an item's number in five or more letters and digits. It starts
// with a letter, so that it is never taken for a numeric id.
const (
	handleLetters = "abcdefghjkmnpqrs"
	letterBits    = 4
	handleDigits  = "0123456789abcdefghjkmnpqrstvwxyz"
	digitBits     = 5

	shortestHandle = 5
	longestHandle  = 9
)

// The low bits of the number are scrambled, so that a slip of the finger is
// unlikely to name another item.
const (
	scrambledBits = 1<<24 - 1
	scramble      = 0x9E3779
	unscramble    = 0xB382C9 // the inverse of scramble, modulo 1<<24
)

// FirstDraftSeq is the number of the first item of a dry run. It lies above
// those of all stored items, which another process may be adding meanwhile.
const FirstDraftSeq = 1 << 47

// Handle returns the short name of the item with this number. An item that is
// not stored has none.
func Handle(seq uint64) string {
	if seq == 0 || seq >= FirstDraftSeq {
		return ""
	}
	n := multiplyLowBits(seq, scramble)
	name := []byte{handleLetters[n%(1<<letterBits)]}
	for n >>= letterBits; n > 0 || len(name) < shortestHandle; n >>= digitBits {
		name = append(name, handleDigits[n%(1<<digitBits)])
	}
	return string(name)
}

// ParseHandle returns the number that a handle stands for, or 0.
func ParseHandle(handle string) uint64 {
	handle = strings.ToLower(handle)
	if len(handle) < shortestHandle || len(handle) > longestHandle {
		return 0
	}
	var n uint64
	for i := len(handle) - 1; i > 0; i-- {
		n = n<<digitBits | uint64(strings.IndexByte(handleDigits, handle[i]))
	}
	n = n<<letterBits | uint64(strings.IndexByte(handleLetters, handle[0]))
	seq := multiplyLowBits(n, unscramble)
	if Handle(seq) != handle { // it has a character that no handle has
		return 0
	}
	return seq
}

func multiplyLowBits(n, factor uint64) uint64 {
	return (n &^ scrambledBits) | (n * factor & scrambledBits)
}
