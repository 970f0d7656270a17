package dates

import (
	"strings"
	"sync"
	"unicode/utf8"
)

// A phrases is a set of phrases in lower case, separated by |. An English one
// matches whole words, unless it ends in *; a Korean one matches anywhere.
type phrases struct {
	list string

	once  sync.Once
	index *[256][]string // by the hash of a phrase's start
}

// in reports whether lower-case text holds one of the phrases.
func (p *phrases) in(text string) bool {
	p.once.Do(func() {
		p.index = new([256][]string)
		for phrase := range strings.SplitSeq(p.list, "|") {
			p.index[startHash(phrase)] = append(p.index[startHash(phrase)], phrase)
		}
	})
	for i := range len(text) - 1 {
		if c := text[i]; c == ' ' || !utf8.RuneStart(c) || i > 0 && isLetter(c) && isLetter(text[i-1]) {
			continue
		}
		for _, phrase := range p.index[startHash(text[i:])] {
			phrase, open := strings.CutSuffix(phrase, "*")
			rest, ok := strings.CutPrefix(text[i:], phrase)
			if ok && (open || rest == "" || !isLetter(rest[0]) || !isLetter(phrase[len(phrase)-1])) {
				return true
			}
		}
	}
	return false
}

// startHash covers the first two letters of s, or its first syllable.
func startHash(s string) byte {
	if s[0] >= utf8.RuneSelf && len(s) > 2 {
		s = s[1:]
	}
	return s[0]*29 + s[1]
}
