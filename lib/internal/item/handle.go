package item

import "strings"

// A handle is an item's number in five or more letters and digits. The low bits
// are scrambled, so that a slip of the finger is unlikely to name another item,
// and it starts with a letter, so that it is never a numeric id.
const (
	handleLetters = "abcdefghjkmnpqrs"
	handleDigits  = "0123456789abcdefghjkmnpqrstvwxyz"
	handleBits    = 24
	handleMask    = 1<<handleBits - 1
	scramble      = 0x9E3779
	unscramble    = 0xB382C9 // its inverse, modulo 1<<handleBits
)

// Handle returns the short name of the item with this number.
func Handle(seq uint64) string {
	if seq == 0 {
		return ""
	}
	n := seq&^handleMask | seq*scramble&handleMask
	name := []byte{handleLetters[n&15]}
	for n >>= 4; n > 0 || len(name) < 5; n >>= 5 {
		name = append(name, handleDigits[n&31])
	}
	return string(name)
}

// ParseHandle returns the number that a handle stands for, or 0.
func ParseHandle(handle string) uint64 {
	if handle = strings.ToLower(handle); len(handle) < 5 || len(handle) > 9 {
		return 0
	}
	var n uint64
	for i := len(handle) - 1; i > 0; i-- {
		n = n<<5 | uint64(strings.IndexByte(handleDigits, handle[i])&31)
	}
	n = n<<4 | uint64(strings.IndexByte(handleLetters, handle[0])&15)
	if seq := n&^handleMask | n*unscramble&handleMask; Handle(seq) == handle {
		return seq
	}
	return 0
}
