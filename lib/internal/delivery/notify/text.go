package notify

import (
	"cmp"
	"sort"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/judge/judge/lib/internal/language/lex"
	"github.com/judge/judge/lib/triage"
)

// A format is what one service takes as plain text.
type format struct {
	// limit is the greatest size of the text once it is escaped.
	limit  int
	size   func(string) int
	escape func(string) string
}

func inBytes(s string) int { return len(s) }

// inUTF16 is the strictest reading of a limit in "characters".
func inUTF16(s string) (n int) {
	for _, r := range s {
		n += utf16.RuneLen(r)
	}
	return n
}

func verbatim(s string) string { return s }

func isWordByte(c byte) bool {
	return c == '_' || lex.IsDigit(c) || lex.IsLetter(c)
}

// titleAndBody is the text for a service that has one field. It is never
// empty, since they all refuse that.
func titleAndBody(n triage.Notification) string {
	return cmp.Or(strings.TrimSpace(oneLine(n.Title)+"\n"+printable(n.Body)), "judge")
}

// printable drops control characters, and those that reorder what follows.
func printable(s string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, s))
}

func oneLine(s string) string { return strings.Join(strings.Fields(printable(s)), " ") }

// fit escapes text and cuts it to the limit. It cuts only between characters as
// a reader sees them, so an accent, a flag or a joined emoji stays whole.
func (f format) fit(text string) string {
	if f.fits(text) {
		return f.escape(text)
	}
	head, tail := f.splitTail(text)
	cutAt := func(end int) string {
		return strings.TrimRight(head[:end], " \n") + "…" + tail
	}
	ends := characterEnds(head[:min(len(head), f.maxBytes())])
	fitting := sort.Search(len(ends), func(i int) bool { return !f.fits(cutAt(ends[i])) })
	if fitting == 0 {
		return f.escape(cutAt(0))
	}
	return f.escape(cutAt(ends[fitting-1]))
}

// maxBytes is a length beyond which no text fits, however it is measured.
func (f format) maxBytes() int { return utf8.UTFMax * f.limit }

func (f format) fits(text string) bool {
	return len(text) <= f.maxBytes() && f.size(f.escape(text)) <= f.limit
}

// splitTail sets apart the end of a text, which a cut must spare: the last line
// holds the item's handle, or the command that shows the rest.
func (f format) splitTail(text string) (head, tail string) {
	if i := strings.LastIndexByte(text, '\n'); i >= 0 && f.fits("…"+text[i:]) {
		return text[:i], text[i:]
	}
	// The last line is itself too long. The handle is at one of its ends, so
	// its end gets a small share of the room.
	const tailShare = 16
	tail = text
	for state := -1; len(tail) > f.limit/tailShare; {
		_, tail, _, state = uniseg.FirstGraphemeClusterInString(tail, state)
	}
	return text[:len(text)-len(tail)], tail
}

// characterEnds lists the offset after each grapheme cluster of s.
func characterEnds(s string) []int {
	var ends []int
	for characters := uniseg.NewGraphemes(s); characters.Next(); {
		_, end := characters.Positions()
		ends = append(ends, end)
	}
	return ends
}
