package zones

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/lex"
)

const (
	// longestSearch is how many bytes of a sentence are searched for cues.
	longestSearch = 1000
	// longestGap is how many bytes may lie between two parts of a pattern.
	longestGap = 80
	// longestWhole is more bytes than any label, divider or closing has.
	longestWhole = 96
)

// cuesOf returns what a label, a prefix or a short line is, taken as a whole.
func cuesOf(phrase string) cues {
	if len(phrase) > longestWhole {
		return 0
	}
	var space [longestWhole]byte
	return words().whole[string(fold(space[:0], phrase))]
}

// cuesIn returns the cues that a sentence holds.
func cuesIn(sentence string) cues {
	found, _ := search(sentence, nil)
	return found
}

// search returns the cues that a sentence holds, and adds to legalese those of
// its legal phrases that are not there yet.
func search(sentence string, legalese []*pattern) (cues, []*pattern) {
	var space [longestSearch]byte
	text := fold(space[:0], sentence[:min(len(sentence), longestSearch)])
	text = bytes.TrimFunc(text, isDecoration)
	starts := words().starts
	var found cues
	for at, end := 0, 0; at < len(text); at = pastSpace(text, end) {
		end = at + wordLength(text[at:])
		var here cues
		candidates := starts.Get(keyOf(text[at:end]))
		for i := range candidates {
			s := &candidates[i]
			if !s.mayMatch(text, at) {
				continue
			}
			// Languages share words, so a place counts once for each cue.
			if here.has(s.pattern.cue) || !s.matches(text, at) || !partsFollow(s.pattern.later, text, at+len(s.text)) {
				continue
			}
			here |= s.pattern.cue
			if s.pattern.cue == legal && legalese != nil && !slices.Contains(legalese, s.pattern) {
				legalese = append(legalese, s.pattern)
			}
		}
		found |= here
	}
	return found, legalese
}

// mayMatch is a quick test for a choice whose first bytes are known to stand at a place.
func (c *choice) mayMatch(text []byte, at int) bool {
	last := len(c.text) - 1
	return at+last < len(text) && text[at+last] == c.text[last]
}

// matches reports whether the choice stands at a place where a word starts.
func (c *choice) matches(text []byte, at int) bool {
	end := at + len(c.text)
	if end > len(text) || string(text[at:end]) != c.text || (c.atStart && at > 0) {
		return false
	}
	if c.atEnd {
		return end == len(text)
	}
	last, _ := utf8.DecodeLastRuneInString(c.text)
	next, _ := utf8.DecodeRune(text[end:])
	return c.stem || !isSpacedLetter(last) || !isSpacedLetter(next)
}

// partsFollow reports whether each part has a choice not far after the one before.
func partsFollow(parts [][]choice, text []byte, from int) bool {
	for _, part := range parts {
		from = partEnd(part, text, from)
		if from < 0 {
			return false
		}
	}
	return true
}

// partEnd returns where the nearest of some choices ends, or -1.
func partEnd(part []choice, text []byte, from int) int {
	for at := from; at < min(len(text), from+longestGap); at = nextStart(text, at) {
		for i := range part {
			if c := &part[i]; c.text[0] == text[at] && c.matches(text, at) {
				return at + len(c.text)
			}
		}
	}
	return -1
}

// nextStart returns the next place after at where a phrase may start.
func nextStart(text []byte, at int) int {
	return pastSpace(text, at+wordLength(text[at:]))
}

func pastSpace(text []byte, at int) int {
	if at < len(text) && text[at] == ' ' {
		return at + 1
	}
	return at
}

// wordLength measures the first word of text. A character of any other kind is a
// word by itself.
func wordLength[T string | []byte](text T) int {
	n := 0
	for n < len(text) {
		if lex.IsLetter(text[n]) {
			n++
			continue
		}
		r := rune(text[n])
		size := 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRuneInString(string(text[n:min(len(text), n+utf8.UTFMax)]))
		}
		if !isSpacedLetter(r) {
			if n == 0 {
				return size
			}
			break
		}
		n += size
	}
	return n
}

// firstBytes returns the key of a text's first word.
func firstBytes[T string | []byte](text T) uint64 { return keyOf(text[:wordLength(text)]) }

// keyOf packs up to four bytes of a word into a key.
func keyOf[T string | []byte](word T) (key uint64) {
	const keyBytes = 4
	for i := range min(len(word), keyBytes) {
		key = key<<8 | uint64(word[i])
	}
	return key
}

// isSpacedLetter reports whether r is a letter of a script in which a phrase
// starts and ends with a word. Korean is not one, as its words take particles.
func isSpacedLetter(r rune) bool {
	if r < utf8.RuneSelf {
		return lex.IsLetter(byte(r))
	}
	return r < firstIdeographic && unicode.IsLetter(r)
}

// firstIdeographic is where the blocks of Chinese, Japanese and Korean begin.
const firstIdeographic = 0x2E80

func isDecoration(r rune) bool { return r != '©' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// fold appends text as the files of words spell it: in lower case, with single
// spaces, straight apostrophes, and no hyphen inside a word.
func fold(out []byte, text string) []byte {
	text = strings.TrimSpace(text)
	last := ' '
	for i, r := range text {
		switch {
		case lex.IsLetter(text[i]):
			const lowerCase = 0x20
			out = append(out, text[i]|lowerCase)
			last = r
			continue
		case r == ' ' || r == '\n':
			if last != ' ' {
				out = append(out, ' ')
			}
			last = ' '
			continue
		case r == '’':
			r = '\''
		case r == '-' && isSpacedLetter(last) && i+1 < len(text) && lex.IsLetter(text[i+1]):
			continue
		default:
			r = unicode.ToLower(r)
		}
		out = utf8.AppendRune(out, r)
		last = r
	}
	return out
}

// startsWith reports whether text starts with a pattern that has this cue.
func startsWith(text string, cue cues) bool {
	var space [longestWhole]byte
	folded := bytes.TrimFunc(fold(space[:0], text), isDecoration)
	return slices.ContainsFunc(words().starts.Get(firstBytes(folded)), func(s start) bool {
		return s.pattern.cue == cue && s.matches(folded, 0)
	})
}
