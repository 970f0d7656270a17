// Package feature turns a message into hashed features, a sentence at a time.
package feature

import "math/bits"

// Version changes whenever a text's features do, since weights that were
// trained on other features mean nothing.
const Version = 1

// An ID is the hash of one feature. Its low byte is its kind.
type ID uint64

// The kinds of feature.
const (
	kindWord       uint64 = iota + 1
	kindStem              // a word without its ending
	kindPair              // two words in a row
	kindParts             // three parts of speech in a row
	kindGrammar           // two words of grammar, whatever stands between them
	kindOpening           // how a clause starts
	kindClosing           // how a sentence ends
	kindLength            // of a sentence
	kindTopic             // a topic in a sentence
	kindTopics            // two in one sentence
	kindTopicAfter        // a topic after a part of speech
	kindTopicFirst        // a topic with the sentence's first part of speech
	kindTopicLater        // a topic with one from an earlier sentence
	kindSender            // a word or topic in From
	kindMessage           // a topic anywhere in the message

	kindSyllables   // one or two in a row
	kindRun         // three
	kindLetter      // a syllable after a final consonant
	kindWordStart   // a word's first syllable
	kindWordEnd     // its last ones
	kindEnding      // a sentence's last syllables
	kindEndingStem  // its mood with a stem before it
	kindEndingPart  // with a particle
	kindEndingTopic // with a topic
)

// RateFactor scales the learning rate of a feature's weight. Kinds that are few
// and telling learn faster than those that overlap a great deal. The factors
// are tuned.
func (id ID) RateFactor() float32 {
	switch uint64(id) & 0xFF {
	case kindWord, kindStem:
		return 2
	case kindEnding:
		return 2.5
	case kindTopicLater:
		return 0.3
	case kindSyllables, kindLetter, kindWordEnd:
		return 0.6
	}
	return 1
}

func (r *Reader) emit(kind, hash uint64) {
	r.ids = append(r.ids, ID((hash+kind*prime)*golden&^0xFF|kind))
}

// emitSentence describes the tokens by their words, their neighbours, the
// patterns that their parts of speech make, and the topics that occur together.
func (r *Reader) emitSentence() {
	edge := token{word: shapeEdge, part: shapeEdge, pause: true}
	before := &edge
	last := &edge
	var all topics
	var opening, grammar uint64
	const openingWords = 3
	position := 0 // in the clause
	for i := range r.tokens {
		t := &r.tokens[i]
		r.emitWord(before, last, t)
		if t.functionWord {
			r.emit(kindGrammar, join(grammar, t.part))
			grammar = t.part
		}
		if last.pause {
			position = 0
			opening = 0
		}
		if position < openingWords {
			r.emit(kindOpening, join(opening, t.word))
			opening = join(opening, t.part)
			r.emit(kindOpening, opening+1)
		}
		all = all.union(t.topics)
		before = last
		last = t
		position++
	}
	r.emit(kindClosing, last.word)
	r.emit(kindClosing, join(before.word, last.word))
	if len(r.tokens) > 0 {
		r.emit(kindClosing, join(r.tokens[0].part, last.part)+1)
	}
	r.emit(kindLength, uint64(bits.Len(uint(len(r.tokens)))))
	r.sentenceTopics = all
	r.countSentence(last)
	r.emitTopics(all)
	r.emitEnding(all)
}

func (r *Reader) emitWord(before, last, t *token) {
	r.emit(kindWord, t.word)
	if t.stem != 0 && !t.functionWord {
		r.emit(kindStem, t.stem)
	}
	r.emit(kindPair, join(last.word, t.word))
	r.emit(kindParts, join(before.part, join(last.part, t.part)))
	if !t.topics.empty() {
		for _, n := range r.listed(t.topics) {
			r.emit(kindTopicAfter, join(last.part, n))
		}
	}
}

// mostEarlier bounds the topics of earlier sentences that a later one is paired
// with. Beyond it a message is about everything, and the pairs say nothing.
const mostEarlier = 16

func (r *Reader) emitTopics(set topics) {
	r.earlier = r.topics.list(r.earlier[:0])
	if len(r.earlier) > mostEarlier {
		r.earlier = r.earlier[:0]
	}
	r.topics = r.topics.union(set)
	list := r.listed(set)
	for i, n := range list {
		r.emit(kindTopic, n)
		r.emit(kindTopicFirst, join(r.tokens[0].part, n))
		for _, other := range list[:i] {
			r.emit(kindTopics, n<<8|other)
		}
		for _, other := range r.earlier {
			r.emit(kindTopicLater, n<<8|other)
		}
	}
}

// emitEnvelope describes the sender, whose tokens have been read, and the
// message as a whole.
func (r *Reader) emitEnvelope() {
	const notATopic = 1 << 32
	for i := range r.tokens {
		r.emit(kindSender, r.tokens[i].word)
		for _, n := range r.listed(r.tokens[i].topics) {
			r.emit(kindSender, notATopic+n)
		}
	}
	if r.text.Reply {
		r.emit(kindMessage, notATopic)
	}
	for _, n := range r.listed(r.topics) {
		r.emit(kindMessage, n)
	}
}
