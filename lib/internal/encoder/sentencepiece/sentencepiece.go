// Package sentencepiece cuts text into the pieces of a SentencePiece unigram
// model, and gives the same ids as Google's library.
package sentencepiece

import (
	"bytes"
	"slices"
	"sort"
	"unicode/utf8"
)

// A Tokenizer is a model in flat arrays, so that it can be used straight from a
// mapped file. It may be used concurrently.
type Tokenizer struct {
	// text is the pieces in sorted order. Piece i is text[starts[i]:starts[i+1]].
	text   []byte
	starts []int32
	ids    []int32
	scores []float32 // the logarithm of each piece's probability

	// trie is a double-array trie of the strings that the normaliser replaces. Its
	// values are offsets in replacements, where each string ends with a zero byte.
	trie         []uint32
	replacements []byte
}

// Unknown is the id of a run of characters that are in no piece.
const Unknown = 0

// unknownScore is the score of such a character. No piece covers it, so every path
// pays this once, and any value would choose the same pieces but for rounding.
const unknownScore = -30

// A step is the last piece on the best path to a position.
type step struct {
	reached bool
	start   int
	id      int32
	score   float32 // of the whole path
}

// Encode returns the ids of the most probable division of text into pieces.
func (t *Tokenizer) Encode(text string) []int32 {
	normal := t.normalize(text)
	best := make([]step, len(normal)+1)
	for start := 0; start < len(normal); {
		t.extend(best, normal, start)
		_, size := utf8.DecodeRune(normal[start:])
		start += size
	}

	var ids []int32
	for end := len(normal); end > 0; end = best[end].start {
		id := best[end].id
		continuesUnknown := id == Unknown && len(ids) > 0 && ids[len(ids)-1] == Unknown
		if !continuesUnknown {
			ids = append(ids, id)
		}
	}
	slices.Reverse(ids)
	return ids
}

// extend continues the best path to start with each piece that begins there.
func (t *Tokenizer) extend(best []step, text []byte, start int) {
	offer := func(end int, id int32, score float32) {
		score += best[start].score
		if !best[end].reached || score > best[end].score {
			best[end] = step{reached: true, start: start, id: id, score: score}
		}
	}
	_, firstSize := utf8.DecodeRune(text[start:])
	firstIsPiece := false

	// The pieces that begin with text[start:end] are neighbours, and the one that is
	// no longer than that comes first.
	low := 0
	high := len(t.ids)
	for end := start + 1; end <= len(text); end++ {
		length := end - start
		next := int(text[end-1])
		low = t.firstFrom(low, high, length-1, next)
		high = t.firstFrom(low, high, length-1, next+1)
		if low == high {
			break
		}
		if int(t.starts[low+1]-t.starts[low]) == length {
			offer(end, t.ids[low], t.scores[low])
			firstIsPiece = firstIsPiece || length == firstSize
		}
	}
	if !firstIsPiece {
		offer(start+firstSize, Unknown, unknownScore)
	}
}

// firstFrom returns the first of the pieces from low to high whose byte at this
// position is at least least.
func (t *Tokenizer) firstFrom(low, high, position, least int) int {
	return low + sort.Search(high-low, func(i int) bool {
		at := int(t.starts[low+i]) + position
		return at < int(t.starts[low+i+1]) && int(t.text[at]) >= least
	})
}

// space stands for a space in the pieces.
const space = "▁"

// normalize applies the model's replacements, and leaves one space before each word.
func (t *Tokenizer) normalize(text string) []byte {
	normal := []byte(space)
	afterSpace := true
	for text != "" {
		replacement, size := t.replace(text)
		text = text[size:]
		if afterSpace {
			replacement = bytes.TrimLeft(replacement, " ")
		}
		for _, c := range replacement {
			afterSpace = c == ' '
			if afterSpace {
				normal = append(normal, space...)
			} else {
				normal = append(normal, c)
			}
		}
	}
	return bytes.TrimRight(normal, space)
}

// replace returns what the first size bytes of text become: the replacement of the
// longest rule that matches, or else one character, U+FFFD for a broken one.
func (t *Tokenizer) replace(text string) (replacement []byte, size int) {
	offset, size := t.longestRule(text)
	if size > 0 {
		replacement, _, _ = bytes.Cut(t.replacements[offset:], []byte{0})
		return replacement, size
	}
	r, size := utf8.DecodeRuneInString(text)
	return utf8.AppendRune(nil, r), size
}

func (t *Tokenizer) longestRule(text string) (offset uint32, size int) {
	if len(t.trie) == 0 {
		return 0, 0
	}
	node := unit(t.trie[0]).children()
	for i := range len(text) {
		node ^= uint32(text[i])
		u := unit(t.trie[node])
		if u.label() != uint32(text[i]) {
			break
		}
		node ^= u.children()
		if u.endsKey() {
			offset = unit(t.trie[node]).value()
			size = i + 1
		}
	}
	return offset, size
}

// A unit is a node of the trie, in the layout of the darts-clone library.
type unit uint32

const isValue = 1 << 31

func (u unit) label() uint32 { return uint32(u & (isValue | 0xFF)) }

func (u unit) value() uint32 { return uint32(u &^ isValue) }

func (u unit) endsKey() bool { return u&(1<<8) != 0 }

// children returns where the node's children are, relative to it by exclusive or.
func (u unit) children() uint32 {
	if u&(1<<9) != 0 {
		return uint32(u>>10) << 8
	}
	return uint32(u >> 10)
}
