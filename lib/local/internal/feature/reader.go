package feature

import (
	"github.com/judge/judge/lib/internal/language/prose"
)

// A Reader yields the features of a text. It can be used again, and then does
// not allocate.
type Reader struct {
	lexicon *lexicon
	text    Text   // what is left of it
	topics  topics // of the message so far
	sender  bool   // reading From
	counts

	// Of the current sentence:
	sentenceTopics topics
	tokens         []token
	run            run
	ids            []ID

	list, earlier []uint64 // space for topics
	// recent spares most words the lexicon.
	recent [4096]knownWord
}

type counts struct {
	shape   Shape
	words   int
	known   int // words that are surely English or Korean
	foreign int // and those that are surely not
}

// NewReader returns a Reader with no text.
func NewReader() *Reader { return &Reader{lexicon: groups()} }

// Reset starts on another text.
func (r *Reader) Reset(t Text) {
	r.text = t
	r.topics = topics{}
	r.counts = counts{shape: Shape{Footed: t.Footed}}
}

// Next returns the next sentence and its features, which last until the next
// call. After the last sentence it returns none.
func (r *Reader) Next() (sentence string, ids []ID) {
	sentence = r.nextSentence()
	if sentence == "" {
		return "", nil
	}
	r.emitSentence()
	return sentence, r.ids
}

// Envelope returns the features that belong to no one sentence. Call it last.
func (r *Reader) Envelope() []ID {
	counted := r.counts // a name is in no language
	r.sender = true
	r.tokenize(r.text.From)
	r.sender = false
	r.counts = counted
	r.ids = r.ids[:0]
	r.emitEnvelope()
	return r.ids
}

// A Shape counts what sets bulk mail apart from personal mail.
type Shape struct {
	Links     int // and mail addresses
	Fragments int // sentences with no full stop, such as headlines
	Bulk      int // sentences with the words of adverts and mailing lists
	Footed    bool
}

// Shape describes what has been read.
func (r *Reader) Shape() Shape { return r.shape }

// Courteous reports whether the last sentence only offers help, as "let me know
// if you have any questions" does.
func (r *Reader) Courteous() bool {
	return !r.sentenceTopics.intersect(r.lexicon.offered).empty() && r.sentenceTopics.intersect(topicQuestion).empty()
}

// Foreign reports whether what has been read is neither English nor Korean.
func (r *Reader) Foreign() bool {
	// English prose has a known word in far more than one place in five, but a
	// text of under four words may have none by chance.
	const fewestWords, wordsPerKnown = 4, 5
	mostlyForeign := r.foreign > 0 && r.foreign >= r.known
	mostlyUnknown := r.words >= fewestWords && r.known*wordsPerKnown < r.words
	return mostlyForeign || mostlyUnknown
}

func (r *Reader) countSentence(last *token) {
	if last.word != '.'<<8 && last.word != '?'<<8 && last.word != '!'<<8 {
		r.shape.Fragments++
	}
	if !r.sentenceTopics.intersect(r.lexicon.bulk).empty() {
		r.shape.Bulk++
	}
}

func (r *Reader) nextSentence() (sentence string) {
	if !r.text.Reply && r.text.Subject != "" {
		sentence, r.text.Subject = prose.Cut(r.text.Subject)
	}
	if sentence == "" {
		sentence, r.text.Body = prose.Cut(r.text.Body)
	}
	r.tokenize(sentence)
	r.findPhrases()
	return sentence
}

func (r *Reader) tokenize(s string) {
	r.ids = r.ids[:0]
	r.tokens = r.tokens[:0]
	r.run = run{}
	for i := 0; i < len(s); {
		if s[i] <= ' ' {
			i++
		} else {
			i += r.scan(s[i:])
		}
	}
}

func (r *Reader) push(t token) { r.tokens = append(r.tokens, t) }

// findPhrases gives the topics of each listed phrase to its first word.
func (r *Reader) findPhrases() {
	for i := range r.tokens {
		t := &r.tokens[i]
		key := t.stem
		open := t.opens
		for next := i + 1; open && next < len(r.tokens); next++ {
			key = join(key, r.tokens[next].stem)
			e := r.lexicon.sense(key)
			t.topics = t.topics.union(e.topics)
			open = e.opens
		}
	}
}

// listed returns the numbers of topics, which last until the next call.
func (r *Reader) listed(set topics) []uint64 {
	r.list = set.list(r.list[:0])
	return r.list
}
