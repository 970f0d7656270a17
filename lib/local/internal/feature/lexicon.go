package feature

import (
	_ "embed" // the word groups
	"math/bits"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

var (
	//go:embed english.txt
	englishGroups string
	//go:embed korean.txt
	koreanGroups string
)

// A topics is a set of topics, by number.
type topics struct{ low, high uint64 }

func (s topics) with(t topics) topics { return topics{s.low | t.low, s.high | t.high} }

func (s topics) among(t topics) topics { return topics{s.low & t.low, s.high & t.high} }

func (s topics) empty() bool { return s.low|s.high == 0 }

// list appends the numbers of the topics, in order.
func (s topics) list(to []uint64) []uint64 {
	for set := s.low; set != 0; set &= set - 1 {
		to = append(to, uint64(bits.TrailingZeros64(set)))
	}
	for set := s.high; set != 0; set &= set - 1 {
		to = append(to, 64+uint64(bits.TrailingZeros64(set)))
	}
	return to
}

// The topics that come from the shape of a token, and not from a list.
var (
	topicClock    = topics{low: 1 << 0}
	topicDate     = topics{low: 1 << 1}
	topicMoney    = topics{low: 1 << 2}
	topicQuestion = topics{low: 1 << 3}
	topicPast     = topics{low: 1 << 4}
)

// An entry is what the word groups say of a word, a stem or a phrase.
type entry struct {
	key    uint64
	topics topics
	part   uint32 // the hash of its part of speech, or 0
	opens  bool   // a phrase starts with it
}

// A lexicon is an open-addressed table of entries.
type lexicon struct {
	entries [1 << lexiconBits]entry
	topics  []string
	// The topics that say that something is wrong, and that nothing is.
	alarms, comforts topics
	// The parts of speech that the code asks about.
	past, and, but, so, foreign uint64
}

const lexiconBits = 14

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

func (l *lexicon) topic(name string) topics {
	n := slices.Index(l.topics, name)
	if n < 0 {
		n, l.topics = len(l.topics), append(l.topics, name)
	}
	if n < 64 {
		return topics{low: 1 << n}
	}
	return topics{high: 1 << (n - 64)}
}

var groups = sync.OnceValue(func() *lexicon {
	l := &lexicon{topics: []string{"clock", "date", "money", "question", "past"}}
	for _, file := range []string{englishGroups, koreanGroups} {
		for line := range strings.Lines(file) {
			if name, words, ok := strings.Cut(strings.TrimSpace(line), " "); ok && name != "#" {
				l.addGroup(name[0], name[1:], words)
			}
		}
	}
	for _, name := range []string{"broken", "danger", "blocked", "warning", "due", "moved", "cancelled", "can't", "not"} {
		l.alarms = l.alarms.with(l.topic(name))
	}
	l.past, l.foreign = partOfSpeech("past"), partOfSpeech("foreign")
	l.and, l.but, l.so = partOfSpeech("and"), partOfSpeech("but"), partOfSpeech("so")
	l.comforts = l.topic("fixed").with(l.topic("waived"))
	return l
})

func partOfSpeech(name string) uint64 { return hashString(name)>>32 | 1<<31 }

func (l *lexicon) addGroup(kind byte, name, words string) {
	var set topics
	if kind == '+' || kind == '*' {
		set = l.topic(name)
	}
	part := uint32(partOfSpeech(name))
	for word := range strings.SplitSeq(words, " ") {
		var e *entry
		switch {
		case word[0] >= utf8.RuneSelf && kind == '+':
			e = l.add(hashSyllables(word))
		case kind == '=' || kind == '*':
			e = l.add(hashString(word))
		case word[0] == '=':
			e = l.add(hashString(word[1:]))
		default:
			e = l.addPhrase(word)
		}
		if e.topics = e.topics.with(set); kind != '+' {
			e.part = part
		}
	}
}

// addPhrase adds words that are joined by "_", or one word, by their stems.
func (l *lexicon) addPhrase(phrase string) (e *entry) {
	for word := range strings.SplitSeq(phrase, "_") {
		key, _ := stemOf(word)
		if e != nil {
			e.opens, key = true, join(e.key, key)
		}
		e = l.add(key)
	}
	return e
}
