// Package cue finds the stock phrases by which a sentence asks, promises, takes
// back, reports a failure and so on. The phrases are data, in the folder phrases;
// its README.md has their syntax.
package cue

import (
	"slices"
	"strings"

	"github.com/judge/judge/lib/internal/language/prose"
)

// Kinds is a set of things that a sentence does.
type Kinds uint64

// The kinds. Each has a file of phrases.
const (
	Ask       Kinds = 1 << iota // wants something of the reader
	Task                        // a tool gives the reader a review, an approval or the like
	Chase                       // asks again
	Due                         // introduces a deadline
	Promise                     // the writer will do it later
	Answer                      // the writer has done it, or decides
	Thanks                      // thanks, or agrees
	Withdrawn                   // the ask is no longer needed
	Solved                      // the writer's problem has gone
	Finished                    // it was merged, resolved, signed or paid
	Recovered                   // a monitor's word that all is well again
	Failure
	Outage // a failure that cannot wait
	Urgent
	Obligation // a service's word that the reader must pay, renew or respond
	Routine    // a receipt or the like
	Code       // a one-time code or link
	SignIn     // "was this you?"
	NoAction   // a service's word that nothing needs doing
	Booking    // something that the reader has booked
	Activity   // a tool's word of what somebody did
	Automated  // says that a machine sent the message
	List       // says that a discussion list passed it on
	Minor      // a warning, as against a failure
	Owner      // names whose work it is
	Handover   // gives work to somebody
	Lure       // a seller's way to a call or a reply
	Later      // a time to come
	Bounce     // mail could not be delivered
	Pitch      // a seller's opening
	Promotion  // an advert's words
	Turn       // goes on to something else
	Reader     // speaks of the reader's own affairs
	OptOut     // offers a stranger a way to hear no more

	// These change what the phrases after them mean.
	negation
	condition
	// filler words say nothing of what a message is about.
	filler
)

// statements are the kinds that only a plain statement can have. "Is it merged?" and
// "once it is merged" do not say that it is.
const statements = Answer | Withdrawn | Solved | Finished | Recovered | Failure | Outage

// Has reports whether k has any of these kinds.
func (k Kinds) Has(kinds Kinds) bool { return k&kinds != 0 }

// A Sentence is a sentence with what it does.
type Sentence struct {
	Text  string
	Kinds Kinds
}

// A Reading is the sentences of a text.
type Reading []Sentence

// mostRead bounds the bytes of one text that are searched. People and services
// say what they want long before that.
const mostRead = 16 << 10

// Read finds the cues of a text that has only its writer's own words.
func Read(text string) Reading { return Reading(nil).Again(text) }

// Again is Read for a text that has many of r's sentences, in their order.
func (r Reading) Again(text string) Reading {
	const lookAhead = 8 // sentences of r that the text may lack in a row
	var reading Reading
	for rest := text[:min(len(text), mostRead)]; rest != ""; {
		var sentence string
		sentence, rest = prose.Cut(rest)
		if sentence == "" {
			break
		}
		known := slices.IndexFunc(r.Opening(lookAhead), func(s Sentence) bool { return s.Text == sentence })
		if known < 0 {
			reading = append(reading, Sentence{Text: sentence, Kinds: Of(sentence)})
		} else {
			reading = append(reading, r[known])
			r = r[known+1:]
		}
	}
	return reading
}

// Kinds returns all that the sentences do.
func (r Reading) Kinds() (all Kinds) {
	for _, s := range r {
		all |= s.Kinds
	}
	return all
}

// First returns the first sentence of one of these kinds, or "".
func (r Reading) First(kinds Kinds) string {
	for _, s := range r {
		if s.Kinds.Has(kinds) {
			return s.Text
		}
	}
	return ""
}

// Count returns how many sentences are of one of these kinds.
func (r Reading) Count(kinds Kinds) (n int) {
	for _, s := range r {
		if s.Kinds.Has(kinds) {
			n++
		}
	}
	return n
}

// Opening returns the first few sentences.
func (r Reading) Opening(sentences int) Reading { return r[:min(len(r), sentences)] }

// Of returns what one sentence, or a subject, does.
func Of(sentence string) Kinds {
	book := phrases()
	var buffer [64]token
	tokens := book.tokens(sentence, buffer[:0])

	var found, excepted Kinds
	var negatedUntil int // a negation reaches the tokens before this place
	var conditional bool
	for at, t := range tokens {
		if t.opensClause {
			negatedUntil = 0
		}
		next := anyWord
		if at+1 < len(tokens) {
			next = sieveOf(tokens[at+1].word)
		}
		var here Kinds
		for _, p := range book.startingWith[t.word] {
			switch {
			case p.next&next == 0 || !p.matches(tokens, at):
			case p.exception:
				excepted |= p.kind
			default:
				here |= p.kind
			}
		}
		if at < negatedUntil {
			here &= Ask | Chase | Due | Turn | Later | negation | condition
		}
		if conditional {
			here &^= statements | Obligation
		}
		found |= here
		if here.Has(negation) {
			const reach = 3 // as in "not yet been paid"
			negatedUntil = at + 1 + reach
		}
		conditional = conditional || here.Has(condition)
	}
	if IsQuestion(sentence) {
		found = found&^statements | Ask
	}
	return found &^ (excepted | negation | condition)
}

// Matches counts the places at which a phrase of a kind starts.
func (r Reading) Matches(kind Kinds) (n int) {
	book := phrases()
	for _, s := range r {
		if !s.Kinds.Has(kind) {
			continue
		}
		tokens := book.tokens(s.Text, nil)
		for at := range tokens {
			if book.starts(kind, tokens, at) {
				n++
			}
		}
	}
	return n
}

// From returns a sentence from its first phrase of a kind on, or "".
func From(sentence string, kind Kinds) string {
	book := phrases()
	tokens := book.tokens(sentence, nil)
	for at := range tokens {
		if book.starts(kind, tokens, at) {
			return fromWord(sentence, at)
		}
	}
	return ""
}

// IsQuestion reports whether a sentence ends in a question mark.
func IsQuestion(sentence string) bool {
	bare := strings.TrimRight(sentence, " \t\n!\"'”)）:;-")
	return strings.HasSuffix(bare, "?") || strings.HasSuffix(bare, "？")
}

// Topics returns the words of a text that say what it is about, each once, in lower
// case and without an English ending. In a script without spaces a word is one character.
func Topics(text string) []string {
	book := phrases()
	var topics []string
	seen := map[string]bool{}
	for word := range words(strings.ToLower(text[:min(len(text), mostRead)])) {
		if book.filler[word.text] {
			continue
		}
		topic := stem(word.text)
		if !seen[topic] {
			seen[topic] = true
			topics = append(topics, topic)
		}
	}
	return slices.Clip(topics)
}

func stem(word string) string {
	const shortestStem = 3
	for _, ending := range [...]string{"'s", "ing", "ed", "es", "s", "e"} {
		if bare, ok := strings.CutSuffix(word, ending); ok && len(bare) >= shortestStem {
			return bare
		}
	}
	return word
}
