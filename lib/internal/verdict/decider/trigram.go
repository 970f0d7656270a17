package decider

import (
	"iter"
	"math/bits"
	"unicode"
	"unicode/utf8"
)

// A trigram is the hash of three characters in a row, whatever their case.
type trigram uint32

const trigramLength = 3

func trigrams(text string) iter.Seq[trigram] {
	return func(yield func(trigram) bool) {
		const runeBits, spread = 21, 0x9E3779B97F4A7C15
		var window uint64
		count := 0
		for _, r := range text {
			window = (window<<runeBits | uint64(foldCase(r))) & (1<<(trigramLength*runeBits) - 1)
			count++
			if count >= trigramLength && !yield(trigram(window*spread>>32)) {
				return
			}
		}
	}
}

// foldCase returns the lowest of the characters that regexp takes for r.
func foldCase(r rune) rune {
	if r < utf8.RuneSelf {
		if 'a' <= r && r <= 'z' {
			return r - 'a' + 'A'
		}
		return r
	}
	lowest := r
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		lowest = min(lowest, other)
	}
	return lowest
}

// A trigramSet may report a trigram that was not added, but never misses one that was.
type trigramSet struct {
	words []uint64
	shift int // which leaves as many bits of a trigram as number the set's
}

// newTrigramSet returns a set that stays sparse for a text of so many bytes.
func newTrigramSet(size int) *trigramSet {
	// These are exponents of two.
	const (
		fewestBits = 8
		mostBits   = 22
		sparseness = 3
	)
	width := min(max(bits.Len(uint(size))+sparseness, fewestBits), mostBits)
	return &trigramSet{words: make([]uint64, (1<<width)/64), shift: 32 - width}
}

func (s *trigramSet) add(text string) {
	for t := range trigrams(text) {
		bit := t >> s.shift
		s.words[bit/64] |= 1 << (bit % 64)
	}
}

func (s *trigramSet) hasAll(word []trigram) bool {
	for _, t := range word {
		bit := t >> s.shift
		if s.words[bit/64]&(1<<(bit%64)) == 0 {
			return false
		}
	}
	return true
}
