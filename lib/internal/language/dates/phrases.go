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
		if i > 0 && isLetter(text[i]) && isLetter(text[i-1]) {
			continue
		}
		for _, phrase := range p.index[startHash(text[i:])] {
			phrase, open := strings.CutSuffix(phrase, "*")
			rest, ok := strings.CutPrefix(text[i:], phrase)
			if ok && (open || rest == "" || !isLetter(rest[0]) || !isLetter(phrase[len(phrase)-1])) {
				return i, i + len(phrase)
			}
		}
	}
	return 0, 0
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

// strike returns text without the phrases.
func (p *phrases) strike(text string) string {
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
