package feature

import "unicode/utf8"

// A run is the last few syllables of a sentence. It ignores spaces, which
// people who write Korean put in or leave out freely.
type run struct {
	last   [4]rune   // newest first
	hashes [4]uint64 // of the last one, two, three and four
}

func (u *run) add(c rune) {
	u.last = [4]rune{c, u.last[0], u.last[1], u.last[2]}
	h := uint64(c)
	u.hashes = [4]uint64{join(seed, h), join(u.hashes[0], h), join(u.hashes[1], h), join(u.hashes[2], h)}
}

// hashSyllables is the hash that a run has for this string.
func hashSyllables(s string) uint64 {
	h := uint64(seed)
	for _, c := range s {
		h = join(h, uint64(c))
	}
	return h
}

// scanSyllables reads a Korean word. Its meaning is in its first syllables and
// its grammar in its last, so short runs of them are features.
func (r *Reader) scanSyllables(s string) (n int) {
	t := token{word: seed}
	u := &r.run
	count := 0
	for n < len(s) {
		c, size := utf8.DecodeRuneInString(s[n:])
		if !isSyllable(c) {
			break
		}
		if !isKorean(c) {
			r.foreign++
		}
		u.add(c)
		n += size
		count++
		t.word = join(t.word, uint64(c))
		if count <= 2 {
			t.stem = t.word
		}
		r.emit(kindSyllables, u.hashes[0])
		r.emit(kindSyllables, u.hashes[1])
		r.emit(kindRun, u.hashes[2])
		if count == 1 {
			r.emit(kindWordStart, u.hashes[0])
		} else {
			r.emit(kindLetter, join(finalLetter(u.last[1]), uint64(c)))
			t.topics = t.topics.union(r.lexicon.sense(u.hashes[1]).topics)
		}
		t.topics = t.topics.union(r.lexicon.sense(u.hashes[2]).topics).union(r.lexicon.sense(u.hashes[3]).topics)
		if finalLetter(c) == letterSS && c != '있' && c != '겠' {
			t.topics = t.topics.union(topicPast)
		}
	}
	if count == 1 {
		t.topics = t.topics.union(r.lexicon.sense(t.word).topics)
	} else {
		r.emit(kindWordEnd, u.hashes[1])
		r.emit(kindWordEnd, join(rhyme(u.last[1]), uint64(u.last[0])))
	}
	if count > 2 {
		r.emit(kindWordEnd, u.hashes[2])
	}
	t.part = u.hashes[0]
	r.emit(kindWordEnd, t.part)
	r.emit(kindWordEnd, rhyme(u.last[0]))
	r.known++
	r.words++
	r.push(t)
	return n
}

const (
	firstSyllable = 0xAC00
	vowels        = 21
	finals        = 28 // 27 closing consonants, and none
	letterSS      = 20 // the final ㅆ, which marks the past tense
)

// finalLetter numbers the consonant that closes a Hangul syllable; 0 is none.
func finalLetter(c rune) uint64 { return uint64(max(c-firstSyllable, 0) % finals) }

// rhyme numbers a syllable without its first consonant, above all final letters.
func rhyme(c rune) uint64 { return uint64(max(c-firstSyllable, 0)%(vowels*finals)) + finals }

// emitEnding describes how a Korean sentence ends, which is where it becomes a
// question, a request or a statement, and what it has before that ending.
func (r *Reader) emitEnding(all topics) {
	u := &r.run
	if u.last[0] == 0 {
		return
	}
	h := uint64(0)
	for _, c := range u.last {
		r.emit(kindEnding, join(h, finalLetter(c)))
		r.emit(kindEnding, join(h, rhyme(c)))
		h = join(h, uint64(c))
		r.emit(kindEnding, h)
	}
	// The tense and the last syllable together tell most moods apart.
	mood := join(finalLetter(u.last[1]), uint64(u.last[0]))
	for i := range r.tokens {
		t := &r.tokens[i]
		r.emit(kindEndingStem, join(t.stem, mood))
		r.emit(kindEndingPart, join(t.part, mood))
	}
	for _, n := range r.listed(all) {
		r.emit(kindEndingTopic, join(n, mood))
		r.emit(kindEndingTopic, join(n, u.hashes[1]))
	}
}
