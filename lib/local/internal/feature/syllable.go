package feature

import "unicode/utf8"

// scanSyllables reads a Korean word. Its grammar is in its last syllables and
// its meaning in its first, so each run of up to three is a feature.
func (r *Reader) scanSyllables(s string) int {
	var (
		t                token
		n, count         int
		one, two, prefix uint64 = shapeEdge, 0, seed
		start            [3]int // of the last three syllables
	)
	for n < len(s) {
		c, size := utf8.DecodeRuneInString(s[n:])
		if !isSyllable(c) {
			break
		}
		if !isHangul(c) {
			r.foreign++
		}
		start = [3]int{start[1], start[2], n}
		n, count = n+size, count+1
		r.emit(kindSyllable, uint64(c))
		r.emit(kindSyllable, join(one, uint64(c)))
		if count > 1 {
			r.emit(kindSyllable, join(two, uint64(c)))
			t.topics |= r.lexicon.slot(hashString(s[start[1]:n])).topics
		}
		if count > 2 {
			t.topics |= r.lexicon.slot(hashString(s[start[0]:n])).topics
		}
		if finalLetter(c) == letterSS && c != '있' && c != '겠' {
			t.topics |= topicPast
		}
		r.ending = [4]rune{r.ending[1], r.ending[2], r.ending[3], c}
		if count > 1 {
			r.emit(kindLetter, join(uint64(finalLetter(r.ending[2])), uint64(c)))
		}
		one, two, prefix = uint64(c), join(one, uint64(c)), join(prefix, uint64(c))
		if count <= 2 {
			t.stem = prefix
		}
	}
	t.word, t.part = prefix, one<<8
	r.emit(kindWordEnd, two)
	r.known++
	r.words++
	r.push(t)
	return n
}

// letterSS is the final ㅆ, which marks the past tense.
const letterSS = 20

// finalLetter numbers the consonant that closes a Hangul syllable; 0 is none.
func finalLetter(c rune) rune {
	if c < 0xAC00 {
		return 0
	}
	return (c - 0xAC00) % 28
}

// emitEnding describes how a Korean sentence ends, which is where it becomes a
// question, a request or a statement.
func (r *Reader) emitEnding() {
	e := r.ending
	if e[3] == 0 {
		return
	}
	h := uint64(0)
	for i := 3; i >= 0; i-- {
		r.emit(kindEnding, join(h, uint64(finalLetter(e[i]))))
		r.emit(kindEnding, join(h, uint64((e[i]-0xAC00)%(21*28))+32)) // without its first consonant
		h = join(h, uint64(e[i]))
		r.emit(kindEnding, h)
	}
	last := join(uint64(e[2]), uint64(e[3]))
	for _, t := range r.tokens {
		r.emit(kindEndingWith, join(t.stem, uint64(e[3])))
	}
	r.emit(kindEndingWith, join(r.tokens[0].word, last))
}
