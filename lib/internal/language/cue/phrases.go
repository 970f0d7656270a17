package cue

import (
	"embed"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/lex"
)

//go:embed phrases/*.txt
var phraseFiles embed.FS

// fileOf names each kind's file.
var fileOf = map[Kinds]string{
	Ask: "ask", Task: "task", Chase: "chase", Due: "due", Promise: "promise", Answer: "answer", Thanks: "thanks",
	Withdrawn: "withdrawn", Solved: "solved", Turn: "turn",
	Finished: "finished", Recovered: "recovered", Failure: "failure", Outage: "outage",
	Urgent: "urgent", Obligation: "obligation", Routine: "routine", Code: "code", SignIn: "signin",
	NoAction: "noaction", Booking: "booking", Activity: "activity", Automated: "automated", Minor: "minor", Owner: "owner", Handover: "handover", Lure: "lure", Later: "later",
	List: "list", Bounce: "bounce", Pitch: "pitch", Promotion: "promotion", Reader: "reader", OptOut: "optout",
	negation: "negation", condition: "condition", filler: "filler",
}

// A wordID stands for a word of some phrase.
type wordID uint16

const (
	unknownWord wordID = iota
	number             // any word that starts with a digit
)

type token struct {
	word        wordID
	opensClause bool
	negates     bool
}

// A slot is one place in a phrase.
type slot struct {
	words    []wordID // any of which fills it
	optional bool
	gap      bool // it takes any few words, or none
}

// longestGap is how many words a gap may take.
const longestGap = 6

type phrase struct {
	kind  Kinds
	slots []slot
	// opensClause and endsClause tie it to the edges of a clause.
	opensClause, endsClause bool
	// exception says that a sentence with this phrase is not of the kind.
	exception bool
}

func (p *phrase) matches(tokens []token, at int) bool {
	return (!p.opensClause || tokens[at].opensClause) && p.fills(p.slots[1:], tokens[at+1:])
}

func (p *phrase) fills(slots []slot, tokens []token) bool {
	if len(slots) == 0 {
		return !p.endsClause || len(tokens) == 0 || tokens[0].opensClause
	}
	next := &slots[0]
	if next.gap {
		for taken := range min(longestGap, len(tokens)) + 1 {
			if p.fills(slots[1:], tokens[taken:]) {
				return true
			}
			// "Payment not collected" is no "payment ... collected".
			if taken < len(tokens) && tokens[taken].negates && p.kind.Has(Finished|Recovered) && !p.exception {
				break
			}
		}
		return false
	}
	if len(tokens) > 0 && slices.Contains(next.words, tokens[0].word) && p.fills(slots[1:], tokens[1:]) {
		return true
	}
	return next.optional && p.fills(slots[1:], tokens)
}

// A start is a phrase with the words that may come second in it. A word such as "you"
// starts many phrases, and the next word rules out most at a glance.
type start struct {
	*phrase
	next sieve
}

// A sieve is a set of words that also holds a few others, as words share its bits.
type sieve uint64

const anyWord = ^sieve(0)

func sieveOf(id wordID) sieve { return 1 << (id % 64) }

// nextWords returns the words that the rest of a phrase may start with.
func nextWords(rest []slot) (next sieve) {
	for _, s := range rest {
		if s.gap {
			break
		}
		for _, id := range s.words {
			next |= sieveOf(id)
		}
		if !s.optional {
			return next
		}
	}
	return anyWord
}

// A phraseBook has all the phrases.
type phraseBook struct {
	ids          map[string]wordID
	shortIDs     *lex.Table[wordID] // those of ids that pack takes
	startingWith [][]start          // by wordID
	negates      []bool             // by wordID
	filler       map[string]bool
}

var phrases = sync.OnceValue(func() *phraseBook {
	const usualWords = 4000
	book := &phraseBook{
		ids:          make(map[string]wordID, usualWords),
		shortIDs:     lex.NewTable[wordID](usualWords),
		startingWith: make([][]start, number+1, usualWords),
		filler:       map[string]bool{},
	}
	book.ids["#"] = number
	for kind, name := range fileOf {
		data, err := phraseFiles.ReadFile("phrases/" + name + ".txt")
		if err != nil {
			panic(err) // the files are built in
		}
		for line := range strings.Lines(string(data)) {
			if !strings.HasPrefix(line, "//") {
				book.addLine(kind, line)
			}
		}
	}
	book.negates = make([]bool, len(book.startingWith))
	for id, starting := range book.startingWith {
		book.negates[id] = slices.ContainsFunc(starting, func(p start) bool { return p.kind == negation })
	}
	return book
})

func (b *phraseBook) addLine(kind Kinds, line string) {
	if kind == filler {
		for word := range words(line) {
			b.filler[word.text] = true
		}
		return
	}
	for text := range strings.SplitSeq(line, ",") {
		if strings.TrimSpace(text) != "" {
			b.addPhrase(kind, text)
		}
	}
}

func (b *phraseBook) addPhrase(kind Kinds, text string) {
	p := &phrase{kind: kind}
	for field := range strings.FieldsSeq(text) {
		first, _ := utf8.DecodeRuneInString(field)
		switch {
		case field == "!":
			p.exception = true
		case field == "^":
			p.opensClause = true
		case field == "$":
			p.endsClause = true
		case field == "...":
			p.slots = append(p.slots, slot{gap: true})
		case StandsAlone(first):
			for word := range words(field) {
				p.slots = append(p.slots, slot{words: []wordID{b.id(word.text)}})
			}
		default:
			p.slots = append(p.slots, b.slot(field))
		}
	}
	s := start{phrase: p, next: nextWords(p.slots[1:])}
	for _, id := range p.slots[0].words {
		b.startingWith[id] = append(b.startingWith[id], s)
	}
}

func (b *phraseBook) slot(field string) slot {
	choices, optional := strings.CutSuffix(field, "?")
	s := slot{optional: optional, words: make([]wordID, 0, strings.Count(choices, "|")+1)}
	for word := range strings.SplitSeq(choices, "|") {
		s.words = append(s.words, b.id(word))
	}
	return s
}

func (b *phraseBook) id(word string) wordID {
	id, known := b.ids[word]
	if !known {
		id = wordID(len(b.startingWith))
		b.ids[word] = id
		if key, isShort := pack(word); isShort {
			b.shortIDs.Put(key, id)
		}
		b.startingWith = append(b.startingWith, nil)
	}
	return id
}

// starts reports whether a phrase of a kind starts at a token.
func (b *phraseBook) starts(kind Kinds, tokens []token, at int) bool {
	return slices.ContainsFunc(b.startingWith[tokens[at].word], func(p start) bool {
		return p.kind == kind && !p.exception && p.matches(tokens, at)
	})
}

// tokens appends the words of a sentence to dst.
func (b *phraseBook) tokens(sentence string, dst []token) []token {
	sentence = plainApostrophes(sentence)
	for w := nextWord(sentence, 0); w.text != ""; w = nextWord(sentence, w.end()) {
		id := b.lookUp(w.text)
		dst = append(dst, token{word: id, opensClause: w.opensClause, negates: b.negates[id]})
	}
	return dst
}

// lookUp returns the id of a word, whatever its case.
func (b *phraseBook) lookUp(word string) (id wordID) {
	if word == "0" {
		word = "zero" // which, unlike other numbers, negates
	}
	if key, isShort := pack(word); isShort {
		id = b.shortIDs.Get(key)
	} else {
		id = b.ids[strings.ToLower(word)]
	}
	if id == unknownWord && lex.IsDigit(word[0]) {
		return number
	}
	return id
}
