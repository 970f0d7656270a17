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
	List: "list", Bounce: "bounce", Pitch: "pitch", Promotion: "promotion",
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

// A phraseBook has all the phrases.
type phraseBook struct {
	ids          map[string]wordID
	startingWith [][]*phrase // by wordID
	negates      []bool      // by wordID
	filler       map[string]bool
}

var phrases = sync.OnceValue(func() *phraseBook {
	const usualWords = 4000
	book := &phraseBook{
		ids:          make(map[string]wordID, usualWords),
		startingWith: make([][]*phrase, number+1, usualWords),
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
		book.negates[id] = slices.ContainsFunc(starting, func(p *phrase) bool { return p.kind == negation })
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
	for _, id := range p.slots[0].words {
		b.startingWith[id] = append(b.startingWith[id], p)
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
		b.startingWith = append(b.startingWith, nil)
	}
	return id
}

// starts reports whether a phrase of a kind starts at a token.
func (b *phraseBook) starts(kind Kinds, tokens []token, at int) bool {
	return slices.ContainsFunc(b.startingWith[tokens[at].word], func(p *phrase) bool {
		return p.kind == kind && !p.exception && p.matches(tokens, at)
	})
}

// tokens appends the words of a sentence to dst.
func (b *phraseBook) tokens(sentence string, dst []token) []token {
	for word := range words(strings.ToLower(sentence)) {
		if word.text == "0" {
			word.text = "zero" // which, unlike other numbers, negates
		}
		id := b.ids[word.text]
		if id == unknownWord && lex.IsDigit(word.text[0]) {
			id = number
		}
		dst = append(dst, token{word: id, opensClause: word.opensClause, negates: b.negates[id]})
	}
	return dst
}
