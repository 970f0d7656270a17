// Package feature turns a message into hashed features, a sentence at a time.
package feature

import (
	"math/bits"
	"strings"

	"github.com/judge/judge/lib/internal/prose"
)

// Version changes whenever a text's features do, since weights that were
// trained on other features mean nothing.
const Version = 1

// An ID is the hash of one feature.
type ID uint64

// The kinds of feature, which keep equal hashes apart.
const (
	kindWord uint64 = iota + 1
	kindStem
	kindPair
	kindParts2
	kindParts3
	kindPartWord
	kindWordPart
	kindSkip
	kindOpening
	kindClosing
	kindTopic
	kindTopics
	kindTopicAfter
	kindLength
	kindSender
	kindSyllable
	kindLetter
	kindWordEnd
	kindEnding
	kindEndingWith
	kindMessage
)

// A Text is the part of a message that is judged.
type Text struct {
	From    string
	Subject string
	Body    string // the sender's own words
	Reply   bool
}

// NewText takes quoted history and the like out of a message.
func NewText(from, subject, text string) Text {
	if subject == "" {
		subject, text = prose.Subject(text)
	}
	t := Text{From: from[:min(len(from), longestSender)], Body: prose.Own(text)}
	if subject != "" {
		t.Subject, t.Reply = prose.Topic(prose.Visible(subject))
	}
	if t.Body == "" {
		t.Body, t.Subject = t.Subject, ""
	}
	return t
}

const longestSender = 200

// Korean reports whether a fair share of the text is Hangul.
func (t Text) Korean() bool {
	hangul, latin := 0, 0
	for _, s := range [...]string{t.Subject, t.Body} {
		for i := range len(s) {
			if c := s[i]; c >= 0xEA && c <= 0xED || c == 0xE3 && i+1 < len(s) && s[i+1]&0xFE == 0x84 {
				hangul++
			} else if isLetter(c) {
				latin++
			}
		}
	}
	return hangul*8 > latin
}

// A Reader yields the features of a text. It can be used again, and then does
// not allocate.
type Reader struct {
	// Links counts the links and mail addresses so far.
	Links int

	lexicon                                         *lexicon
	pastPart, andPart, butPart, soPart, foreignPart uint64

	text   Text
	ids    []ID
	tokens []token
	ending [4]rune // the last syllables of the sentence
	sender bool    // reading From
	topics uint64  // of the whole message

	words, known, foreign int
}

// NewReader returns a Reader with no text.
func NewReader() *Reader {
	return &Reader{
		lexicon:  groups(),
		pastPart: hashString("past"), andPart: hashString("and"), butPart: hashString("but"),
		soPart: hashString("so"), foreignPart: hashString("foreign"),
	}
}

// Reset starts on another text.
func (r *Reader) Reset(t Text) {
	r.text = t
	r.Links, r.topics, r.words, r.known, r.foreign = 0, 0, 0, 0, 0
}

// Next returns the next sentence and its features, which last until the next
// call. After the last sentence it returns none.
func (r *Reader) Next() (sentence string, ids []ID) {
	if !r.text.Reply && r.text.Subject != "" {
		sentence, r.text.Subject = prose.Cut(r.text.Subject)
	}
	if sentence == "" {
		sentence, r.text.Body = prose.Cut(r.text.Body)
	}
	if sentence == "" {
		return "", nil
	}
	r.tokenize(sentence)
	r.emitTokens()
	r.emitEnding()
	return sentence, r.ids
}

// Envelope returns the features that belong to no one sentence. Call it last.
func (r *Reader) Envelope() []ID {
	words, known, foreign := r.words, r.known, r.foreign
	r.sender = true
	r.tokenize(r.text.From)
	r.sender = false
	r.words, r.known, r.foreign = words, known, foreign // a name is in no language
	r.ids = r.ids[:0]
	for _, t := range r.tokens {
		r.emit(kindSender, t.word)
		for set := t.topics; set != 0; set &= set - 1 {
			r.emit(kindSender, uint64(bits.TrailingZeros64(set))<<32)
		}
	}
	if r.text.Reply {
		r.emit(kindMessage, 1<<32)
	}
	for set := r.topics; set != 0; set &= set - 1 {
		r.emit(kindMessage, uint64(bits.TrailingZeros64(set)))
	}
	return r.ids
}

// Foreign reports whether the text that was read is neither English nor Korean.
func (r *Reader) Foreign() bool {
	return r.foreign > r.known || r.words >= 5 && r.known*8 < r.words
}

func (r *Reader) countWord(t token, word string, listed bool) {
	r.words++
	switch {
	case t.part == r.foreignPart:
		r.foreign++
	case listed:
		r.known++
	case t.part != shapeName && strings.IndexFunc(word, isAlphabetic) >= 0:
		r.foreign++
	}
}

func (r *Reader) tokenize(s string) {
	r.ids, r.tokens, r.ending = r.ids[:0], r.tokens[:0], [4]rune{}
	for i := 0; i < len(s); {
		if s[i] <= ' ' {
			i++
		} else {
			i += r.scan(s[i:])
		}
	}
}

func (r *Reader) push(t token) { r.tokens = append(r.tokens, t) }

func (r *Reader) emit(kind, hash uint64) {
	r.ids = append(r.ids, ID((hash+kind*prime)*golden))
}

// emitTokens describes a sentence by its words, their neighbours, the patterns
// that their parts of speech make, and the topics that occur together.
func (r *Reader) emitTokens() {
	edge := token{word: shapeEdge, part: shapeEdge, pause: true}
	before, last := &edge, &edge
	var topics, opening uint64
	position := 0 // in the clause
	for i := range r.tokens {
		t := &r.tokens[i]
		r.emit(kindWord, t.word)
		if t.stem != 0 {
			r.emit(kindStem, t.stem)
		}
		r.emit(kindPair, join(last.word, t.word))
		parts := join(last.part, t.part)
		r.emit(kindParts2, parts)
		r.emit(kindParts3, join(before.part, parts))
		if last.pause {
			position, opening = 0, 0
		}
		if position < 3 {
			r.emit(kindOpening, join(opening, t.word))
			opening = join(opening, t.part)
			r.emit(kindOpening, opening+1)
		}
		for set := t.topics; set != 0; set &= set - 1 {
			r.emit(kindTopicAfter, join(last.part, uint64(bits.TrailingZeros64(set))))
		}
		topics |= t.topics
		before, last, position = last, t, position+1
	}
	r.emit(kindClosing, last.word)
	r.emit(kindClosing, join(before.word, last.word))
	if len(r.tokens) > 0 {
		r.emit(kindClosing, join(r.tokens[0].part, last.part)+1)
	}
	r.emit(kindLength, uint64(bits.Len(uint(len(r.tokens)))))
	r.emitTopics(topics)
}

func (r *Reader) emitTopics(topics uint64) {
	r.topics |= topics
	for ; topics != 0; topics &= topics - 1 {
		first := uint64(bits.TrailingZeros64(topics))
		for others := topics; others != 0; others &= others - 1 {
			r.emit(kindTopics, join(first, uint64(bits.TrailingZeros64(others))))
		}
	}
}
