package dates

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// A phrases is a set of phrases in lower case, separated by |. An English one
// matches whole words, unless it ends in *; a Korean one matches anywhere.
type phrases struct {
	list string

	once   sync.Once
	starts *sieve
	index  *[256][]string // by the hash of a phrase's start
}

func (p *phrases) prepare() {
	all := strings.Split(p.list, "|")
	slices.Sort(all)
	p.starts, p.index = newSieve(all), new([256][]string)
	for _, phrase := range all {
		p.index[startHash(phrase)] = append(p.index[startHash(phrase)], phrase)
	}
}

// in reports whether lower-case text holds one of the phrases.
func (p *phrases) in(text string) bool {
	p.once.Do(p.prepare)
	for i := p.starts.next(text, 0); i >= 0; i = p.starts.next(text, i+1) {
		if i > 0 && isLetter(text[i]) && isLetter(text[i-1]) {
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
