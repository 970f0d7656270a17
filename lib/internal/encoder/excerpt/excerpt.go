// Package excerpt chooses the tokens of a message that the encoder reads. Training
// and inference both use it, so a change here calls for a new adapter.
//
// The form is "sender | subject | body". A body that is too long is read at its
// start, at its end, and where it seems to ask for something.
package excerpt

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/judge/judge/lib/internal/encoder/sentencepiece"
	"github.com/judge/judge/lib/internal/language/prepared"
)

// How many tokens are read. Time grows in step with the total.
const (
	totalTokens   = 152
	senderTokens  = 12
	subjectTokens = 28
	openingTokens = 48 // of the body, before the rest has its turn
	closingTokens = 32
	spanTokens    = 32 // a longer sentence is chosen in parts
)

// MostTokens bounds an excerpt, in which a mark of omission may follow every token.
const MostTokens = 2*totalTokens + 2

// An Excerpt is what the encoder reads of a message.
type Excerpt struct {
	// Tokens are the model's ids, between its marks for start and end.
	Tokens []int32
	// SenderEnd is where the sender's tokens end. They start at 1.
	SenderEnd int
	// Spans locate the sentences of the body.
	Spans []Span
	// Whole says that nothing of the body was left out.
	Whole bool
}

// A Span is a sentence, or a part of a long one, and its place among the tokens.
type Span struct {
	Sentence string
	From, To int
}

// MayAsk reports whether the sentence has one of the usual marks of a request.
func (s Span) MayAsk() bool { return asks(s.Sentence) }

// ClosingAsk returns the last sentence that may ask, if it is one of the last few. Those
// after it are as a rule thanks and a name.
func (e *Excerpt) ClosingAsk() (sentence string, found bool) {
	const closingSpans = 4
	for _, span := range slices.Backward(e.Spans[max(len(e.Spans)-closingSpans, 0):]) {
		if span.MayAsk() {
			return span.Sentence, true
		}
	}
	return "", false
}

// The ids of XLM-RoBERTa, whose vocabulary is SentencePiece's moved up by one.
const (
	startID   = 0
	endID     = 2
	unknownID = 3
)

// Of returns the excerpt of a message.
func Of(m *prepared.Message, tokenizer *sentencepiece.Tokenizer) Excerpt {
	encode := func(text string, most int) []int32 { return encode(tokenizer, text, most) }
	bar := encode("|", 2)
	subject := m.Topic
	if m.Reply {
		subject = "Re: " + subject
	}

	e := Excerpt{Tokens: []int32{startID}}
	e.Tokens = append(e.Tokens, encode(withoutDomain(m.From), senderTokens)...)
	e.SenderEnd = len(e.Tokens)
	e.Tokens = slices.Concat(e.Tokens, bar, encode(subject, subjectTokens), bar)

	sentences, whole := candidates(m.Body)
	var parts []part
	for _, s := range sentences {
		for tokens := range slices.Chunk(encode(s.text, len(s.text)+1), spanTokens) {
			parts = append(parts, part{sentence: s, tokens: tokens})
			s.afterGap = false
		}
	}
	choose(parts, totalTokens-len(e.Tokens))

	e.Whole = whole
	skipped := false
	for _, p := range parts {
		if !p.chosen {
			skipped = true
			e.Whole = false
			continue
		}
		if skipped || p.afterGap {
			e.Tokens = append(e.Tokens, encode("...", 1)...)
			skipped = false
		}
		e.Spans = append(e.Spans, Span{Sentence: p.text, From: len(e.Tokens), To: len(e.Tokens) + len(p.tokens)})
		e.Tokens = append(e.Tokens, p.tokens...)
	}
	e.Tokens = append(e.Tokens, endID)
	return e
}

// A part is the tokens of a sentence, or some of them.
type part struct {
	sentence
	tokens []int32
	chosen bool
}

// choose marks as many parts as fit in room, the most telling first.
func choose(parts []part, room int) {
	take := func(p *part) {
		if !p.chosen && len(p.tokens) <= room {
			p.chosen = true
			room -= len(p.tokens)
		}
	}
	opening := 0
	for i := 0; i < len(parts) && opening < openingTokens; i++ {
		take(&parts[i])
		opening += len(parts[i].tokens)
	}
	// What a mail asks for tends to come late, so these go from its end.
	for i := range slices.Backward(parts) {
		if asks(parts[i].text) && room > closingTokens {
			take(&parts[i])
		}
	}
	closing := 0
	for i := len(parts) - 1; i >= 0 && closing < closingTokens; i-- {
		take(&parts[i])
		closing += len(parts[i].tokens)
	}
	for i := range parts {
		take(&parts[i])
		if !parts[i].chosen {
			break
		}
	}
}

var (
	link   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:https?://|www\.)[!-~]+`) })
	domain = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`@[^\s>]+|[<>"]`) })
)

// encode returns at most the first most tokens of text, in which each URL is a word.
func encode(tokenizer *sentencepiece.Tokenizer, text string, most int) []int32 {
	const longestToken = 48 // bytes
	text = text[:min(len(text), most*longestToken)]
	ids := tokenizer.Encode(link().ReplaceAllLiteralString(text, "link"))
	ids = ids[:min(len(ids), most)]
	for i, id := range ids {
		ids[i] = id + 1
		if id == sentencepiece.Unknown {
			ids[i] = unknownID
		}
	}
	return ids
}

// withoutDomain keeps a sender's name and the part of the address that tells a person
// from "no-reply". The domains in the training text are invented.
func withoutDomain(from string) string {
	const longestSender = 200 // bytes
	return strings.TrimSpace(domain().ReplaceAllLiteralString(from[:min(len(from), longestSender)], ""))
}
