package feature

import (
	"cmp"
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

func (s topics) union(t topics) topics { return topics{low: s.low | t.low, high: s.high | t.high} }

func (s topics) intersect(t topics) topics { return topics{low: s.low & t.low, high: s.high & t.high} }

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

// A sense is what the word groups say of a word, a stem or a phrase.
type sense struct {
	topics topics
	part   uint32 // the hash of its part of speech, or 0
	opens  bool   // a phrase starts with it
}

// A lexicon is an open-addressed table. Many words share each sense, which keeps
// it small enough for the processor's nearest caches.
type lexicon struct {
	slots  [1 << lexiconBits]slot
	senses []sense // the first says nothing
	topics []string

	// The topics that say that something is wrong, and that nothing is.
	alarms, reassurances topics
	// Those of bulk mail, and of a polite offer of help.
	bulk, offered topics
	// The parts of speech that the code asks about.
	past, and, but, so, foreign uint64
}

// A slot is 21 bits of a key's hash and the number of its sense, or 0.
type slot uint32

const (
	lexiconBits = 14
	senseBits   = 11
	senseMask   = 1<<senseBits - 1
)

// find returns the slot for a key, or the empty one where it would go.
func (l *lexicon) find(key uint64) (s *slot, check slot) {
	key *= golden
	check = slot(key>>16) &^ senseMask
	for i := key >> (64 - lexiconBits); ; i++ {
		s = &l.slots[i%(1<<lexiconBits)]
		if *s == 0 || *s&^senseMask == check {
			return s, check
		}
	}
}

func (l *lexicon) sense(key uint64) *sense {
	s, _ := l.find(key)
	return &l.senses[*s&senseMask]
}

// add gives a key more meaning.
func (l *lexicon) add(key uint64, more sense) {
	s, check := l.find(key)
	old := l.senses[*s&senseMask]
	now := sense{
		topics: old.topics.union(more.topics),
		part:   cmp.Or(more.part, old.part),
		opens:  old.opens || more.opens,
	}
	if now == old {
		return
	}
	// A group's words come together, so an equal sense is likely a recent one.
	const lookBack = 16
	recent := max(len(l.senses)-lookBack, 0)
	n := slices.Index(l.senses[recent:], now)
	if n < 0 {
		n = len(l.senses) - recent
		l.senses = append(l.senses, now)
	}
	*s = check | slot(recent+n)
}

func (l *lexicon) topic(name string) topics {
	n := slices.Index(l.topics, name)
	if n < 0 {
		n = len(l.topics)
		l.topics = append(l.topics, name)
	}
	if n < 64 {
		return topics{low: 1 << n}
	}
	return topics{high: 1 << (n - 64)}
}

var groups = sync.OnceValue(func() *lexicon {
	l := &lexicon{senses: make([]sense, 1, senseMask), topics: []string{"clock", "date", "money", "question", "past"}}
	for _, file := range []string{englishGroups, koreanGroups} {
		for line := range strings.Lines(file) {
			if name, words, ok := strings.Cut(strings.TrimSpace(line), " "); ok && name != "#" {
				l.addGroup(name[0], name[1:], words)
			}
		}
	}
	for name := range strings.FieldsSeq("broken danger blocked warning due moved cancelled can't not") {
		l.alarms = l.alarms.union(l.topic(name))
	}
	l.past = partOfSpeech("past")
	l.foreign = partOfSpeech("foreign")
	l.and = partOfSpeech("and")
	l.but = partOfSpeech("but")
	l.so = partOfSpeech("so")
	l.bulk = l.topic("bulk").union(l.topic("hype")).union(l.topic("offer"))
	l.offered = l.topic("offered")
	l.reassurances = l.topic("fixed").union(l.topic("waived"))
	return l
})

func partOfSpeech(name string) uint64 { return hashString(name)>>32 | 1<<31 }

func (l *lexicon) addGroup(kind byte, name, words string) {
	var group sense
	if kind == '+' || kind == '*' {
		group.topics = l.topic(name)
	}
	if kind != '+' {
		group.part = uint32(partOfSpeech(name))
	}
	for word := range strings.SplitSeq(words, " ") {
		switch {
		case word[0] >= utf8.RuneSelf && kind == '+':
			l.add(hashSyllables(word), group)
		case kind == '=' || kind == '*' || word[0] == '=':
			l.add(hashString(strings.TrimPrefix(word, "=")), group)
		default:
			l.addPhrase(word, group)
		}
	}
}

// addPhrase adds words that are joined by "_", or one word, by their stems.
func (l *lexicon) addPhrase(phrase string, group sense) {
	var key uint64
	for word := range strings.SplitSeq(phrase, "_") {
		stem, _ := stemOf(word)
		if key != 0 {
			l.add(key, sense{opens: true})
			stem = join(key, stem)
		}
		key = stem
	}
	l.add(key, group)
}
