package jsonl

import (
	"bytes"
	"slices"
)

// Agents write JSON inside a Markdown code fence, which may name a language.
const fence = "```"

func inFence(c rune) bool { return c == '`' || ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z') }

// skipFence moves past the backticks at pos and the language after them.
func (s *scanner) skipFence() {
	for {
		c, ok := s.peek(0)
		if !ok || !inFence(rune(c)) {
			return
		}
		s.pos++
	}
}

// Unfence returns a whole document without the code fence around it, if it has
// one. Its lines keep their numbers.
func Unfence(text []byte) []byte {
	body := bytes.TrimSpace(text)
	if !bytes.HasPrefix(body, []byte(fence)) {
		return text
	}
	inside := bytes.TrimRight(bytes.TrimLeftFunc(body, inFence), "`")
	if len(bytes.TrimSpace(inside)) == 0 {
		return text // to be refused, rather than read as an empty document
	}
	before, _, _ := bytes.Cut(text, []byte(fence))
	return slices.Concat(before, inside)
}
