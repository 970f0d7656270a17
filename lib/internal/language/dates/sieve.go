package dates

// A sieve finds the places in a text where one of a set of words may start, in
// any letter case. It tests every word at once, without a branch per word of
// the text, and leaves the caller to rule out the few false alarms.
//
// The words are dealt into 16 groups. For each byte value the table holds four
// sets of groups: those that refuse it before a word, and as its first, second
// and third byte. This is the shift-or algorithm.
type sieve [256]uint64

const (
	sieveGroups = 16
	sieveDepth  = 3
)

// newSieve takes words in lower case. An English one must start a word of the
// text, and end one if it has only two letters; any other may stand anywhere.
func newSieve(words []string) *sieve {
	var s sieve
	var nonLetters, anyByte uint64
	for i, word := range words {
		group := uint64(1) << (i * sieveGroups / len(words)) // neighbours are often alike
		if isLetter(word[0]) {
			nonLetters |= group
		} else {
			anyByte |= group
		}
		for at := range sieveDepth {
			group <<= sieveGroups
			switch {
			case at >= len(word):
				nonLetters |= group
			case isLetter(word[at]):
				s[word[at]] |= group
				s[word[at]-'a'+'A'] |= group
			default:
				s[word[at]] |= group
			}
		}
	}
	for c := range s {
		if s[c] |= anyByte; !isLetter(byte(c)) {
			s[c] |= nonLetters
		}
		s[c] = ^s[c]
	}
	return &s
}

// next returns the first such place that is not before from, or -1.
func (s *sieve) next(text string, from int) int {
	const all = 1<<sieveGroups - 1
	const unmatched = all << (sieveDepth * sieveGroups)
	before := byte(' ')
	if from > 0 {
		before = text[from-1]
	}
	state := s[before] | ^uint64(all)
	for i, c := range []byte(text[from:]) {
		if state = state<<sieveGroups | s[c]; state < unmatched {
			return from + i + 1 - sieveDepth
		}
	}
	if state<<sieveGroups|s[' '] < unmatched {
		return len(text) + 1 - sieveDepth
	}
	return -1
}
