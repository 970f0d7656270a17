package feature

import (
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/lex"
	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/internal/language/zones"
)

// A Text is the part of a message that is judged.
type Text struct {
	From    string
	Subject string
	Body    string // the sender's own words, or the subject if there are none
	Reply   bool   // so the subject is somebody else's
	Footed  bool   // a footer was taken off it
}

const longestSender = 200 // bytes

// TextOf returns the part of a message that is judged.
func TextOf(m *prepared.Message) Text {
	from := m.From[:min(len(m.From), longestSender)]
	return Text{From: from, Subject: m.Topic, Body: m.Body, Reply: m.Reply, Footed: m.Has(zones.Footer)}
}

// Korean reports whether a fair share of the text is Hangul.
func (t Text) Korean() bool {
	hangul := countHangul(t.Subject) + countHangul(t.Body)
	// A syllable says as much as a few letters, and Korean borrows many words.
	const lettersPerSyllable = 8
	return hangul > 0 && hangul*lettersPerSyllable > countLetters(t.Subject)+countLetters(t.Body)
}

// countHangul goes by the first bytes of syllables and of lone letters.
func countHangul(s string) (n int) {
	for i := range len(s) {
		c := s[i]
		if c < utf8.RuneSelf {
			continue
		}
		syllable := 0xEA <= c && c <= 0xED
		loneLetter := c == 0xE3 && i+1 < len(s) && (s[i+1] == 0x84 || s[i+1] == 0x85)
		if syllable || loneLetter {
			n++
		}
	}
	return n
}

// countLetters counts Latin letters, but for those of links.
func countLetters(s string) (n int) {
	inLink := false
	for i := range len(s) {
		switch c := s[i]; {
		case c == '/' || c <= ' ':
			inLink = c == '/'
		case lex.IsLetter(c) && !inLink:
			n++
		}
	}
	return n
}
