package feature

import (
	_ "embed" // the word groups
	"strings"
	"sync"
)

var (
	//go:embed english.txt
	englishGroups string
	//go:embed korean.txt
	koreanGroups string
)

// An entry is what the word groups say of a word or a stem.
type entry struct {
	key    uint64
	part   uint64 // the hash of its part of speech, or 0
	topics uint64 // a set
}

// A lexicon is an open-addressed table of entries.
type lexicon struct {
	entries [1 << lexiconBits]entry
	topics  []string
}

const lexiconBits = 13

// slot returns the entry for a key, or the empty one where it would go.
func (l *lexicon) slot(key uint64) *entry {
	for i := key * golden >> (64 - lexiconBits); ; i++ {
		if e := &l.entries[i%(1<<lexiconBits)]; e.key == key || e.key == 0 {
			return e
		}
	}
}

func (l *lexicon) add(key uint64) *entry {
	e := l.slot(key)
	e.key = key
	return e
}

func (l *lexicon) topic(name string) uint64 {
	for i, known := range l.topics {
		if known == name {
			return 1 << i
		}
	}
	l.topics = append(l.topics, name)
	return 1 << (len(l.topics) - 1)
}

var groups = sync.OnceValue(func() *lexicon {
	l := new(lexicon)
	for _, file := range []string{englishGroups, koreanGroups} {
		for line := range strings.Lines(file) {
			if name, words, ok := strings.Cut(strings.TrimSpace(line), " "); ok && name != "#" {
				l.addGroup(name[0], name[1:], words)
			}
		}
	}
	return l
})

func (l *lexicon) addGroup(kind byte, name, words string) {
	var topic uint64
	if kind == '+' || isTopical(name) {
		topic = l.topic(name)
	}
	part := hashString(name)
	for word := range strings.SplitSeq(words, " ") {
		whole := hashString(word)
		stem, _ := stemOf(word)
		switch {
		case kind == '=':
			e := l.add(whole)
			e.part, e.topics = part, e.topics|topic
		case kind == '~':
			l.add(stem).part = part
		case word[0] >= 0xEA: // Hangul
			l.add(whole).topics |= topic
		default:
			l.add(stem).topics |= topic
		}
	}
}

// isTopical reports whether a part of speech also counts as a topic.
func isTopical(name string) bool {
	switch name {
	case "you", "your", "please", "need", "if", "by", "was", "can't", "no", "still", "instead", "thanks", "sorry", "lol",
		"weekday", "weekday's", "month", "tomorrow", "today", "yesterday", "daypart", "i'll", "asap":
		return true
	}
	return false
}
