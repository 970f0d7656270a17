package dates

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/lex"
)

// A phrases is a set of phrases in lower case, separated by |. An English one
// matches whole words, unless it ends in *; a Korean one matches anywhere.
type phrases struct {
	list string

	once   sync.Once
	starts *prefilter
	index  *[256][]string // by the hash of a phrase's start
}

func (p *phrases) prepare() {
	all := strings.Split(p.list, "|")
	slices.Sort(all)
	p.starts = newPrefilter(all)
	p.index = new([256][]string)
	for _, phrase := range all {
		p.index[startHash(phrase)] = append(p.index[startHash(phrase)], phrase)
	}
}

// in reports whether lower-case text holds one of the phrases.
func (p *phrases) in(text string) bool {
	_, end := p.find(text, 0)
	return end > 0
}

// find returns the first phrase that is not before from; end is zero if none is.
func (p *phrases) find(text string, from int) (start, end int) {
	if len(text)-from < 2 {
		return 0, 0
	}
	p.once.Do(p.prepare)
	for i := p.starts.next(text, from); i >= 0; i = p.starts.next(text, i+1) {
		if n := p.matchAt(text, i); n > 0 {
			return i, i + n
		}
	}
	return 0, 0
}

// matchAt returns the length of the phrase that starts at text[i], or zero.
func (p *phrases) matchAt(text string, i int) int {
	insideWord := i > 0 && lex.IsLetter(text[i]) && lex.IsLetter(text[i-1])
	if insideWord {
		return 0
	}
	for _, phrase := range p.index[startHash(text[i:])] {
		phrase, isPrefix := strings.CutSuffix(phrase, "*")
		rest, ok := strings.CutPrefix(text[i:], phrase)
		if !ok {
			continue
		}
		wordGoesOn := rest != "" && lex.IsLetter(rest[0]) && lex.IsLetter(phrase[len(phrase)-1])
		if isPrefix || !wordGoesOn {
			return len(phrase)
		}
	}
	return 0
}

// opens reports whether text starts with one of the phrases.
func (p *phrases) opens(text string) bool {
	start, end := p.find(text, 0)
	return start == 0 && end > 0
}

// before returns what text says ahead of the first phrase.
func (p *phrases) before(text string) string {
	if start, end := p.find(text, 0); end > 0 {
		return text[:start]
	}
	return text
}

// remove returns text without the phrases.
func (p *phrases) remove(text string) string {
	var kept strings.Builder
	for from := 0; ; {
		start, end := p.find(text, from)
		switch {
		case end == 0 && from == 0:
			return text
		case end == 0:
			return kept.String() + text[from:]
		}
		kept.WriteString(text[from:start])
		from = end
	}
}

// startHash covers the first two letters of s, or its first syllable.
func startHash(s string) byte {
	if s[0] >= utf8.RuneSelf && len(s) > 2 {
		s = s[1:]
	}
	return s[0]*29 + s[1]
}

// A prefilter finds the places in a text where one of a set of words may start, in
// any letter case. It tests every word at once, without a branch per word of
// the text, and leaves the caller to rule out the few false alarms.
//
// The words are dealt into 16 groups. For each byte value the table holds four
// sets of groups: those that refuse it before a word, and as its first, second
// and third byte. This is the shift-or algorithm. BenchmarkPrefilter shows
// what it saves.
type prefilter [256]uint64

const (
	prefilterGroups = 16
	prefilterDepth  = 3
)

// newPrefilter takes words in lower case. An English one must start a word of the
// text, and end one if it has only two letters; any other may stand anywhere.
func newPrefilter(words []string) *prefilter {
	var s prefilter
	var nonLetters, anyByte uint64
	for i, word := range words {
		group := uint64(1) << (i * prefilterGroups / len(words)) // neighbours are often alike
		if lex.IsLetter(word[0]) {
			nonLetters |= group
		} else {
			anyByte |= group
		}
		for at := range prefilterDepth {
			group <<= prefilterGroups
			switch {
			case at >= len(word):
				nonLetters |= group
			case lex.IsLetter(word[at]):
				s[word[at]] |= group
				s[word[at]-'a'+'A'] |= group
			default:
				s[word[at]] |= group
			}
		}
	}
	for c := range s {
		s[c] |= anyByte
		if !lex.IsLetter(byte(c)) {
			s[c] |= nonLetters
		}
		s[c] = ^s[c]
	}
	return &s
}

// next returns the first such place that is not before from, or -1.
func (s *prefilter) next(text string, from int) int {
	const all = 1<<prefilterGroups - 1
	const unmatched = all << (prefilterDepth * prefilterGroups)
	before := byte(' ')
	if from > 0 {
		before = text[from-1]
	}
	state := s[before] | ^uint64(all)
	for i, c := range []byte(text[from:]) {
		state = state<<prefilterGroups | s[c]
		if state < unmatched {
			return from + i + 1 - prefilterDepth
		}
	}
	if state<<prefilterGroups|s[' '] < unmatched {
		return len(text) + 1 - prefilterDepth
	}
	return -1
}
